"""Games with `scores` or `view`: their contract, their turns, the search for leaks, and their records."""

import io
import json
import pickle
from copy import deepcopy
from random import Random

import pytest

from outflank import OutflankError, Turn
from outflank.execution.processes.rules_trial import check_in_a_new_process
from outflank.games import conformance
from outflank.games.random_play import random_line
from outflank.games.records import jsonl
from outflank.games.records.record import BadGameError, Notes
from outflank.games.registry import open_rules
from tests.games.race import Race
from tests.games.sealed import SECRETS, Sealed
from tests.support import EXAMPLES, game_file, outflank, write

VIEW = '{"secret": self.secrets[player], "raises": self.raises(player)}'


def prizes(*changes):
    source = (EXAMPLES / "prizes.py").read_text(encoding="utf-8")
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return write("prizes.py", source)


def last_finding(game):
    return list(conformance.check_rules(open_rules(game), games=6))[-1]


def test_a_turn_has_the_view_and_neither_position_nor_moves():
    turn = Turn.of(Sealed(secrets=tuple(SECRETS[:3]), turns=1))
    for copy in (turn, deepcopy(turn)):
        assert (copy.seat, copy.view) == (1, {"secret": SECRETS[1], "raises": 0})
        assert copy.move_name(copy.legal_moves[1]) == f"raise-{SECRETS[1] + 1}"
    for name in ("position", "moves", "history", "start", "state"):
        with pytest.raises(AttributeError, match=r"use turn\.view"):
            getattr(turn, name)
    assert str(SECRETS[0]) not in repr(turn) and pickle.loads(pickle.dumps(turn.seen)) == turn.seen


def test_a_turn_among_several_has_a_seat_and_no_colour():
    turn = Turn.of(Race(steps=(1, 2)))
    assert (turn.seat, turn.view, turn.position.scores) == (2, None, [1, 2, 0, 0])
    with pytest.raises(AttributeError, match=r"use turn\.seat"):
        _ = turn.color


def test_a_game_with_a_score_may_keep_its_points_in_scores():
    assert open_rules(
        game_file("nim.py", "player: int = 0", "player: int = 0\n    scores: tuple = ()")
    ).traits.has_colors


@pytest.mark.parametrize(("old", "new", "words"), [
    ("player_count: int = 3", "player_count: int = 17", "from 1 to 16"),
    ("def scores", "def score", "needs `scores`"),
    ("else own\n", "else own[1:]\n", "a list of 3 numbers"),
    ("else own\n", "else dict(enumerate(own))\n", "a list of 3 numbers"),
    (VIEW, "self", "text, numbers, or lists and dicts"),
    (VIEW, "{(1, 2): 3}", "text or numbers as keys"),
    (VIEW, "None", "gave None, but must give all that this player may know"),
    ("    def view(self, player", "    @property\n    def view(self, player", "without @property"),
    (VIEW, "'x' * 200_000", "at most 100,000 bytes"),
    (VIEW, "1 / 0", r"view\(0\) raised ZeroDivisionError"),
])  # fmt: skip
def test_a_broken_contract_is_named(old, new, words):
    with pytest.raises(OutflankError, match=words):
        conformance.check_briefly(open_rules(game_file("sealed.py", old, new)))


@pytest.mark.parametrize(("changes", "words"), [
    ((), None),
    (('"points": self.scores', '"all": [self.drawn, self.bids]'), "nothing is hidden"),
    (('"points": self.scores', '"hands": self.drawn'), "every seat sees every draw"),
    (('"points": self.scores', '"hands": self.drawn if player == 1 else 0'), "seat 1 sees every draw"),
    (("open_hands=[player]", "open_hands=[player, 0] if player else [player]"), "shows what view"),
    (("open_hands=[player]", "open_hands=[player or 0]"), "shows spectators"),
    (("return self.hand(self.player)", "return self.hand(self.player)[:: (-1) ** self.drawn[0]]"), "legal moves of"),
    (("return name(move)", "return name(move) + '!' * (move > max(self.drawn[:5], default=0))"), "names of the moves"),
])  # fmt: skip
def test_what_gives_a_secret_away_is_warned_of(changes, words):
    finding = last_finding(prizes(*changes))
    assert (finding.trial, finding.passed, finding.warns) == ("secrets", True, bool(words))
    assert not words or words in finding.remark


def test_the_movers_view_for_every_seat_is_warned_of():
    finding = last_finding(
        prizes("def look_for", "def unused", "self.hand(player)", "self.hand(self.player)")
    )
    assert finding.warns and "self.player" in finding.remark


def test_check_says_that_a_game_without_a_view_hides_nothing():
    assert (
        "sees the whole position"
        in last_finding(game_file("sealed.py", "def view", "def observation")).remark
    )


def test_a_secret_that_is_drawn_as_the_file_loads_fails():
    game = game_file("sealed.py", VIEW, "self.LUCK\n\n    LUCK = __import__('random').random()")
    with pytest.raises(OutflankError, match="a different game each time"):
        check_in_a_new_process(open_rules(game))


@pytest.mark.slow
def test_check_shows_the_warning_and_passes():
    said = outflank("check", "--rules", game_file("sealed.py", VIEW, "repr(self)")).stdout
    assert "nothing is hidden" in said and said.endswith("is ready to play, but see the warning.\n")


def rewritten(line, rules, notes=None):
    stream = io.BytesIO()
    jsonl.write([jsonl.parse(line, notes or Notes(), rules)], stream, Notes())
    return json.loads(stream.getvalue())


def test_a_record_has_players_and_scores_by_seat():
    rules, notes = open_rules(game_file("race.py")), Notes()
    moves, states = random_line(rules.start, 100, Random(1))
    line = rewritten({"players": list("abcd"), "moves": moves, "scores": [0, 0, 0, 0]}, rules, notes)
    assert (line["players"], tuple(line["scores"])) == (list("abcd"), states[-1].seat_scores())
    assert "scores differ" in notes.lines()[0] and not {"black", "winner", "margin", "tags"} & set(line)
    given_up = {**line, "moves": moves[:3], "scores": None, "places": [1, 1, 1, 4], "termination": "crash"}
    for kept in (line, given_up):  # also unchecked, without the game's file
        assert rewritten(kept, rules) == kept == rewritten(kept, None)
    for change, words in (
        ({"players": ["a"]}, "1 players, and the game has 4"),
        ({"places": None}, "nobody last"),
    ):
        with pytest.raises(BadGameError, match=words):
            rewritten(given_up | change, rules)


def test_in_a_game_with_colours_those_keys_are_tags():
    line = rewritten({"moves": [1], "players": "two of us"}, open_rules(game_file("nim.py")))
    assert line["tags"] == {"players": "two of us"}
