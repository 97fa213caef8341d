"""What goes into the database and comes out of it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple, TypeAlias

from outflank.games.reversi import Position
from outflank.games.terms import Color, Termination
from outflank.protocol.messages import Thinking

Opening: TypeAlias = tuple[str | None, str]
"""A set-up position or None, and a transcript."""
EntrantStatus: TypeAlias = Literal["active", "withdrawn", "left_out"]


@dataclass(slots=True)
class Entrant:
    number: int
    name: str
    spec: dict[str, Any]
    file_hash: str | None = None
    status: EntrantStatus = "active"
    note: str = ""
    idle_cpu: float = 0.0
    idle_time: float = 0.0


class Pairing(NamedTuple):
    round: int
    first: int
    second: int | None
    first_game: int
    games: int
    first_opening: int


@dataclass(frozen=True, slots=True)
class Evidence:
    """Why a game was given up or taken away."""

    reason: str
    position: str = ""
    reply: str = ""
    legal_moves: str = ""
    traceback: str = ""


@dataclass(slots=True)
class PlayedGame:
    start: Position
    moves: bytes
    termination: Termination
    winner: Color | None
    margin: int | None
    black_moves: int = 0
    white_moves: int = 0
    black_seconds: float = 0.0
    white_seconds: float = 0.0
    times: list[float] = field(default_factory=list)
    thinking: list[tuple[int, Thinking]] = field(default_factory=list)
    evidence: Evidence | None = None
    ended: float | None = field(default=None, compare=False)
    """Unix time; set once it has been stored."""

    @property
    def opening(self) -> int:
        """How many of the moves were given, and not chosen by the agents."""
        return len(self.moves) - self.black_moves - self.white_moves


class StoredGame(NamedTuple):
    number: int
    black: int
    white: int
    played: PlayedGame


class Outline(NamedTuple):
    """Enough of a game to show it. `result` is 1 if Black won."""

    number: int
    black: int
    white: int
    result: int
    margin: int | None
    termination: str
    start: str | None
    moves: str


class Totals(NamedTuple):
    """The games between two agents with these colours."""

    black: int
    white: int
    games: int
    black_wins: int
    white_wins: int
    played_out: int
    margin: int
    black_moves: int
    white_moves: int
    black_seconds: float
    white_seconds: float

    @property
    def draws(self) -> int:
        return self.games - self.black_wins - self.white_wins


class Forfeit(NamedTuple):
    game: int
    loser: int
    termination: Termination
    reason: str


class IncidentKind(StrEnum):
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


def head_to_head(totals: list[Totals]) -> dict[tuple[int, int], tuple[int, int, int]]:
    """Wins, draws and losses for each agent and opponent that have met."""
    met: dict[tuple[int, int], tuple[int, int, int]] = {}
    for pairing in totals:
        wins, draws, losses = met.get((pairing.black, pairing.white), (0, 0, 0))
        record = (wins + pairing.black_wins, draws + pairing.draws, losses + pairing.white_wins)
        met[pairing.black, pairing.white], met[pairing.white, pairing.black] = record, record[::-1]
    return met
