import os
import re

import pytest

from outflank import Game, OutflankError, Turn
from outflank.agents.loading import load
from outflank.agents.names import with_unique_names
from outflank.agents.spec import parse, parse_one
from tests.support import RANDOM_BOT, by_name, ladder, outflank, write


@pytest.mark.parametrize(("text", "name", "kind", "options"), [
    ("alphabeta", "alphabeta", "named", {}),
    ("deep=alphabeta:depth=6", "deep", "named", {"depth": "6"}),
    ("bot.py:depth=3,x=y", "bot", "file", {"depth": "3", "x": "y"}),
    ("exec:python3 engine.py --level=3", "engine", "exec", {}),
    ("nboard,depth=4:edax -nboard", "edax", "nboard", {"depth": "4"}),
    ("remote:club", "club", "remote", {}),
])  # fmt: skip
def test_specs(text, name, kind, options):
    write("bot.py", RANDOM_BOT)
    spec = parse_one(text)
    assert (spec.name, spec.kind, spec.options) == (name, kind, options)


@pytest.mark.parametrize(("text", "advice"), [
    ("alphabet", "Did you mean 'alphabeta'?"),
    ("alphabeta:dept=3", "Did you mean 'depth'?"),
    ("alphabeta:depth=deep", "must be a whole number"),
    ("alphabeta:depth=0", "from 1 to 60"),
    ("expectimax:epsilon=nan", "from 0 to 1"),
    ("alphabeta:4", "write key=value"),
    ("bto.py", "Did you mean 'bot.py'?"),
    ("\x1b[2J=random", "control characters"),
    ("exec:no-such-program", "was not found"),
])  # fmt: skip
def test_a_mistake_gets_advice(text, advice):
    write("bot.py", RANDOM_BOT)
    with pytest.raises(OutflankError, match=re.escape(advice)):
        load(parse_one(text))


def test_namesakes_are_told_apart():
    specs = [
        *parse(write("a/bot.py", RANDOM_BOT)),
        *parse(write("b/bot.py", RANDOM_BOT)),
        *parse("random"),
        *parse("random"),
    ]
    assert [spec.name for spec in with_unique_names(specs)] == ["a/bot", "b/bot", "random", "random-2"]


def test_builds_of_one_engine_are_told_apart():
    specs = [parse_one(f"exec:{write(name, '')}") for name in ("new/engine", "old/engine")]
    assert [spec.name for spec in with_unique_names(specs)] == ["new/engine", "old/engine"]


def test_a_class_gets_its_options_typed():
    write("bot.py", """
        import outflank
        class Bot(outflank.Agent):
            def __init__(self, pick: int = 0, loud: bool = True):
                self.options = pick, loud
            def choose(self, turn):
                return turn.legal_moves[self.options[0]]
    """)  # fmt: skip
    agent = load(parse_one("bot.py:pick=2,loud=off"))()
    assert (agent.options, str(agent.choose(Turn.of(Game())))) == ((2, False), "f5")


def test_an_installed_package_can_add_an_agent(monkeypatch, tmp_path):
    write("site/plugged.py", RANDOM_BOT)
    write("site/plugged-1.dist-info/METADATA", "Name: plugged\nVersion: 1\n")
    write("site/plugged-1.dist-info/entry_points.txt", "[outflank.agents]\nplug = plugged:choose\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    assert "from plugged" in outflank("agents").stdout
    assert by_name(ladder("plug", "random", "--games", 2))["plug"]["games"] == 2


def test_a_folder_with_a_built_in_agents_name_is_given_as_a_path():
    write("mcts/in_a_folder.py", RANDOM_BOT)
    assert [spec.name for text in ("mcts", "./mcts") for spec in parse(text)] == ["mcts", "in_a_folder"]
