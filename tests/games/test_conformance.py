"""Every game passes the one suite, and the suite finds each kind of fault."""

import re
from pathlib import Path

import pytest

from outflank import OutflankError
from outflank.games import conformance
from outflank.games.registry import BUILT_IN, open_rules
from tests.support import EXAMPLES, game_file, needs_module, outflank, outflank_json, refusal, write

HERE = Path(__file__).parent
OPENSPIEL = ("hex:board_size=5", "amazons:board_size=6", "othello", "2048", "backgammon", "mancala")
OPENSPIEL += (
    "pig:players=3,winscore=9",
    "kuhn_poker:players=3",
    "goofspiel",
    "hanabi",
    "oh_hell",
    "matrix_pd",
    "blackjack",
    "morpion_solitaire",
)


@pytest.mark.parametrize(
    "game",
    [
        *BUILT_IN,
        f"{EXAMPLES}/connect_four.py",
        f"{EXAMPLES}/connect_four.py:columns=4,rows=5",
        f"{HERE}/nim.py",
        f"{HERE}/pig.py",
        f"{HERE}/pig.py:solo=true",
        f"{HERE}/race.py:player_count=16",
        f"{HERE}/sealed.py:player_count=2",
        f"{EXAMPLES}/prizes.py:player_count=9",
        *(pytest.param(f"openspiel:{name}", marks=needs_module("pyspiel")) for name in OPENSPIEL),
    ],
    ids=lambda game: Path(game).name,
)
def test_each_game_conforms(game):
    findings = list(conformance.check_rules(rules := open_rules(game), games=3))
    assert [finding for finding in findings if not finding.passed] == []
    assert findings[-1].trial in (["secrets"] if rules.traits.is_hidden else ["records", "secrets"])


def test_the_example_game_needs_nothing_of_its_own_in_the_package():
    sources = [
        path for path in (EXAMPLES.parent / "outflank").rglob("*") if path.suffix in (".py", ".js", ".html")
    ]
    assert len(sources) > 100
    assert [path for path in sources if re.search("connect.?four", path.read_text(), re.IGNORECASE)] == []


PLAY = "return Nim(self.stones - move, 1 - self.player)"
SCORE = "    @property\n    def score"


def with_member(source):
    return SCORE, f"{source}\n{SCORE}"


def with_look(look):
    return with_member(f"    @property\n    def look(self):\n        return outflank.Look({look})")


@pytest.mark.parametrize(
    ("changes", "trial", "words"),
    [
        (("    @property\n    def legal", "    def legal"), "start-up", "is @property missing"),
        (("player: int = 0", "player: int = 2"), "start-up", "must give 0, 1 or CHANCE"),
        (("(1, 2, 3) if n <= self.stones", "'123'"), "start-up", "a list of ints"),
        (("outflank.State", "object"), "start-up", "no subclass of outflank.State"),
        (("import outflank", "import outflank, nowhere"), "start-up", "'nowhere' (nim.py, line 3)"),
        (("(1, 2, 3)", "(1, 2, 2)"), "random games", "listed twice"),
        ((PLAY, "pass"), "random games", "gave None, but must give the next state"),
        ((PLAY, f"1 / (self.stones - 5); {PLAY}"), "random games", "ZeroDivisionError"),
        ((PLAY, f"raise SystemExit; {PLAY}"), "random games", "SystemExit"),
        ((PLAY, "return Nim(9, 1 - self.player)"), "random games", "did not end within"),
        ((PLAY, "vars(self)['stones'] -= move; return self"), "random games", "changed the state"),
        (("return 1 if", "return None if"), "scores", "must give a number"),
        (("return 1 if self.player == 1 else -1", "return self.player == 1"), "scores", "must give a number"),
        (
            ("1 - self.player", "__import__('random').randrange(2)"),
            "repeatability",
            "two different positions",
        ),
        (with_member("    def move_name(self, move): return 'take'"), "move names", "share a name"),
        (with_member("    __repr__ = object.__repr__"), "text", "does not print"),
        (with_look("[[outflank.Cell()], []]"), "look", "same length"),
        (with_look("[[outflank.Cell(color='red')]]"), "look", 'as in "#ff0000"'),
        (with_look("[['X']]"), "look", "an outflank.Cell for each square"),
    ],
)
def test_a_fault_is_found_and_named(monkeypatch, changes, trial, words):
    monkeypatch.setattr(conformance, "MOST_MOVES", 500)
    try:
        *_, last = conformance.check_rules(open_rules(game_file("nim.py", *changes)))
        found = (last.trial, last.passed, last.remark)
    except OutflankError as error:
        found = ("start-up", False, str(error))
    assert found[:2] == (trial, False) and words in found[2]


def test_chances_must_sum_to_one():
    game_file("pig.py", "    def play(", "    chances = (0.5,) * 6\n\n    def play(")
    *_, last = conformance.check_rules(open_rules("pig.py"))
    assert not last.passed and "sum to 1" in last.remark


def test_the_command_checks_a_game_whatever_it_prints():
    game_file("nim.py", PLAY, f"print('debug'); {PLAY}")
    assert outflank_json("check", "--rules", "nim.py:stones=4")["passed"]
    game_file("nim.py", PLAY, "pass")
    assert "nim.py needs fixing" in outflank("check", "--rules", "nim.py", code=1).stdout
    assert "name an agent" in refusal("check")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("revers", "Did you mean 'reversi'"),
        ("nim", "Did you mean 'nim.py'"),
        ("nim.py:stone=3", "Did you mean 'stones'"),
        ("nim.py:stones=0", "has no legal move"),
        ("nim.py:stones", "write key=value"),
        ("reversi:sise=6", "Did you mean 'size'"),
        ("gone.py", "cannot read"),
        ("split.py", "imports nim.py, but an event keeps only the game's own file"),
        ("huge.py", "limit of 1 MB"),
    ],
)
def test_a_game_that_cannot_be_opened_says_why(text, words):
    game_file("nim.py")
    write("split.py", "from nim import Nim")
    write("huge.py", "#" * (2 << 20))
    with pytest.raises(OutflankError) as error:
        open_rules(text)
    assert words in str(error.value)
