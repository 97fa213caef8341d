"""Files that a release wrote. Every later version must open them, and find in them what that release did."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from outflank import Game, Turn
from outflank.agents.loading import load
from outflank.agents.spec import parse
from outflank.client.answers import choice_of
from outflank.games.reversi.records.files import read_games
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from tests.chat_server import TOKENS, chat_server
from tests.support import (
    by_name,
    games_in,
    ladder,
    needs_module,
    outflank,
    outflank_json,
    stored_games,
    write,
)

STORED = Path(__file__).parent / "stored" / "1"


def first_keys_of(path):
    """Each record, without the keys that some stored files do not have."""
    records = map(json.loads, Path(path).read_text().splitlines())
    return [{key: record[key] for key in record.keys() - {"opening", "thinking"}} for record in records]


@pytest.mark.slow
def test_an_unfinished_event_opens_and_resumes_to_the_stored_games():
    shutil.copy(STORED / "event.db", "outflank.db")
    report = outflank_json("report")
    assert (report["games"], report["games_left"], by_name(report)["wrong"]["forfeits"]) == (10, 2, 6)
    assert outflank_json("report", "--game", 5)["evidence"]["reply"] == "a1"
    outflank("resume", "--port", 0)
    outflank("export", "-o", "games.jsonl")
    games = list(read_games(STORED / "games.jsonl"))
    assert (len(games), list(read_games(Path("games.jsonl")))) == (12, games)


def test_an_event_with_the_optional_table_of_incidents():
    shutil.copy(STORED / "incidents.db", "outflank.db")
    (warning,) = outflank_json("report")["warnings"]
    assert warning.startswith("sore failed in a batch") and "RuntimeError: oops" in warning


def test_a_config():
    assert set(by_name(ladder("--config", STORED / "event.toml"))) == {"greedy", "quick"}


def choices(spec):
    """Along the first stored game."""
    agent, moves = load(*parse(spec))(), next(read_games(STORED / "games.jsonl")).moves
    return [choice_of(agent, Turn.of(Game(moves=moves[:ply]))) for ply in range(50)]


@pytest.mark.parametrize(
    ("agent", "file", "total"),
    [("td", "td", 0.82462), ("ntuple", "ntuple", 0.091604), ("champion", "patterns", 28.406)],
)
def test_weights_give_the_same_scores(agent, file, total):
    shutil.copy(STORED / f"{file}.npz", f"{agent}.npz")
    assert sum(
        abs(choice.score) for choice in choices(f"{agent}:weights={agent}.npz,depth=1")
    ) == pytest.approx(total, rel=1e-3)


def test_the_champions_network():
    shutil.copy(STORED.with_name("2") / "patterns.npz", "network.npz")
    assert sum(abs(choice.score) for choice in choices("champion:weights=network.npz,depth=1")) == 210.96875


@pytest.mark.slow
def test_an_event_whose_champion_has_changed_goes_on_with_a_lasting_warning():
    shutil.copy(STORED / "champion.db", "outflank.db")
    assert outflank_json("report")["warnings"] == []
    assert "champion:depth=1: it was changed by another release" in outflank("resume", "--port", 0).stderr
    added = outflank("add", "later=champion:depth=2", "--port", 0)
    assert "was changed" not in added.stderr
    report = outflank_json("report")
    (warning,) = report["warnings"]
    assert warning.startswith("champion:depth=1: it was changed") and report["games"] == 12


def test_a_book():
    shutil.copy(STORED / "book.npz", "book.npz")
    choice = choices("champion:book=book.npz,depth=1")[1]
    assert (str(choice.move), choice.score, choice.depth, choice.nodes) == ("d6", -0.71875, 4, 0)


def test_a_transformer():
    shutil.copy(STORED / "transformer.safetensors", "model")
    assert (
        "".join(str(choice.move) for choice in choices("transformer:weights=model")[:12])
        == "f5f4g3d6c5h2f3f2c7b6d3h4"
    )


def test_an_unfinished_event_of_a_game_in_a_file():
    """It has the optional tables of rules, chance moves and successors."""
    shutil.copy(STORED / "other_game.db", "outflank.db")
    assert outflank_json("report")["games_left"] == 2
    outflank("resume", "--port", 0)
    outflank("export", "-o", "games.jsonl")
    assert first_keys_of("games.jsonl") == first_keys_of(STORED / "other_game.jsonl")
    assert {game.played.opening for game in stored_games()} == {0}
    with Database(Path("outflank.db")) as database:
        assert [entrant.successor for entrant in StoredEvent(database).entrants()] == [None, 2, None, None]


@pytest.mark.slow
def test_an_unfinished_event_of_2048():
    """It has packed moves, the largest tiles, and the shorter details of a long game."""
    shutil.copy(STORED / "2048.db", "outflank.db")
    long_game = stored_games()[0].played
    assert (len(long_game.times), len(long_game.thinking)) == (long_game.seats[0].moves, 200)
    assert by_name(outflank_json("report"))["expectimax:depth=1"]["tile_rates"]["1024"] == 1
    outflank("resume", "--port", 0)
    outflank("export", "-o", "games.jsonl")
    outflank("convert", STORED / "2048.jsonl", "-o", "again.jsonl")
    assert (
        first_keys_of("games.jsonl") == first_keys_of("again.jsonl") == first_keys_of(STORED / "2048.jsonl")
    )


def test_an_unfinished_event_of_go():
    """Its games begin with a handicap."""
    shutil.copy(STORED / "go.db", "outflank.db")
    assert outflank_json("report")["games_left"] == 2
    outflank("resume", "--port", 0)
    stored = list(games_in(STORED / "go.jsonl", "go"))
    assert [(game.moves, game.margin) for game in stored] == [
        (game.played.moves, game.played.margin) for game in stored_games()
    ]
    from_sgf = games_in(STORED / "go.sgf", "go")
    assert [(game.set_up, game.moves) for game in from_sgf] == [(game.set_up, game.moves) for game in stored]


@pytest.mark.slow
def test_an_unfinished_tuning():
    """The database has the optional table of efforts, and from an earlier event that of exchanges."""
    shutil.copy(STORED / "tuning.db", "outflank.db")
    report = outflank_json("report")
    assert report["games_left"] == 2 and by_name(report)["plus"]["longest_move"] > 0
    assert outflank_json("resume", "--port", 0)["tuning"]["parameters"][0]["path"] == [10, 13, 17, 20]
    assert outflank_json("report", "--event", 1, "--game", 1)["evidence"]["exchanges"].endswith("< d4")


def test_json_lines_with_thinking_and_their_arrays():
    outflank("convert", STORED / "thinking.jsonl", "-o", "again.jsonl")
    assert Path("again.jsonl").read_text() == (STORED / "thinking.jsonl").read_text()
    outflank("convert", STORED / "thinking.jsonl", "-o", "again.npz")
    with np.load(STORED / "thinking.npz") as stored, np.load("again.npz") as written:
        for name, array in stored.items():
            np.testing.assert_array_equal(written[name], array, strict=True)


def test_an_unfinished_grading_with_its_submissions():
    """One student has an outflank.toml and two versions, and one handed in a notebook."""
    shutil.copy(STORED / "class.db", "outflank.db")
    assert [(event["title"], event["games_left"]) for event in outflank_json("events")] == [("Week 1", 4)]
    students = outflank_json("grade", "--port", 0)["students"]
    assert [(s["id"], s["entrant"], s["points"], s["baselines"][0]["score"]) for s in students] == [
        ("1001", "Ana-v2", 10, 0.6666666666666666),
        ("1002", "Bo", 0, None),
    ]


def test_an_agents_pickle_of_positions():
    """In a new process, where only the pickle imports Outflank."""
    code = f"import pickle; print(pickle.load(open({str(STORED / 'learned.pickle')!r}, 'rb')))"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert loaded.startswith(
        f"[{{({Game(moves='f5').position!r}, d6): <Color.WHITE: 'white'>}}, <outflank.games"
    )


def test_a_turn_can_still_be_pickled():
    turn = pickle.loads(pickle.dumps(Turn.of(Game(moves="f5"))))
    assert (str(turn.moves), turn.color, len(turn.state.legal_moves)) == ("[f5]", "white", 3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "number", range(1, 7), ids=["swiss", "knockout", "gauntlet", "adaptive", "sprt", "server"]
)
def test_an_event_of_each_format_opens_and_resumes_as_it_did_in_release_2(number):
    shutil.copy(STORED / "formats.db", "outflank.db")
    expected = json.loads((STORED / "formats.json").read_text())[number - 1]
    for moment, command in (("stored", ["report"]), ("resumed", ["resume", "--port", 0])):
        code = 3 if (number, moment) == (5, "resumed") else 0  # an SPRT without a verdict
        results, then = outflank_json(*command, "--event", number, code=code), expected[moment]
        results["standings"] = [
            {key: row[key] for key in then["standings"][0]} for row in results["standings"]
        ]
        assert {key: results[key] for key in then} == then


def test_a_grading_with_an_adapter_and_provided_files_takes_late_work():
    shutil.copy(STORED.with_name("2") / "harness.db", "outflank.db")
    write("late/bo.py", "from course import FIRST\ndef pick(moves): return moves[FIRST]")
    outflank("add", "--submissions", "late", "--no-sandbox", "--port", 0)
    students = outflank_json("grade")["students"]
    assert [(own["name"], own["points"], own["forfeits"]) for own in students] == [
        ("ana", 10, 0),
        ("bo", 10, 0),
    ]


def test_a_rubric_with_an_adapter_and_partial_credit():
    shutil.copytree(STORED.with_name("3") / "course", "course")
    write("work/ana.py", "from course import STEP\ndef pick(moves, place): return moves[STEP * place]")
    graded = outflank_json(
        "grade", "--submissions", "work", "--config", "course/rubric.toml", "--no-sandbox", "--port", 0
    )
    (ana,) = graded["students"]
    assert (ana["baselines"][0]["score"], ana["points"], ana["forfeits"]) == (0.75, 6.5, 0)


def test_an_event_on_another_board_with_its_weights_and_games():
    shutil.copy(STORED.with_name("2") / "board.db", "outflank.db")
    played = [(bytes(game.played.moves), game.played.margin) for game in stored_games()]
    for name in ("board.jsonl", "board.sgf", "board.ggf"):
        records = games_in(STORED.with_name("2") / name, None)
        assert [(record.moves, record.margin) for record in records] == played and len(played) == 2
        assert {record.rules.spec.title for record in records} == {"reversi:reversed=true,size=6"}
    results = outflank_json("add", f"td:weights={STORED.with_name('2') / 'board.npz'}", "--port", 0)
    assert (results["games"], results["forfeits"]) == (6, [])


@pytest.mark.slow
@needs_module("openai")
def test_an_event_of_a_language_model_goes_on_in_the_middle_of_a_game(monkeypatch):
    shutil.copy(STORED.with_name("2") / "llm.db", "outflank.db")
    assert "Final answer" in stored_games()[0].played.explanations[0][1].reasoning
    with chat_server() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        results = outflank_json("resume", "--token-cap", 1000, "--port", 0)
    assert (results["games"], by_name(results)["tiny"]["tokens"]) == (2, 80 + TOKENS * len(server.requests))


@pytest.mark.slow
def test_an_unfinished_event_and_records_of_a_game_with_hidden_cards():
    """The game is examples/prizes.py, for three."""
    stored = STORED.with_name("2")
    shutil.copy(stored / "seats.db", "outflank.db")
    report = outflank_json("report")
    assert (report["games"], report["games_left"], report["hidden_information"]) == (5, 1, True)
    outflank("resume", "--port", 0)
    outflank("export", "-o", "games.jsonl")
    assert first_keys_of("games.jsonl") == first_keys_of(stored / "seats.jsonl")
    outflank("convert", stored / "seats.jsonl", "-o", "again.jsonl")
    assert Path("again.jsonl").read_text() == (stored / "seats.jsonl").read_text()
