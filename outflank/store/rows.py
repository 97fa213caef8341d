"""An event's entrants, pairings and incidents, as the database holds them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, NamedTuple, TypeAlias

from outflank.games.terms import Places, outcome_of

Opening: TypeAlias = tuple[str | None, str]
"""A set-up position or None, and a transcript."""
Lineup: TypeAlias = tuple[int, ...]
"""The entrants at one table."""
EntrantStatus: TypeAlias = Literal["active", "withdrawn", "left_out"]

# With many seats, it makes one group's order quite unlike the last.
_LARGE_PRIME = 2**61 - 1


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

    Its games come in groups, in which each of the `players` has each seat once. With two seats a group is a pair.
    An entrant may be among them more than once. A bye has one player and no games.
    """

    round: int
    players: Lineup
    first_game: int
    games: int
    first_opening: int

    @property
    def first(self) -> int:
        return self.players[0]

    @property
    def second(self) -> int | None:
        return self.players[1] if len(self.players) > 1 else None

    def order(self, game: int) -> list[int]:
        """For each seat of one of its games, the index of its entrant in `players`."""
        group, turned = divmod(game - 1, len(self.players))
        circle = _circle(group, len(self.players))
        return circle[turned:] + circle[:turned]

    def seating(self, game: int) -> Lineup:
        """The entrant in each seat of one of its games."""
        return tuple([self.players[at] for at in self.order(game)])


def _circle(group: int, seats: int) -> list[int]:
    """The order round the table. The groups go through all the orders, so nobody keeps a neighbour or a partner."""
    circle, others, rank = [0], list(range(1, seats)), group * _LARGE_PRIME
    while others:
        rank, at = divmod(rank, len(others))
        circle.append(others.pop(at))
    return circle


def first_agents_seat(game: int) -> int:
    """In a game for two, a pairing's first agent has the first seat in odd games."""
    return 1 - game % 2


def first_agents_half_points(game: int, places: Places) -> int:
    """2 for a win, 1 for a draw and 0 for a loss."""
    return 1 + outcome_of(places, first_agents_seat(game) % len(places))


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
