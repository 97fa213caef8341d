"""Agents that a notebook or a script gives as objects."""

import subprocess
import sys
import threading

import pytest

import outflank
from tests.support import outflank_json, stored_games, write

SCRIPT = """
import functools, numpy, outflank

which = numpy.array([0])

def chooser(turn, step=1):
    return turn.legal_moves[::step][which[0]]

def policy(turns):
    return outflank.arrays_of(turns)[1].argmax(1)

class Counter(outflank.Agent):
    def __init__(self, index=0):
        self.index, self.turns = index, []

    def choose(self, turn):
        self.turns.append(turn.color)
        assert len(set(self.turns)) == 1
        return turn.legal_moves[self.index]

first = [chooser, policy, Counter, {"spec": lambda turn: turn.legal_moves[0], "name": "short"}]
outflank.run_ladder(first, baselines=["greedy"], format="gauntlet", games=2, openings="none", port=0)
which[0] = -1
last = [{"spec": chooser, "name": "later"}, Counter(-1), functools.partial(policy)]
outflank.add_agents(last, port=0, jobs=1)
"""


@pytest.mark.slow
def test_functions_classes_and_instances_play_as_they_were_when_given():
    subprocess.run([sys.executable, write("script.py", SCRIPT)], check=True)
    results = outflank_json("report")
    assert results["forfeits"] == [] and results["games"] == 14
    names = {standing["name"] for standing in results["standings"]}
    assert names == {"greedy", "chooser", "policy", "Counter", "short", "later", "Counter-v2", "policy-v2"}
    first_moves = [str(outflank.Square(game.played.moves[0])) for game in stored_games()[::2]]
    assert first_moves == ["d3", "d3", "d3", "d3", "e6", "e6", "d3"]


def test_what_cannot_be_copied_or_changed_is_refused():
    lock = threading.Lock()
    with pytest.raises(outflank.OutflankError, match=r"cannot be copied.*lock"):
        outflank.run_ladder([lambda turn: lock, "random"])
    with pytest.raises(outflank.OutflankError, match="needs a method choose"):
        outflank.run_ladder([dict, "random"])
    with pytest.raises(outflank.OutflankError, match="takes no 'games'"):
        outflank.add_agents(["random"], games=4)
