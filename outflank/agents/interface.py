"""What an agent is given and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Self, TypeAlias

from outflank.games.reversi import SQUARES, START, Game, Position, Square
from outflank.games.terms import Color, Termination


@dataclass(slots=True)
class Turn:
    """A request for a move. There is always at least one legal move. Times are in seconds."""

    position: Position
    legal_moves: list[Square]
    rng: Random
    """Seeded from the event's seed, the game and the side."""
    start: Position = START
    _moves: bytes = field(default=b"", repr=False)
    time_allowed: float | None = None
    """The most that this move may take; None in an untimed game."""
    clock: float | None = None
    """What is left for the rest of the game; None unless the time control is base plus increment."""
    opponent_clock: float | None = None
    increment: float = 0.0

    @classmethod
    def of(cls, game: Game, seed: int = 0) -> Self:
        """An untimed turn in `game`, for trying an agent without a server."""
        return cls(game.position, game.position.legal_moves, Random(seed), game.start, bytes(game.moves))

    @property
    def moves(self) -> list[Square]:
        """The moves since `start`, opening included, without passes."""
        return [SQUARES[move] for move in self._moves]

    @property
    def color(self) -> Color:
        return self.position.to_move


@dataclass(frozen=True, slots=True)
class Choice:
    """A move with the thinking behind it. `score` is the mover's: 0 is even and higher is better."""

    move: int | str
    score: float | None = None
    depth: int | None = None
    nodes: int | None = None
    line: Sequence[int | str] = ()


Answer: TypeAlias = int | str | Choice


@dataclass(frozen=True, slots=True)
class GameStart:
    color: Color
    opponent: str


@dataclass(frozen=True, slots=True)
class GameEnd:
    color: Color
    winner: Color | None
    margin: int | None
    """This agent's lead in discs; None unless the game was played out."""
    termination: Termination
    moves: list[Square]


class Agent:
    """Subclass this and write `choose`. The keyword arguments of `__init__` are the agent's options.

    Each game gets an instance of its own, made off the clock.
    """

    def choose(self, turn: Turn) -> Answer:
        raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, turn)")

    def start_game(self, game: GameStart) -> None:
        """Called before the first turn, off the clock."""

    def end_game(self, game: GameEnd) -> None:
        """Called after the last move, off the clock. It may take as long as the start timeout."""


class Resignation(Exception):  # noqa: N818
    """Gives a game up: raise it from `choose`, or put it in the list that `choose_many` returns.

    It is a loss, but no forfeit.
    """
