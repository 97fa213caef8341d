"""A clock in GTP's terms: whole seconds of main time, then a period of whole seconds for a number of moves.

A time for each move, or an increment, becomes the period. Figures are rounded so that an engine is never promised
more time than it has, and a fraction of a second becomes one second for several moves.
"""

import math
from typing import NamedTuple

from outflank.agents.interface import AnyTurn


class GtpClock(NamedTuple):
    """Seconds of `main` time, and after them `period` seconds for every `moves` moves. Get one from `clock_of`."""

    main: int
    period: int = 0
    moves: int = 0

    @property
    def settings(self) -> str:
        """The arguments of `time_settings`."""
        return f"{self.main} {self.period} {self.moves}"

    @property
    def left(self) -> str:
        """The arguments of `time_left`, after the colour."""
        if self.main or not self.moves:
            return f"{self.main} 0"
        return f"{self.period} {self.moves}"


def _period(seconds_a_move: float) -> tuple[int, int]:
    if seconds_a_move >= 1:
        return int(seconds_a_move), 1
    return 1, math.ceil(1 / max(seconds_a_move, 0.001))


def clock_of(turn: AnyTurn, own_moves_left: int, *, takes_increments: bool = True) -> GtpClock:
    """For a timed turn."""
    allowed = turn.time_allowed or 0.0
    if turn.clock is None:
        return GtpClock(0, *_period(allowed))
    if turn.increment and takes_increments:
        # The period comes on top of the main time, whereas the clock already holds the last increment.
        period, moves = _period(min(turn.increment, allowed))
        return GtpClock(int(max(0.0, allowed - period / moves)), period, moves)
    if allowed >= 1:
        return GtpClock(int(allowed))
    return GtpClock(0, *_period(min(allowed, allowed / own_moves_left + turn.increment)))
