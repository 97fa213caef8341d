"""The file plays as it is. Edit its function `choose`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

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


def run(file: Annotated[Path, Argument(metavar="FILE", help="Such as mybot.py.")]) -> None:
    path = file if file.suffix == ".py" else Path(f"{file}.py")
    if path.exists():
        raise OutflankError(f"{path} already exists; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, _TEMPLATE)
    quoted = shlex.quote(str(path))
    print(
        plain(
            f"Wrote {path}. Try it:\n  outflank check {quoted}\n  outflank match {quoted} greedy",
            multiline=True,
        )
    )
