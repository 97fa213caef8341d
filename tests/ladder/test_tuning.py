import shlex
import sys
from pathlib import Path

import pytest

from tests.support import (
    KILL,
    game_file,
    needs_module,
    outflank,
    outflank_json,
    outline,
    refusal,
    stop_after,
    write,
)

CARELESS = """
def choose(turn, care=0.0):
    best = turn.position.stones % 4
    return best if best and turn.rng.random() < care else turn.rng.choice(turn.legal_moves)
"""


def tuning(*more, games=120):
    arguments = [write("bot.py", CARELESS), "--parameter", "care=0,0,1", "--rules", game_file("nim.py")]
    return ["tune", *arguments, "--games", games, "--seed", 1, *more]


@pytest.mark.slow
def test_it_improves_an_agent_and_its_last_line_confirms_that():
    text = outflank(*tuning("--port", 0)).stdout
    results = outflank_json("report")
    assert results["best"]["care"] > 0.5 and results["games"] == 120
    path = results["tuning"]["parameters"][0]["path"]
    assert (path[0], len(path)) == (0, 16) and any(0 < value < 1 for value in path)
    outflank("report", "--html", "page.html")
    page = Path("page.html").read_text("utf-8")
    assert f"<td>{results['best']['care']}</td>" in page and "<h2>Standings" not in page
    command = shlex.split(text.splitlines()[-1].partition("outflank ")[2], posix=sys.platform != "win32")
    command = [word.strip('"').replace("0,5", "0,100") for word in command]
    assert outflank_json(*command, "--port", 0, "--seed", 2)["sprt"]["result"] == "passed"


@pytest.mark.slow
def test_a_killed_tuning_resumes_to_the_same_games():
    whole = outflank_json(*tuning("--port", 0, "--db", "whole.db", "-j", 1))
    stop_after(20, KILL, *tuning())
    assert 0 < outflank_json("report")["games_left"] <= 100
    assert outflank_json("resume", "--port", 0)["best"] == whole["best"]
    assert outline() == outline("whole.db")
    assert "not to a tuning event" in refusal("add", "random", "--port", 0)


@pytest.mark.slow
@needs_module("distributed")
def test_a_cluster_finds_the_same():
    local = outflank_json(*tuning("--port", 0, games=24))
    assert outflank_json(*tuning("--port", 0, "--cluster", "local:2", games=24))["tuning"] == local["tuning"]


def test_a_command_gets_its_values_in_each_game():
    program = """
        import sys
        for line in sys.stdin:
            open("seen.txt", "a").write(sys.argv[1] + "\\n")
            print(line.split("\\t")[2].split()[0], flush=True)
    """
    spec = f'exec:"{sys.executable}" {write("engine.py", program)} --level={{N}}'
    given = ["--parameter", "N=50,0,100", "--rules", game_file("nim.py"), "--games", 4, "--port", 0]
    results = outflank_json("tune", spec, *given)
    assert set(Path("seen.txt").read_text().split()) == {"--level=50", "--level=25", "--level=75"}
    assert results["forfeits"] == [] and results["tuning"]["spec"].endswith(f"={results['best']['N']}")


@pytest.mark.parametrize(
    ("spec", "parameters", "words"),
    [
        ("bot.py", [], "give from 1 to"),
        ("bot.py", ["care=1,2"], "NAME=START,LOW,HIGH"),
        ("bot.py", ["care=0,1,0.5"], "The order is START,LOW,HIGH"),
        ("bot.py", ["care=nan,0,1"], "must lie between"),
        ("bot.py", ["care=0,0,1", "care=0,0,2"], "given twice"),
        ("bot.py", ["cure=0,0,1"], "care"),
        ("bot.py:care=1", ["care=0,0,1"], "leave it out"),
        ("alphabeta", ["depth=2,0,4"], "depth must be from"),
        ("alphabeta", ["depth=2.5,1,4"], "whole number"),
        ("remote:ana", ["x=0,0,1"], "started by someone else"),
        ("exec:engine", ["x=0,0,1"], "has no {x}"),
        ("exec:engine {x} {y}", ["x=0,0,1"], "needs --parameter y="),
    ],
)
def test_mistakes_are_named_before_any_game(spec, parameters, words):
    write("bot.py", CARELESS)
    assert words in refusal("tune", spec, *(f"--parameter={text}" for text in parameters), "--port", 0)
    assert not Path("outflank.db").exists()


def test_it_needs_two_players():
    assert "two players" in refusal("tune", "expectimax", "--parameter", "depth=1,1,2", "--rules", 2048)
