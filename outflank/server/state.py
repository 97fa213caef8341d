"""What the referee knows about each agent and each game."""

from dataclasses import dataclass, field
from typing import NamedTuple

from outflank.games.clock import TimeControl
from outflank.games.reversi import Position
from outflank.games.terms import Color
from outflank.protocol.messages import EndedGame, NewGame, Thinking, TurnRow
from outflank.store.rows import PlayedGame


@dataclass(frozen=True)
class Allowances:
    """In seconds."""

    margin: float
    """Beyond the time allowed, for the message to travel."""
    hang: float
    """For a move in an untimed game."""
    start: float
    """For getting ready for a game."""
    pace: float = 0.0
    """A pause before each move, for people watching."""


class ScheduledGame(NamedTuple):
    """A game that is to be played. `position` is where the opening leaves it, with a legal move."""

    number: int
    start: Position
    opening: bytes
    position: Position
    black_seed: int
    white_seed: int


@dataclass(slots=True, eq=False)
class Seat:
    """One agent process. In timed play it has one game at a time, so one stopwatch serves."""

    name: str
    time_control: TimeControl
    sides: dict[int, "Side"] = field(default_factory=dict)
    starts_owed: int = 0
    moves_owed: int = 0
    confirms_ends: bool = False
    """Whether it says when it has dealt with the end of a game, as a local agent with an `end_game` does."""
    ends_owed: set[int] = field(default_factory=set)
    in_end_hook_since: float | None = None
    end_hook_error: str = ""
    """The first thing that its `end_game` raised."""
    since: float | None = None
    """When it began work on what it owes: the later of the request and its last answer."""
    answers: int = 0
    starts: list[NewGame] = field(default_factory=list)
    turns: list[TurnRow] = field(default_factory=list)
    ends: list[EndedGame] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Side:
    seat: Seat
    color: Color
    discs: int
    clock: float | None
    ready: bool = False
    turn: TurnRow | None = None
    """The request that it has yet to answer."""
    moves: int = 0
    seconds: float = 0.0
    thinking: Thinking | None = None
    game: "LiveGame" = field(init=False)
    opponent: "Side" = field(init=False)

    @property
    def time_allowed(self) -> float | None:
        return self.seat.time_control.move_time if self.clock is None else self.clock


@dataclass(slots=True, eq=False)
class LiveGame:
    id: int
    """New for each attempt, so that a reply to a void game cannot reach its replay."""
    scheduled: ScheduledGame
    black: Side
    white: Side
    mover: Side
    moves: bytes
    legal: int
    flipped: int = 0
    times: list[float] = field(default_factory=list)
    thinking: list[tuple[int, Thinking]] = field(default_factory=list)

    @property
    def position(self) -> Position:
        return Position(self.black.discs, self.white.discs, self.mover.color)


class Outcome(NamedTuple):
    game: LiveGame
    played: PlayedGame
    culprit: Seat | None
    """Who forfeited."""
