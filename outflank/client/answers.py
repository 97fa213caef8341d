"""What an agent returned, as a reply for the wire."""

import math
import reprlib
from contextlib import suppress
from itertools import islice
from operator import index
from typing import Any

from outflank.agents.interface import Agent, Choice, Resignation, Turn
from outflank.games.reversi import SQUARES, Square
from outflank.protocol.messages import Thinking
from outflank.support.errors import OutflankError
from outflank.support.failures import describe


class NotAMoveError(Exception):
    def __init__(self, answer: object) -> None:
        self.reply = reprlib.repr(answer)
        hint = " (is a `return` missing?)" if answer is None else "; return one of turn.legal_moves"
        super().__init__(f"returned {self.reply}, which is not a square{hint}")


def read_answer(answer: Any) -> tuple[int, Thinking | None]:
    if type(answer) is Square:
        return int(answer), None
    if answer is Resignation or isinstance(answer, Resignation):
        raise Resignation
    move = answer.move if isinstance(answer, Choice) else answer
    try:
        square = int(Square(move))
    except (TypeError, ValueError):
        raise NotAMoveError(move) from None
    return square, _thinking(answer) if isinstance(answer, Choice) else None


def choice_of(agent: Agent, turn: Turn) -> Choice:
    """For an agent that is asked outside any event: a legal move, a resignation, or an error that names the fault."""
    choose_many = getattr(agent, "choose_many", None)
    try:
        square, thinking = read_answer(choose_many([turn])[0] if choose_many else agent.choose(turn))
    except NotAMoveError as error:
        raise OutflankError(f"the agent {error}") from None
    except Resignation:
        raise
    except (Exception, SystemExit) as error:
        raise OutflankError(f"the agent failed: {describe(error)}") from None
    if square not in turn.position.legal_moves:
        raise OutflankError(f"the agent played {SQUARES[square]}, which is not a legal move")
    thinking = thinking or Thinking()
    line = [SQUARES[move] for move in thinking.line]
    return Choice(SQUARES[square], thinking.score, thinking.depth, thinking.nodes, line)


def _thinking(choice: Choice) -> Thinking:
    """Remarks that make no sense are left out. They are no reason to lose a game."""
    thinking = Thinking(depth=_count(choice.depth), nodes=_count(choice.nodes))
    with suppress(TypeError, ValueError, OverflowError):
        if choice.score is not None and math.fabs(choice.score) <= 1e300:
            thinking.score = float(choice.score)
    with suppress(TypeError, ValueError):
        thinking.line = [int(Square(move)) for move in islice(choice.line, 64)]
    return thinking


def _count(value: Any) -> int | None:
    try:
        return int(index(value)) if 0 <= value < 2**63 else None
    except (TypeError, ValueError):
        return None
