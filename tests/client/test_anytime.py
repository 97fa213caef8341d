"""Agents that offer moves until they are stopped."""

import copy
import pickle

import pytest

from outflank import Agent, Game, OutflankError, Turn
from outflank.client.answers import choice_of
from tests.submissions import FIRST_BOT
from tests.support import game_file, ladder, needs_sandbox, outflank, outline, write

STUCK = {
    "in Python": "while True: pass",
    "catching all": "while True:\n        try:\n            while True: pass\n        except BaseException: pass",
    "in C": "sum(range(10**14))",
    "asleep": "__import__('time').sleep(1000)",
}


def stuck(how, when="turn.position.empties in (30, 31, 1)"):
    return write(
        "bot.py",
        f"def choose(turn):\n    yield turn.legal_moves[-1]\n    yield None\n    yield turn.legal_moves[0]\n"
        f"    if not ({when}):\n        return\n    {STUCK[how]}\n",
    )


def plays_like_the_first_bot(*options):
    ladder(write("first.py", FIRST_BOT), "random", "--games", 2, *options, "--db", "own.db")
    return outline() == outline("own.db")


@pytest.mark.slow
@pytest.mark.parametrize("how", STUCK)
def test_the_last_offer_is_played_however_the_agent_is_stuck(how):
    ladder(stuck(how), "random", "--games", 2, "--move-time", 0.5)
    assert plays_like_the_first_bot()


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        ("--clock", "6+0.1"),
        ("--batch", 2),
        pytest.param(("--sandbox", "--move-time", 0.5), marks=needs_sandbox),
    ],
)
def test_under_any_terms(options):
    ladder(stuck("in C"), "random", "--games", 2, "-j", 1, *options)
    assert plays_like_the_first_bot()


@pytest.mark.slow
def test_a_new_process_is_told_the_whole_of_any_game():
    rules = ("--rules", game_file("pig.py"))
    ladder(stuck("in C", "3 <= len(turn.history) < 7"), "random", "--games", 2, "--move-time", 0.5, *rules)
    assert plays_like_the_first_bot(*rules)


def test_an_agent_that_is_stopped_in_python_keeps_what_it_knows():
    source = """
        from outflank import Agent

        class Counting(Agent):
            asked = 0

            def choose(self, turn):
                self.asked += 1
                assert self.asked > (turn.position.empties < 40)
                turn.offer(turn.legal_moves[0])
                while turn.position.empties in (40, 41):
                    pass
    """
    assert (
        ladder(write("bot.py", source), "random", "--games", 2, "--move-time", 0.3, "--margin", 5)["forfeits"]
        == []
    )


def test_one_that_offers_nothing_loses_on_time():
    write("bot.py", "def choose(turn):\n    while True:\n        yield\n")
    results = ladder("bot.py", "random", "--games", 2, "--move-time", 0.2)
    assert [forfeit["termination"] for forfeit in results["forfeits"]] == ["time", "time"]


@pytest.mark.slow
def test_an_illegal_last_offer_is_a_forfeit_even_if_the_agent_is_stuck():
    write(
        "bot.py", "def choose(turn):\n    yield turn.legal_moves[0]\n    yield 'd4'\n    sum(range(10**14))\n"
    )
    results = ladder("bot.py", "random", "--games", 2, "--move-time", 0.5)
    assert [forfeit["termination"] for forfeit in results["forfeits"]] == ["illegal", "illegal"]


@pytest.mark.slow
def test_a_flood_of_offers_does_not_lose_the_connection():
    body = "while turn.position.empties in (30, 31):\n        yield from turn.legal_moves"
    write("bot.py", f"def choose(turn):\n    yield turn.legal_moves[0]\n    {body}\n")
    results = ladder("bot.py", "random", "--games", 2, "--move-time", 1)
    assert results["forfeits"] == []
    assert "ready to play" in outflank("check", stuck("in Python", "False")).stdout


def asked(choose):
    agent, turn = Agent(), Turn.of(Game())
    agent.choose, turn.time_allowed = choose, 0.05
    return choice_of(agent, turn).move


def test_outside_an_event():
    def for_ever(turn):
        yield "no move yet"
        yield (2, 3)
        assert pickle.loads(pickle.dumps(turn.position)) == copy.copy(turn).position
        while True:
            pass

    def returning(turn):
        yield "d3"
        return "f5"

    def silent(turn):
        yield

    assert (asked(for_ever), asked(returning)) == (19, 37)
    with pytest.raises(OutflankError, match="returned None"):
        asked(silent)
