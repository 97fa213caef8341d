"""A fault in the rules is never charged to an agent, and an agent cannot pass its own off as one."""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import (
    INTERRUPT,
    bot,
    by_name,
    eventually,
    game_file,
    ladder,
    needs_module,
    outflank,
    outflank_json,
    refusal,
    started,
    stop,
    write,
)

PLAY = "return Nim(self.stones - move, 1 - self.player)"
# Further from the start than the brief check before an event plays.
LONG_GAME = ("--rules", "nim.py:stones=900", "--games", 2, "--port", 0, "--openings", "none")
LOOKS_AHEAD = "for move in turn.legal_moves:\n    turn.position.play(move).legal_moves"


def faulty(statement):
    return game_file("nim.py", PLAY, f"{statement}\n        {PLAY}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "agent", "flags"),
    [
        ("assert self.stones > 9", "random", []),
        ("assert self.stones > 9", "random", ["--batch", 2]),
        pytest.param(
            "assert self.stones > 9", "random", ["--cluster", "local:1"], marks=needs_module("distributed")
        ),
        ("if self.stones < 9: return None", "random", []),
        ("assert self.stones > 9", "mcts", []),
        ("assert (self.stones, move) != (9, 3)", "ahead.py", []),
        ("if (self.stones, move) == (9, 3): return None", "ahead.py", []),
    ],
    ids=[
        "referee",
        "batch",
        "cluster",
        "contract",
        "built-in search",
        "a user's search",
        "None to a user's search",
    ],
)
def test_the_event_stops_and_nobody_forfeits(statement, agent, flags):
    faulty(statement)
    bot(LOOKS_AHEAD, "ahead.py")
    error = refusal("match", agent, bot(""), *LONG_GAME, *flags)
    assert "the rules of nim.py failed" in error and "No agent is charged" in error
    results = outflank_json("report")
    assert (results["forfeits"], results["warnings"]) == ([], [])


def test_rules_that_are_plainly_broken_start_no_event():
    faulty("1 / 0")
    assert "outflank check --rules nim.py" in refusal("match", "random", "mcts", "--rules", "nim.py")
    assert not Path("outflank.db").exists()


def test_rules_that_draw_their_own_random_numbers_are_blamed():
    faulty("if self.stones < 9: return Nim(__import__('random').randrange(4), 1 - self.player)")
    error = refusal("match", "random", "b=random", *LONG_GAME, "--games", 40)
    assert "No agent is charged" in error and outflank_json("report")["forfeits"] == []


@pytest.mark.slow
def test_an_agent_that_misuses_the_rules_is_charged():
    faulty("assert move in self.legal_moves")
    results = ladder("random", bot("turn.position.play(99)"), "--rules", "nim.py", "--games", 4)
    assert by_name(results)["bot"]["forfeits"] == 4
    assert "(bot.py, line 4), raised in nim.py, line 16" in results["forfeits"][0]["reason"]


def test_an_agent_that_changes_its_position_is_told_so():
    results = ladder(
        "random", bot("vars(turn.position)['stones'] = 0"), "--rules", game_file("nim.py"), "--games", 2
    )
    assert [forfeit["reason"][:33] for forfeit in results["forfeits"]] == [
        "it changed turn.position in place"
    ] * 2


@pytest.mark.parametrize(
    ("stones", "words"),
    [
        ("__import__('random').choice([20, 21])", "a different game each time"),
        ("21 + hash('order') % 150", "a different game each time"),
        ("int(open(__file__[:-2] + 'txt').read())", "the game's own file and no other"),
    ],
)
def test_rules_that_differ_between_processes_start_no_event(stones, words):
    game_file("nim.py", "= 21", f"= {stones}")
    write("nim.txt", "21")
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    assert words in refusal("match", "random", "b=random", "--rules", "nim.py", env=environment)
    assert words in outflank("check", "--rules", "nim.py", code=1, env=environment).stdout


@pytest.mark.slow
def test_ctrl_c_twice_ends_rules_that_loop_for_ever():
    faulty("while self.stones < 9: open('stuck', 'w').close()")
    with started("match", "random", "b=random", *LONG_GAME) as runner:
        eventually(Path("stuck").exists)

        def has_ended():
            with suppress(subprocess.CalledProcessError):  # on Windows, if it has just ended
                stop(runner, INTERRUPT)
            time.sleep(0.6)
            return runner.poll() is not None

        eventually(has_ended)
    assert outflank_json("report")["forfeits"] == []
