"""What an agent returned, as a reply for the wire."""

import math
import reprlib
from contextlib import suppress
from itertools import islice
from operator import index
from time import monotonic, sleep
from typing import Any

from outflank.agents.interface import (
    Agent,
    AnyTurn,
    Choice,
    Resignation,
    Unavailable,
    position_in,
    rules_of_turn,
)
from outflank.client.anytime import Asker
from outflank.games.checked_state import RulesError
from outflank.games.rules import Rules
from outflank.protocol import limits
from outflank.results.game import LINE_LENGTH, MOST_COUNTED, REASONING_LENGTH, Explanation, Thinking
from outflank.support.errors import OutflankError
from outflank.support.failures import describe
from outflank.support.text import plain, shorten

_OUTAGE_SECONDS, _SECONDS_BETWEEN_TRIES = 60.0, 1.0


class NotAMoveError(Exception):
    """The agent returned something that is no move of the game. `reply` shows what it was."""

    def __init__(self, answer: object, rules: Rules) -> None:
        self.reply = reprlib.repr(answer)
        hint = " (is a `return` missing?)" if answer is None else "; return one of turn.legal_moves"
        super().__init__(f"returned {self.reply}, which is not {rules.wire.move_noun}{hint}")


def read_answer(answer: Any, rules: Rules, position: Any) -> tuple[int, Thinking | None]:
    if answer is Resignation or isinstance(answer, Resignation):
        raise Resignation
    given = answer.move if isinstance(answer, Choice) else answer
    try:
        move = rules.wire.read_move(given, position)
    except (TypeError, ValueError):
        raise NotAMoveError(given, rules) from None
    return move, _thinking(answer, rules, position) if isinstance(answer, Choice) else None


def choice_of(agent: Agent, turn: AnyTurn) -> Choice:
    """For an agent that is asked outside any event: a legal move, a resignation, or an error that names the fault."""
    rules = rules_of_turn(turn)
    legal_moves = list(turn.legal_moves)  # the agent may change its own list
    try:
        answer = _patiently_asked(agent, turn)
        move, thinking = read_answer(answer, rules, position_in(turn))
    except NotAMoveError as error:
        raise OutflankError(f"the agent {error}") from None
    except Resignation:
        raise
    except (Exception, SystemExit) as error:
        raise OutflankError(f"the agent failed: {describe(error)}") from None
    if move not in legal_moves:
        why = rules.why_illegal(rules.state_of(position_in(turn)), move)
        raise OutflankError(f"the agent played {rules.illegal_move_name(move)}, which {why}")
    thinking = thinking or Thinking()
    return Choice(
        rules.wire.listed([move])[0],
        thinking.score,
        thinking.depth,
        thinking.nodes,
        rules.wire.listed(thinking.line),
    )


def _patiently_asked(agent: Agent, turn: AnyTurn) -> Any:
    """There is no referee to do the waiting while a service is down, and a person may be waiting too."""
    choose_many, give_up_at = getattr(agent, "choose_many", None), monotonic() + _OUTAGE_SECONDS
    while True:
        try:
            return choose_many([turn])[0] if choose_many else Asker().ask(agent, turn, monotonic())
        except Unavailable as error:
            seconds = max(_SECONDS_BETWEEN_TRIES, error.retry_after or 0)
            if monotonic() + seconds > give_up_at:
                raise OutflankError(f"it is unavailable: {error}") from None
        sleep(seconds)


def explanation_in(answer: Any) -> Explanation | None:
    if not isinstance(answer, Choice):
        return None
    text = answer.reasoning if isinstance(answer.reasoning, str) else ""
    counts = [min(_count(given) or 0, MOST_COUNTED) for given in (answer.tokens, answer.illegal_answers)]
    return Explanation(for_the_wire(text, REASONING_LENGTH), *counts) if text or any(counts) else None


def for_the_wire(text: str, limit: int = limits.TEXT_LENGTH) -> str:
    """`plain` spells out lone surrogates, which msgpack cannot carry. It is slow, and makes text longer."""
    return shorten(plain(shorten(text, limit), multiline=True), limit)


def _thinking(choice: Choice, rules: Rules, position: Any) -> Thinking:
    """Remarks that make no sense are left out. They are no reason to lose a game."""
    thinking = Thinking(depth=_count(choice.depth), nodes=_count(choice.nodes))
    with suppress(TypeError, ValueError, OverflowError):
        if choice.score is not None and math.fabs(choice.score) <= 1e300:
            thinking.score = float(choice.score)
    with suppress(TypeError, ValueError, RulesError):
        thinking.line = rules.wire.read_line(islice(choice.line, LINE_LENGTH), position)
    return thinking


def _count(value: Any) -> int | None:
    try:
        return int(index(value)) if 0 <= value < 2**63 else None
    except (TypeError, ValueError):
        return None
