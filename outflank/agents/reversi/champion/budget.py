"""How the champion shares out its time."""

import math

from outflank.agents.interface import Turn
from outflank.agents.timing import hard_limit

# An iteration costs about as much as all before it, so the last one starts early and may run over.
_LAST_START = 0.6
_OVERRUN = 2.5
# This much of the first clock is never planned with, so that a busy machine's delays cannot use up the rest.
_RESERVE_SHARE, _LARGEST_RESERVE = 0.2, 1.0


def _moves_to_think_about(empties: int, seconds_a_move: float) -> float:
    """Once the game is solved the rest is free, and three times the time solves it about one move earlier."""
    solved_at = 21 + math.log(max(seconds_a_move, 1e-4) / 0.1, 2.6)
    return max(empties - solved_at, 0) / 2 + 1.5


class Budget:
    """The thinking time of one game. Ask for an `allowance` before each search, and `spend` what the move took.

    `average` is a mean over the game's moves, so time that the endgame will not need is spent early.
    """

    def __init__(self, average: float | None) -> None:
        self._average, self._saved = average, 0.0
        self._reserve: float | None = None

    def spend(self, seconds: float) -> None:
        self._saved += (self._average or 0) - seconds

    def allowance(self, turn: Turn, *, follows_clock: bool) -> tuple[float, float]:
        """When to begin the last iteration at the latest, and when to stop."""
        empties, limit = turn.position.empties, hard_limit(turn)
        limit = math.inf if limit is None else limit
        if turn.clock is not None:
            self._reserve = self._reserve or min(_RESERVE_SHARE * turn.clock, _LARGEST_RESERVE)
            limit = min(limit, max(turn.clock - self._reserve, 0) / 2 + turn.increment / 4)
        if self._average is not None:
            left = max(self._saved + self._average * (empties // 2), self._average / 4)
            share = left / _moves_to_think_about(empties, self._average)
        elif follows_clock and turn.clock is not None:
            moves = _moves_to_think_about(empties, turn.clock / 20 + turn.increment)
            share = max(turn.clock - (self._reserve or 0), 0) / (moves + 1) + 0.9 * turn.increment
        else:
            return limit, limit
        return min(_LAST_START * share, limit), min(_OVERRUN * share, limit)
