"""The transformer of Go. Its training on Reversi is tested in tests/learning."""

import tarfile
from pathlib import Path
from random import Random

import pytest
from sgfmill import sgf, sgf_moves

from outflank.agents.transformer import SHIPPED_MODELS, load_model
from outflank.learning.transformer.corpus import read_corpus
from outflank.learning.transformer.vocabulary import GO, GO_PASS
from tests.support import by_name, ladder, needs_module, outflank, outflank_json, refusal, stored_games, write


def test_the_shipped_model_is_small_and_says_where_it_came_from():
    recipe = load_model(SHIPPED_MODELS["go"])[0].recipe
    assert SHIPPED_MODELS["go"].stat().st_size <= 3_000_000
    assert "Fox" in recipe["credit"] and recipe["command"].startswith("outflank train transformer")


@pytest.mark.slow
def test_it_plays_whole_games_and_beats_random():
    results = ladder("transformer", "random", "--rules", "go", "--games", 6)
    assert by_name(results)["transformer"]["wins"] >= 4
    assert all(game.played.moves[-2:] == (GO_PASS, GO_PASS) for game in stored_games())


def test_it_opens_in_the_corners():
    openings = outflank_json("study", "transformer", "--rules", "go", "--games", 8)["openings"]
    corners = {row["source"]: row["corners"] for row in openings}
    assert corners["model"] > 0.6 > corners["random"]


def test_generated_games_go_on_from_the_opening_and_open_in_sgfmill():
    outflank("generate", "--rules", "go", "-o", "new.sgf", "--games", 2, "--opening", "Q16 dd")
    for line in Path("new.sgf").read_bytes().splitlines():
        board, plays = sgf_moves.get_setup_and_moves(sgf.Sgf_game.from_bytes(line))
        assert plays[:2] == [("b", (15, 15)), ("w", (15, 3))] and len(plays) > 10
        for color, point in plays:
            if point:
                board.play(*point, color)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["match", "transformer", "random", "--rules", "go:size=9", "--port", 0], "only the 19x19 board"),
        (["match", f"transformer:weights={SHIPPED_MODELS['go']}", "random", "--port", 0], "model of Go"),
        (["generate", "--rules", "go", "-o", "new.wtb"], "cannot hold games of go"),
        (["generate", "--rules", "go", "-o", "new.sgf", "--opening", "D4 D4"], "move 2 of the opening, D4"),
    ],
)
def test_what_it_cannot_do_is_refused(arguments, words):
    assert words in refusal(*arguments)


@pytest.mark.slow
@needs_module("transformers")
def test_training_from_an_archive():
    for number in range(6):
        moves = GO.random_game(Random(number), 30)
        nodes = "".join(f";{'BW'[at % 2]}[{GO.move_names[move]}]" for at, move in enumerate(moves))
        write(f"pro/{number}.sgf", f"(;GM[1]{nodes})")
    write("pro/handicap.sgf", "(;GM[1]AB[dd][pp];W[pd])")
    write("pro/small.sgf", "(;GM[1]SZ[9];B[ee])")
    with tarfile.open("pro.tar.xz", "w:xz") as archive:
        archive.add("pro")
    corpus = read_corpus([Path("pro")], print)
    assert corpus == read_corpus([Path("pro.tar.xz")], print)
    assert (60, GO_PASS, 300, 72) in corpus.training + corpus.validation
    done = outflank(
        "train", "transformer", "pro.tar.xz", "--steps", 2, "--batch", 2, "--layers", 1, "--width", 8
    )
    assert "Left out 1 game: not on a 19x19 board" in done.stderr
    results = ladder("transformer:weights=transformer.safetensors", "random", "--rules", "go", "--games", 2)
    assert not results["forfeits"]
