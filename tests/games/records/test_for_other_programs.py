"""What is written must keep to what NBoard, NTest and Edax accept."""

import re
from pathlib import Path

import pytest

from outflank import Color, Game
from outflank.games.records import files
from outflank.games.records.record import Notes
from outflank.games.reversi.records.files import read_games
from outflank.games.reversi.records.record import PASS, GameRecord, replay, with_passes
from outflank.games.terms import Termination
from tests.support import BLACK_MUST_PASS, ladder, outflank, write

NBOARDS_TAGS = {"GM", "PC", "DT", "PB", "PW", "RB", "RW", "TI", "TB", "TW", "TY", "BO", "B", "W", "RE", "CO"}
STORED = Path(__file__).parents[2] / "stored" / "1"


def forfeited(termination):
    record = replay(Game(moves="f5d6c3").moves)
    record.termination, record.winner, record.id = termination, Color.BLACK, "1-2"
    record.tags = {
        "event": "Spring",
        "reason": "it broke",
        "black_rating": "unrated",
        "time_control": "300+2",
        "komi": "2.5",
    }
    return record


def written(record, extension):
    files.write([("it", record)], path := Path(f"games{extension}"), Notes())
    return path


@pytest.mark.parametrize(("termination", "result"), [
    (Termination.CRASH, "r"), (Termination.ILLEGAL, "r"), (Termination.RESIGN, "r"), (Termination.TIME, "t"),
])  # fmt: skip
def test_ggf_has_only_tags_and_results_that_nboard_knows(termination, result):
    path = written(forfeited(termination), ".ggf")
    values = dict(re.findall(r"(\w+)\[([^\]]*)\]", path.read_text()))
    assert set(values) <= NBOARDS_TAGS - {"RB", "TI"}
    assert values["RE"] == f"+64.000:{result}"
    assert list(read_games(path)) == [forfeited(termination)]


def test_a_long_value_is_cut_to_what_edax_takes():
    (record := forfeited(Termination.CRASH)).tags["reason"] = "é" * 2000
    assert max(map(len, re.findall(rb"\[([^\]]*)\]", written(record, ".ggf").read_bytes()))) in (254, 255)


def test_sgf_has_no_property_of_more_than_two_letters():
    path = written(forfeited(Termination.ILLEGAL), ".sgf")
    assert max(map(len, re.findall(r"(\w+)\[", path.read_text()))) == 2
    assert list(read_games(path)) == [forfeited(Termination.ILLEGAL)]


@pytest.mark.parametrize("extension", [".ggf", ".sgf", ".pgn"])
def test_what_the_first_release_exported_reads_the_same(extension):
    assert list(read_games(STORED / f"games{extension}")) == list(read_games(STORED / "games.jsonl"))


def test_exported_pgn_has_its_event_and_date():
    ladder(write("never.py", "def choose(turn): pass"), "random", "--games", 2)
    outflank("export", "-o", "games.pgn")
    for record in read_games(Path("games.pgn")):
        assert record.tags["event"] == "Outflank event 1: Match, 2 agents, untimed"
        assert re.fullmatch(r"20\d\d\.\d\d\.\d\d", record.tags["date"])


def test_passes_are_found_until_a_game_breaks_the_rules():
    moves = bytes(Game(moves=f"{BLACK_MUST_PASS}e3").moves)
    turns = with_passes(GameRecord(moves + bytes([63, 62])))
    assert turns[7:] == [("white", 2), ("black", PASS), ("white", 20), ("black", 63), ("white", 62)]
