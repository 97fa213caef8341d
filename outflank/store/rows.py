"""What goes into the database and comes out of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from outflank.games.rules import Moves
from outflank.games.terms import Color, Termination
from outflank.protocol.messages import Thinking

Opening: TypeAlias = tuple[str | None, str]
"""A set-up position or None, and a transcript."""
EntrantStatus: TypeAlias = Literal["active", "withdrawn", "left_out"]


@dataclass(slots=True)
class Entrant:
    """One version of one agent in an event. `number` counts from 0, and `note` explains its status to people."""

    number: int
    name: str
    spec: dict[str, Any]
    file_hash: str | None = None
    status: EntrantStatus = "active"
    note: str = ""
    idle_cpu: float = 0.0
    idle_time: float = 0.0
    """The seconds for which it was watched while it was not its turn. `idle_cpu` is the CPU time it used in them."""
    successor: int | None = None
    """The number of the newer version that replaced it."""


class Pairing(NamedTuple):
    """A run of games between the same agents, numbered from `first_game`.

    Without a `second` it is a bye, which has no games, or one agent's games of a game for one player.
    """

    round: int
    first: int
    second: int | None
    first_game: int
    games: int
    first_opening: int

    @property
    def players(self) -> tuple[int, ...]:
        return (self.first,) if self.second is None else (self.first, self.second)

    def seating(self, game: int) -> tuple[int, ...]:
        """The players of one of its games, Black first."""
        return self.players if first_agents_color(game) is Color.BLACK else self.players[::-1]


def first_agents_color(game: int) -> Color:
    """A pairing's first agent is Black in the odd-numbered games. Games 2n - 1 and 2n are a pair with one opening."""
    return Color.BLACK if game % 2 else Color.WHITE


def first_agents_half_points(game: int, winner: Color | None) -> int:
    """2 for a win, 1 for a draw and 0 for a loss."""
    if winner is None:
        return 1
    return 2 if winner is first_agents_color(game) else 0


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

    def add_move(self, seconds: float, thinking: Thinking | None) -> None:
        self.longest = max(self.longest, seconds)
        if thinking and thinking.depth is not None:
            self.depths += thinking.depth
            self.depth_moves += 1
        if thinking and thinking.nodes is not None:
            self.nodes += thinking.nodes
            self.node_seconds += seconds


@dataclass(slots=True)
class PlayedGame:
    """A finished game's moves and result, and the moves, time and thinking of each side."""

    set_up: str | None
    moves: Moves
    termination: Termination
    winner: Color | None
    margin: float | None
    """Black's lead if the game was played out. In a game for one player, its score, even after a forfeit."""
    black_moves: int = 0
    white_moves: int = 0
    black_seconds: float = 0.0
    white_seconds: float = 0.0
    chance_moves: int = 0
    """How many of the moves the referee drew."""
    largest_tile: int | None = None
    times: list[float] = field(default_factory=list)
    thinking: list[tuple[int, Thinking]] = field(default_factory=list)
    evidence: Evidence | None = None
    efforts: Sequence[Effort] = field(default=(), compare=False)
    """Of each side, Black first. Only their sums for the whole event are stored."""
    ended: float | None = field(default=None, compare=False)
    """Unix time; set once it has been stored."""

    @property
    def opening(self) -> int:
        """How many of the moves were given, and not chosen by the agents."""
        return len(self.moves) - self.black_moves - self.white_moves - self.chance_moves


class StoredGame(NamedTuple):
    """A game with its number and its entrants. In a game for one player, `white` is the same as `black`."""

    number: int
    black: int
    white: int
    played: PlayedGame

    @classmethod
    def of(cls, number: int, seating: Sequence[int], played: PlayedGame) -> Self:
        return cls(number, seating[0], seating[-1], played)


class Outline(NamedTuple):
    """Enough of a game to show it. `result` is 1 if Black won."""

    number: int
    black: int
    white: int
    result: int
    margin: float | None
    termination: str
    start: str | None
    moves: str

    @property
    def is_forfeit(self) -> bool:
        return Termination(self.termination).is_forfeit


class Totals(NamedTuple):
    """The games between two agents with these colours."""

    black: int
    white: int
    games: int
    black_wins: int
    white_wins: int
    played_out: int
    margin: float
    black_moves: int
    white_moves: int
    black_seconds: float
    white_seconds: float
    given_up: int
    """Games that ended in a forfeit or a resignation."""

    @property
    def draws(self) -> int:
        return self.games - self.black_wins - self.white_wins


class Scores(NamedTuple):
    """One agent's games of a game for one player: how many, the mean score, and the sum of squares about it."""

    entrant: int
    games: int
    mean: float
    squares: float


class Forfeit(NamedTuple):
    """A game that the entrant `loser` forfeited or resigned."""

    game: int
    loser: int
    termination: Termination
    reason: str


class IncidentKind(StrEnum):
    """When an agent failed without losing a game for it."""

    IN_A_BATCH = "in_a_batch"
    BETWEEN_GAMES = "between_games"
    END_HOOK_HUNG = "end_hook_hung"
    END_HOOK_RAISED = "end_hook_raised"


class Incident(NamedTuple):
    """A failure of an agent that was not scored. `game` is the one that was called off for it."""

    entrant: int
    kind: IncidentKind
    game: int | None
    reason: str


def by_mean_score(entrants: Iterable[int], totals: list[Totals]) -> list[int]:
    """The ranking in a game for one player. Of equal means, the one with fewer games given up comes first."""
    keys = {own.black: (-round(own.margin / own.games, 9), own.given_up) for own in totals}
    return sorted(entrants, key=lambda entrant: (entrant not in keys, keys.get(entrant)))


def head_to_head(totals: list[Totals]) -> dict[tuple[int, int], tuple[int, int, int]]:
    """Wins, draws and losses for each agent and opponent that have met."""
    met: dict[tuple[int, int], tuple[int, int, int]] = {}
    for pairing in totals:
        wins, draws, losses = met.get((pairing.black, pairing.white), (0, 0, 0))
        record = (wins + pairing.black_wins, draws + pairing.draws, losses + pairing.white_wins)
        met[pairing.black, pairing.white], met[pairing.white, pairing.black] = record, record[::-1]
    return met
