"""The rounds so far, as the formats that pair by results need them."""

from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

from outflank.store.event import StoredEvent

Meeting: TypeAlias = tuple[int, int | None]
"""Two entrants, or one with a bye."""


class Played(NamedTuple):
    round: int
    first: int
    second: int | None
    lead: int
    """The first agent's wins minus its losses."""
    discs: int


@dataclass(frozen=True)
class History:
    meetings: list[Played]

    @classmethod
    def of(cls, event: StoredEvent) -> Self:
        return cls([Played(p.round, p.first, p.second, *event.games.outcome_of(p)) for p in event.pairings()])

    @property
    def rounds(self) -> int:
        return self.meetings[-1].round if self.meetings else 0

    def seen_by_each(self) -> list[Played]:
        """Every meeting twice, so that each agent comes first once."""
        turned = [
            Played(m.round, m.second, m.first, -m.lead, -m.discs)
            for m in self.meetings
            if m.second is not None
        ]
        return self.meetings + turned
