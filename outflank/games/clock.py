"""Time controls."""

import math
from dataclasses import dataclass
from typing import Self

LONGEST_SECONDS = 1e7


def checked_seconds(seconds: float, what: str, *, zero_allowed: bool = False) -> float:
    if math.isnan(seconds) or not 0 <= seconds <= LONGEST_SECONDS or not (seconds or zero_allowed):
        lowest = "from 0" if zero_allowed else "above 0 and up"
        raise ValueError(f"{what} must be {lowest} to {LONGEST_SECONDS:,.0f} seconds, not {seconds:g}")
    return float(seconds)


@dataclass(frozen=True, slots=True)
class TimeControl:
    """Seconds for each move, or a base for the game plus an increment a move. With neither it is untimed."""

    move_time: float | None = None
    base: float | None = None
    increment: float = 0.0

    @classmethod
    def of(cls, move_time: float | None = None, clock: str | None = None) -> Self:
        """From the two settings that people give; `clock` is `BASE+INCREMENT` or `BASE`."""
        if move_time is not None and clock is not None:
            raise ValueError("give a move time or a clock, not both")
        if move_time is not None:
            return cls(move_time=checked_seconds(move_time, "the move time"))
        if clock is None:
            return cls()
        base_text, plus, increment_text = clock.partition("+")
        try:
            base, increment = float(base_text), float(increment_text) if plus else 0.0
        except ValueError:
            raise ValueError(f"a clock is BASE+INCREMENT in seconds, such as 10+0.1, not {clock!r}") from None
        return cls(
            base=checked_seconds(base, "the clock's base"),
            increment=checked_seconds(increment, "the clock's increment", zero_allowed=True),
        )

    @property
    def is_timed(self) -> bool:
        return self.move_time is not None or self.base is not None

    def __str__(self) -> str:
        if self.move_time is not None:
            return f"{self.move_time:g} s a move"
        return "untimed" if self.base is None else f"clock {self.base:g}+{self.increment:g} s"
