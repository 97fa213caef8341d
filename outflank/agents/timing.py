"""How long a searching agent thinks."""

from outflank.agents.interface import AnyTurn
from outflank.games.clock import checked_seconds
from outflank.support.errors import OutflankError

# Kept back from every limit, for stopping the search and sending the reply.
_RESERVE_SECONDS = 0.01


def checked_time(time: float | None) -> float | None:
    try:
        return None if time is None else checked_seconds(time, "time")
    except ValueError as error:
        raise OutflankError(str(error)) from None


def hard_limit(turn: AnyTurn) -> float | None:
    """The longest that a move can take without risking the game."""
    if turn.time_allowed is None:
        return None
    share = 0.9 if turn.clock is None else 0.5
    return max(0.0, min(share * turn.time_allowed, turn.time_allowed - _RESERVE_SECONDS))


def fair_share(turn: AnyTurn, moves_left: int) -> float | None:
    """This move's part of the time that is left, if the agent expects to make `moves_left` moves, this one included."""
    limit = hard_limit(turn)
    if limit is None or turn.clock is None:
        return limit
    return min(limit, turn.clock / (moves_left + 1) + 0.9 * turn.increment)
