"""Terms that all games share: seats and colours, places, and the ways that a game ends."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, TypeAlias

MOST_PLAYERS = 16

Places: TypeAlias = tuple[int, ...]
"""Each seat's place in a game, from 1. Seats that tie share the better place."""


class IllegalMoveError(ValueError):
    """A move or a pass that the rules do not allow."""


class Color(StrEnum):
    """A side: `Color.BLACK` or `Color.WHITE`, which equal "black" and "white".

    In every game for two, the first player is Black.
    """

    BLACK = "black"
    WHITE = "white"

    @property
    def opponent(self) -> "Color":
        """The other side."""
        return Color.WHITE if self is Color.BLACK else Color.BLACK


COLORS = (Color.BLACK, Color.WHITE)
"""Indexed by player: 0 is Black."""


class Traits(NamedTuple):
    """What the platform must know of a game even where it cannot run its code. An event stores them."""

    player_count: int = 2
    is_hidden: bool = False
    """Whether its players get views, and not positions."""
    has_own_scores: bool = False
    """Whether it has `scores`, and not the first player's `score`."""

    @property
    def has_colors(self) -> bool:
        """Whether messages, records and reports speak of Black, White and a margin. Otherwise they speak of seats."""
        return not (self.is_hidden or self.has_own_scores)

    def color_of(self, seat: int) -> Color | None:
        """What an agent is told. It is None with more than two players."""
        return COLORS[seat] if self.player_count <= len(COLORS) else None

    def seat_name(self, seat: int) -> str:
        """For people."""
        return COLORS[seat].title() if self.has_colors else f"Seat {seat}"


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


def places_by(scores: Sequence[float]) -> Places:
    best_first = sorted(scores, reverse=True)
    return tuple([best_first.index(score) + 1 for score in scores])


def winner_by(black_margin: float) -> Color | None:
    """None stands for a draw."""
    if black_margin == 0:
        return None
    return Color.BLACK if black_margin > 0 else Color.WHITE


def winning_seat(places: Places) -> int | None:
    """None for a shared first place, and for a player who had no opponent to beat."""
    return places.index(1) if len(places) > 1 and places.count(1) == 1 else None


def last_seat(places: Places) -> int:
    """In a game that was given up, the seat that gave it up."""
    return places.index(max(places))


def outcome_of(places: Places, seat: int = 0) -> int:
    """1 if the seat came first alone, 0 if it shared that place, and -1 if another came before it."""
    return -1 if places[seat] > 1 else int(winning_seat(places) == seat)
