from pathlib import Path

import pytest
from sgfmill import sgf_grammar

from outflank.games.reversi.records.files import read_games
from tests.support import (
    DATA,
    ladder,
    needs_data,
    outflank,
    outflank_json,
    published_endings,
    random_game,
    refusal,
)


@needs_data
def test_every_move_of_an_ending_gets_its_published_score():
    games = outflank_json("analyze", DATA / "ffo" / "fforum-1-19.obf")["games"]
    for game, (board, scores) in zip(games, published_endings("fforum-1-19.obf"), strict=True):
        assert game["position"] == board
        assert {entry["move"]: entry["score"] for entry in game["scores"] if entry["exact"]} == scores


def test_a_games_mistakes_are_named_and_annotated():
    played = random_game(2)
    (game,) = outflank_json(
        "analyze", played.transcript, "--depth", 4, "--exact", 12, "--threshold", 6, "-o", "out.sgf"
    )["games"]
    assert game["mistakes"] == [move for move in game["moves"] if move["loss"] > 6] != []
    exact = game["moves"][48:]
    assert all(move["exact"] for move in exact) and not game["moves"][40]["exact"]
    # What each side gives away takes the score from the perfect one to the real one.
    for_black = [1 if move["color"] == "black" else -1 for move in exact]
    given_away = sum(sign * move["loss"] for sign, move in zip(for_black, exact, strict=True))
    assert for_black[0] * exact[0]["best_score"] - given_away == played.position.margin("black")
    blacks = [move["loss"] for move in game["moves"] if move["color"] == "black"]
    assert game["mean_loss"]["black"] == pytest.approx(sum(blacks) / len(blacks), abs=1e-3)
    nodes = sgf_grammar.parse_sgf_game(Path("out.sgf").read_bytes()).sequence
    assert [at for at, node in enumerate(nodes) if "BM" in node] == [
        move["number"] for move in game["mistakes"]
    ]
    assert next(read_games(Path("out.sgf"))).moves == bytes(played.moves)


@pytest.mark.slow
def test_stored_games_and_single_positions():
    ladder("greedy", "random", "--games", 2)
    assert (
        "Game 2: random (Black) against greedy"
        in outflank("analyze", "--game", 2, "--depth", 2, "--exact", 8).stdout
    )
    assert "Did you mean 'greedy'" in refusal("analyze", "--agent", "gredy")
    position = random_game(1, 50).position
    assert outflank("analyze", position).stdout.count("exact") == len(position.legal_moves)


def test_a_position_may_begin_with_empty_squares():
    position = random_game(1, 4).position
    assert outflank_json("analyze", position, "--depth", 2)["games"][0]["position"] == str(position)


@pytest.mark.slow
def test_the_given_opening_of_a_stored_game_is_nobodys_mistake():
    ladder("greedy", "random", "--games", 2)
    quickly = ("--depth", 2, "--exact", 8, "--threshold", 0)
    (game,) = outflank_json("analyze", "--game", 1, *quickly, "-o", "out.sgf")["games"]
    moves = next(read_games(Path("out.sgf"))).moves
    assert (game["opening"], [move["number"] for move in game["moves"]]) == (
        8,
        list(range(9, len(moves) + 1)),
    )
