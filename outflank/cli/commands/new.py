"""The file plays as it is. Edit its function `choose`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from outflank.cli.options import RulesOption
from outflank.games.registry import open_rules
from outflank.games.spec import DEFAULT_RULES, GO, TWENTY48
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.files import write_text
from outflank.support.text import plain

_TEMPLATE = '''\
"""A Reversi agent for Outflank."""

CORNERS = {"a1", "h1", "a8", "h8"}


def choose(turn):
    """Return one of turn.legal_moves. There is always at least one.

    turn.position.play(move)   the position after a move; it has legal_moves, count(color) and at(square)
    turn.color                 "black" or "white"
    turn.rng                   a seeded random.Random; use it, and your games can be repeated
    turn.time_allowed          seconds for this move, or None in an untimed game

    What you print goes to a log.
    """

    def value(move):
        replies = turn.position.play(move).legal_moves
        return 100 * (str(move) in CORNERS) - len(replies) + turn.rng.random()

    return max(turn.legal_moves, key=value)
'''


_TEMPLATE_FOR_2048 = '''\
"""A 2048 agent for Outflank."""


def choose(turn):
    """Return one of turn.legal_moves, or its name: "up", "left", "right" or "down".

    turn.position.tiles        16 values, row by row from the top left; 0 is an empty cell
    turn.position.score        the points so far
    turn.position.play(move)   the position after a slide, before its new tile appears
    turn.rng                   a seeded random.Random; use it, and your games can be repeated

    What you print goes to a log.
    """

    def value(move):
        tiles = turn.position.play(move).tiles
        return sum(tile * 0.5 ** (cell % 4 + cell // 4) for cell, tile in enumerate(tiles)) + 4 * tiles.count(0)

    return max(turn.legal_moves, key=value)
'''


_TEMPLATE_FOR_GO = '''\
"""A Go agent for Outflank."""


def choose(turn):
    """Return one of turn.legal_moves, or its name, such as "D4" or "pass".

    turn.position.board              X, O or a dot for each point, row by row from the top left
    turn.position.play(move)         the position after a move; it has legal_moves and captures
    turn.position.sensible_moves()   the legal moves that fill none of your own eyes, or else the pass
    turn.rng                         a seeded random.Random; use it, and your games can be repeated

    What you print goes to a log.
    """
    position = turn.position

    def value(move):
        return position.play(move).captures[position.player] + turn.rng.random()

    return max(position.sensible_moves(), key=value)
'''


_TEMPLATE_FOR_ANY_GAME = '''\
"""An agent for Outflank. It looks one move ahead, which works in any game."""


def choose(turn):
    """Return one of turn.legal_moves. There is always at least one.

    turn.position              the game's state, with player, legal_moves, play(move) and, at the end, score
    turn.rng                   a seeded random.Random; use it, and your games can be repeated
    turn.time_allowed          seconds for this move, or None in an untimed game

    What you print goes to a log.
    """
    sign = 1 if turn.position.player == 0 else -1  # a score is the first player's

    def value(move):
        after = turn.position.play(move)
        has_score = not after.legal_moves or after.player_count == 1
        return sign * after.score if has_score else 0, turn.rng.random()

    return max(turn.legal_moves, key=value)
'''


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="Such as mybot.py.")], rules: RulesOption = None
) -> None:
    game = open_rules(rules)
    path = file if file.suffix == ".py" else Path(f"{file}.py")
    if path.exists():
        raise OutflankError(f"{path} already exists; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    quoted = system.quoted(str(path))
    if game.spec.name == DEFAULT_RULES:
        template, flag, event = _TEMPLATE, "", f"match {quoted} greedy"
    elif game.spec.name == TWENTY48:
        template, flag, event = _TEMPLATE_FOR_2048, " --rules 2048", f"ladder {quoted} greedy"
    else:
        template = _TEMPLATE_FOR_GO if game.spec.name == GO else _TEMPLATE_FOR_ANY_GAME
        flag = f" --rules {system.quoted(str(rules))}"
        event = f"{'match' if game.player_count == 2 else 'ladder'} {quoted} random"
    write_text(path, template)
    advice = f"Wrote {path}. Try it:\n  outflank check {quoted}{flag}\n  outflank {event}{flag}"
    print(plain(advice, multiline=True))
