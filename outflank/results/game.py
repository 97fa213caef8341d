"""One finished game. Its players sit in seats, which are counted from 0 in the order of the game's rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple, TypeAlias

import msgspec
from msgspec import Meta

from outflank.games.rules import Moves
from outflank.games.terms import COLORS, Color, Places, Termination, winning_seat
from outflank.games.wire import Count, Row

LINE_LENGTH = 64
"""The most moves of an expected line that are kept."""
REASONING_LENGTH = 4000
MOST_COUNTED = 10**12
"""The most tokens or illegal answers of one move, so that their sums fit the database."""

Score: TypeAlias = Annotated[float, Meta(ge=-1e300, le=1e300)]


class Thinking(Row):
    """What an agent said of its search for one move. The score is the mover's."""

    score: Score | None = None
    depth: Count | None = None
    nodes: Count | None = None
    line: Annotated[list[int], Meta(max_length=LINE_LENGTH)] = msgspec.field(default_factory=list)


class Explanation(Row):
    """What an agent wrote on its way to one move, with the tokens and the illegal answers that this took."""

    reasoning: Annotated[str, Meta(max_length=REASONING_LENGTH)] = ""
    tokens: Annotated[int, Meta(ge=0, le=MOST_COUNTED)] = 0
    illegal_answers: Annotated[int, Meta(ge=0, le=MOST_COUNTED)] = 0


class ChosenMove(NamedTuple):
    """One move that an agent made in an unfinished game, with all that the finished game will store of it."""

    move: int
    seconds: float
    thinking: Thinking | None
    explanation: Explanation | None


@dataclass(frozen=True, slots=True)
class Evidence:
    """Why a game was given up or taken away."""

    reason: str
    position: str = ""
    reply: str = ""
    legal_moves: str = ""
    traceback: str = ""
    exchanges: str = field(default="", compare=False)
    """The last lines or messages to and from the agent, with their times."""


@dataclass(slots=True)
class Effort:
    """Sums over one agent's moves, in one game or in many."""

    games: int = 1
    longest: float = 0.0
    """The seconds of its slowest move."""
    depths: float = 0.0
    depth_moves: int = 0
    """How many of its moves gave a depth."""
    nodes: float = 0.0
    node_seconds: float = 0.0
    """Of the moves that gave their nodes."""
    tokens: int = 0
    illegal_answers: int = 0

    def add_move(self, seconds: float, thinking: Thinking | None) -> None:
        self.longest = max(self.longest, seconds)
        if thinking and thinking.depth is not None:
            self.depths += thinking.depth
            self.depth_moves += 1
        if thinking and thinking.nodes is not None:
            self.nodes += thinking.nodes
            self.node_seconds += seconds


class SeatResult(NamedTuple):
    """One seat's place and score, and the moves that its agent chose with the seconds that they took."""

    place: int
    score: float | None
    """None if a game against opponents was not played out. A player who is alone keeps the score so far."""
    moves: int = 0
    seconds: float = 0.0


@dataclass(slots=True)
class PlayedGame:
    """A finished game's moves, each seat's result, and the time and thinking of each move."""

    set_up: str | None
    moves: Moves
    termination: Termination
    seats: Sequence[SeatResult]
    referee_moves: int = 0
    """How many of the moves were draws of chance, or removals of dead stones."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """The game's own, by name, such as 2048's largest tile."""
    times: list[float] = field(default_factory=list)
    thinking: list[tuple[int, Thinking]] = field(default_factory=list)
    explanations: list[tuple[int, Explanation]] = field(default_factory=list)
    """By ply, as `thinking` is."""
    evidence: Evidence | None = None
    efforts: Sequence[Effort] = field(default=(), compare=False)
    """Of each seat. Only their sums for the whole event are stored."""
    ended: float | None = field(default=None, compare=False)
    """Unix time; set once it has been stored."""

    @property
    def places(self) -> Places:
        return tuple([seat.place for seat in self.seats])

    @property
    def scores(self) -> tuple[float, ...] | None:
        return tuple([seat.score for seat in self.seats if seat.score is not None]) or None

    @property
    def opening(self) -> int:
        """How many of the moves were given, and not chosen by the agents."""
        return len(self.moves) - sum(seat.moves for seat in self.seats) - self.referee_moves

    @property
    def winner(self) -> Color | None:
        """As messages and files have it."""
        seat = winning_seat(self.places)
        return None if seat is None or len(self.seats) > len(COLORS) else COLORS[seat]

    @property
    def margin(self) -> float | None:
        """As messages and files have it: the first seat's score."""
        return self.seats[0].score


class StoredGame(NamedTuple):
    """A game with its number, and the entrant in each seat."""

    number: int
    players: tuple[int, ...]
    played: PlayedGame


class Outline(NamedTuple):
    """Enough of a game to show it. `moves` is its transcript."""

    number: int
    players: tuple[int, ...]
    places: Places
    margin: float | None
    termination: Termination
    start: str | None = None
    moves: str = ""
    scores: Sequence[float] | None = None


class Forfeit(NamedTuple):
    """A game that the entrant `loser` forfeited or resigned."""

    game: int
    loser: int
    termination: Termination
    reason: str
