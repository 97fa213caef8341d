"""What `check` teaches about the usual mistakes."""

from pathlib import Path

import pytest

from outflank import Game
from outflank.cli.game_tools.reversi import ReversiTools
from outflank.games.registry import default_rules
from tests.support import bot, outflank, outflank_json


def starter_with(old, new):
    assert old in ReversiTools.starter
    Path("bot.py").write_text(ReversiTools.starter.replace(old, new))
    return "bot.py"


def said_by_check(file, code, *flags):
    return " ".join(outflank("check", file, *flags, code=code).stdout.split())


@pytest.mark.slow
def test_the_starter_gets_no_advice():
    checks = outflank_json("check", starter_with("", ""))["checks"]
    assert {(check["passed"], check["details"]) for check in checks} == {(True, "")}


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new", "code", "advice"), [
    ("return -search(position.pass_turn(), depth)", "pass", 1, "it loses the game. A search meets positions"),
    ("return -search(position.pass_turn(), depth)", "return 0", 0, "The search `search` never passes"),
    ("    side, other =", "    position.black = 0\n    side, other =", 1, "A position never changes"),
    ("    side, other =", "    position.undo()\n    side, other =", 1, "A position never changes"),
    ("    if depth == 0:", "    if depth < 0:\n        position.play(0)\n    if depth == 0:", 0, "has no effect"),
    ("lambda move: -search", "lambda move: search", 0, "WARN sides"),
    ("lambda move: -search", "lambda move: (1 if turn.color == 'white' else -1) * search", 0, "0 of 10 as White"),
    ("return max(turn", "return turn.time_allowed / 2 and max(turn", 1, "None in an untimed game"),
    ("return max(turn", "return (turn.position.moves_for(turn.color.opponent) or [0])[0]\n    max(turn", 1,
     "legal for the opponent"),
])  # fmt: skip
def test_a_usual_mistake_is_explained(old, new, code, advice):
    assert advice in said_by_check(starter_with(old, new), code)


@pytest.mark.slow
def test_an_agent_that_ignores_the_clock_is_told_to_yield():
    assert "`yield` the best move" in said_by_check(bot("time.sleep(0.5)"), 1, "--move-time", 0.1)


@pytest.mark.slow
def test_a_failure_shows_what_was_printed_just_before_it():
    bot("print('ply', len(turn.moves), '\\x1b[2J')\nif len(turn.moves) > 56: print('doomed'); return 'd4'")
    lines = outflank("check", "bot.py", code=1).stdout.splitlines()
    last = next(at for at, line in enumerate(lines) if "It had" in line) - 1
    assert lines[last].strip() == "doomed" and lines[last - 1].endswith("\\x1b[2J")


@pytest.mark.slow
def test_an_agent_that_passes_has_its_output_shown_once():
    assert said_by_check(bot("print('hello')"), 0).count("It printed") == 1


def test_each_plain_choice_is_plain():
    colors = []
    for opening, corner in default_rules().plain_choices().items():
        position = Game(moves=opening).position
        (other,) = set(position.legal_moves) - {corner}
        better, worse = Game(position.play(corner)), Game(position.play(other))
        colors.append(color := position.to_move)
        assert corner in (0, 7, 56, 63) and better.position.count(color) > worse.position.count(color)
        for game in (better, worse):
            if not game.is_over:
                game.play(*game.position.legal_moves)
        assert (better.winner, worse.winner) == (color, color.opponent)
    assert sorted(colors) == ["black"] * 10 + ["white"] * 10
