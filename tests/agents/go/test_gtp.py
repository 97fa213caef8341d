"""Engines of Go in our events."""

import subprocess
import sys
from pathlib import Path

import pytest

from outflank.support import system
from tests.games.go.support import GNU_GO, GNU_GO_AGENT
from tests.support import ladder, needs_program, outflank, stored_games, write

ENGINE = """
    import sys
    with open(sys.argv[2], "a", buffering=1) as heard:
        for line in sys.stdin:
            heard.write(line)
            answers = {"genmove": sys.argv[1], "list_commands": "genmove\\ntime_settings\\ntime_left"}
            print("=", answers.get(line.split()[0], ""), end="\\n\\n", flush=True)
"""


def always_answering(answer):
    words = [sys.executable, write("engine.py", ENGINE), answer, str(Path("heard").absolute())]
    return f"engine=gtp:{system.join_command(words)}"


@pytest.mark.slow
@needs_program("gnugo")
def test_gnu_go_plays_two_games_and_counts_the_same_winners():
    results = ladder(GNU_GO_AGENT, "random", "--rules", "go:size=9", "--games", 2, "--clock", "300+2")
    assert (results["standings"][0]["name"], results["standings"][0]["wins"]) == ("gnugo", 2)
    assert not results["forfeits"]
    outflank("export", "-o", "games.sgf")
    for line, game in zip(Path("games.sgf").read_text().splitlines(), stored_games(), strict=True):
        commands = f"loadsgf {write('one.sgf', line)}\nfinal_score\n"
        count = subprocess.run(GNU_GO, input=commands, capture_output=True, text=True, check=True).stdout
        assert count.split()[-1][0] == ("B" if game.played.margin > 0 else "W")


def test_an_engine_is_told_the_size_the_komi_the_clock_and_the_passes():
    passer = write("passer.py", "def choose(turn): return 'pass'")
    options = ["--rules", "go:size=13,komi=0.5", "--openings", write("o.txt", "J13 A1"), "--clock", "100+2"]
    ladder(always_answering("PASS"), passer, "--games", 2, "-j", 1, *options)
    heard = Path("heard").read_text().splitlines()
    assert {"boardsize 13", "komi 0.5", "play black J13", "play black pass", "time_settings 98 2 1"} <= set(
        heard
    )
    assert [(game.played.moves, game.played.margin) for game in stored_games()] == [
        ((8, 156, 169, 169), -0.5)
    ] * 2


@pytest.mark.parametrize(("answer", "ending"), [("resign", "resign"), ("E5", "illegal"), ("I5", "illegal")])
def test_an_engine_that_resigns_or_plays_wrongly_loses(answer, ending):
    results = ladder(always_answering(answer), "random", "--rules", "go:size=9", "--games", 2)
    assert results["standings"][0]["name"] == "random"
    assert [game.played.termination for game in stored_games()] == [ending] * 2


def test_a_forfeit_says_why_the_move_was_illegal():
    passer = write("passer.py", "def choose(turn): return 'pass'")
    start = ("--rules", "go:size=5", "--openings", write("o.txt", "A1 A2 E5 B2 E4 C1"))
    results = ladder(always_answering("B1"), passer, *start, "--games", 2)
    assert results["forfeits"][0]["reason"] == "played B1, which is suicide"
