"""An event's entrants, pairings and incidents, as the database holds them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, NamedTuple, TypeAlias

from outflank.results.game import Places, lead_of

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
        """The entrant in each seat of one of its games."""
        return self.players[::-1] if first_agents_seat(game) else self.players


def first_agents_seat(game: int) -> int:
    """A pairing's first agent has the first seat in odd games. Games 2n - 1 and 2n are a pair with one opening."""
    return 1 - game % 2


def first_agents_half_points(game: int, places: Places) -> int:
    """2 for a win, 1 for a draw and 0 for a loss."""
    return 1 + lead_of(places, first_agents_seat(game) % len(places))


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
