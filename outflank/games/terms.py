"""Terms that all games share: the two colours, and the ways that a game ends."""

from enum import StrEnum


class IllegalMoveError(ValueError):
    """A move or a pass that the rules do not allow."""


class Color(StrEnum):
    """A side: `Color.BLACK` or `Color.WHITE`, which equal "black" and "white".

    In every game the first player is Black.
    """

    BLACK = "black"
    WHITE = "white"

    @property
    def opponent(self) -> "Color":
        """The other side."""
        return Color.WHITE if self is Color.BLACK else Color.BLACK


COLORS = (Color.BLACK, Color.WHITE)
"""Indexed by player: 0 is Black."""


class Termination(StrEnum):
    """How a game ended. `UNFINISHED` is also that of a game that was called off."""

    NORMAL = "normal"
    TIME = "time"
    ILLEGAL = "illegal"
    CRASH = "crash"
    RESIGN = "resign"
    UNFINISHED = "unfinished"

    @property
    def is_forfeit(self) -> bool:
        return self in (Termination.TIME, Termination.ILLEGAL, Termination.CRASH)

    @property
    def in_words(self) -> str:
        """What the loser did."""
        forfeits = {"time": "ran out of time", "illegal": "moved illegally", "crash": "crashed"}
        return (forfeits | {"resign": "resigned"}).get(self, "lost")


def winner_by(black_margin: float) -> Color | None:
    """None stands for a draw."""
    if black_margin == 0:
        return None
    return Color.BLACK if black_margin > 0 else Color.WHITE
