"""What the champion tells a person about a position, and about the move that they made."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from outflank.games.records.record import Record
from outflank.games.twenty48.board import Direction
from outflank.games.twenty48.position import Position
from outflank.support.tables import table

THRESHOLD = 0.9
"""A move that is worth less than this share of the best is pointed out."""


@dataclass(frozen=True)
class Advice:
    """The `worth` of each legal move as a share of the best one's, the best first.

    With a `goal`, a table gave `chances`: each is the chance of building that tile, and a move that the table
    does not cover has none. Without one, they are the chances that the game lasts `horizon` more moves.
    """

    worth: Mapping[Direction, float]
    chances: Mapping[Direction, float]
    goal: int | None = None
    horizon: int = 0

    @property
    def best(self) -> Direction:
        return next(iter(self.worth))

    @property
    def aim(self) -> str:
        """What the chances are chances of."""
        return f"to build a new {self.goal}" if self.goal else f"to last {self.horizon} more moves"

    def as_table(self) -> str:
        rows = [
            [
                str(move),
                as_share(worth),
                as_percent(self.chances[move]) if move in self.chances else "not in the table",
            ]
            for move, worth in self.worth.items()
        ]
        return table(["Move", "Worth", f"Chance {self.aim}"], rows, left={0})

    def verdict_on(self, move: int) -> str:
        played = Direction(move)
        return f"{played} is worth {as_share(self.worth[played])} of {self.best}"


class Adviser(Protocol):
    """Judges a position that has a legal move. Without `all_chances` it leaves out those that need a search."""

    def advise(self, position: Position, *, all_chances: bool = True) -> Advice: ...


class Review(NamedTuple):
    """One move of a game, which `number` counts from 1, with the position before it and the advice for that."""

    number: int
    position: Position
    played: Direction
    advice: Advice

    @property
    def worth(self) -> float:
        return self.advice.worth[self.played]


def review(record: Record, adviser: Adviser) -> Iterator[Review]:
    """The slides after the game's given opening."""
    number = 0
    states = record.rules.states_along(record.set_up, record.moves)
    for ply, (position, move) in enumerate(zip(states, record.moves, strict=False)):
        assert isinstance(position, Position)
        if not position.tiles_due:
            number += 1
            if ply >= record.opening:
                yield Review(number, position, Direction(move), adviser.advise(position, all_chances=False))


def as_share(worth: float) -> str:
    """Rounded down, so that a worth under a threshold never shows as that threshold."""
    return f"{math.floor(worth * 100 + 1e-4) / 100:.2f}"


def as_percent(chance: float) -> str:
    """A risk is never rounded away."""
    return f"{min(chance, 0.9999) if chance < 1 - 1e-6 else 1:.2%}"
