"""A judge's verdict on a game's moves."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from outflank.games.reversi import SQUARES, Game, Position, Square
from outflank.games.terms import COLORS, Color

THRESHOLD = 4
"""A move that loses more discs than this is pointed out."""


def certainty(is_exact: bool) -> str:
    return "exact" if is_exact else "estimated"


class Scored(NamedTuple):
    """A move, and the score that a judge expects it to lead to."""

    move: Square
    score: float
    """The mover's final margin, in discs."""
    is_exact: bool

    def __str__(self) -> str:
        decimals = 0 if self.is_exact else 1
        return f"{self.move} {self.score:+z.{decimals}f}"

    def to_dict(self) -> dict[str, Any]:
        return {"move": str(self.move), "score": self.score, "exact": self.is_exact}


class Judge(Protocol):
    """What scores moves for an analysis, such as the champion's search."""

    def score_all(self, position: Position) -> list[Scored]:
        """Best first."""

    def compare(self, position: Position, played: Square) -> tuple[Scored, Scored]:
        """The best move, and the one that was played."""


@dataclass(frozen=True)
class Review:
    """One move of a game beside the best one there. `loss` is the discs that it gave away."""

    number: int
    """Counting the game's moves from 1, without passes."""
    position: Position
    best: Scored
    played: Scored

    @property
    def color(self) -> Color:
        return self.position.to_move

    @property
    def loss(self) -> float:
        return round(self.best.score - self.played.score, 1)

    @property
    def is_exact(self) -> bool:
        return self.best.is_exact and self.played.is_exact

    def __str__(self) -> str:
        loss = f"{self.loss:g}" if self.is_exact else f"about {self.loss:g}"
        return f"{self.played.move} loses {loss}; {self.best.move} is better"

    def to_dict(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "color": self.color,
            "move": str(self.played.move),
            "score": self.played.score,
            "best": str(self.best.move),
            "best_score": self.best.score,
            "loss": self.loss,
            "exact": self.is_exact,
        }


def review(
    start: Position, moves: bytes, judge: Judge, opening: int = 0, colors: Collection[Color] = COLORS
) -> Iterator[Review]:
    """The first `opening` moves were given to the players, so they are not judged."""
    game = Game(start, moves[:opening])
    for number, move in enumerate(moves[opening:], opening + 1):
        if game.position.to_move in colors:
            yield Review(number, game.position, *judge.compare(game.position, SQUARES[move]))
        game.play(move)


def mean_loss(reviews: list[Review], color: Color) -> float | None:
    losses = [entry.loss for entry in reviews if entry.color is color]
    return round(sum(losses) / len(losses), 3) if losses else None
