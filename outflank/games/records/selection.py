"""Picking games by player and by result."""

from collections.abc import Sequence
from dataclasses import dataclass

from outflank.games.records.record import Record
from outflank.games.terms import COLORS, Color, Termination, outcome_of, winning_seat
from outflank.support.errors import OutflankError, unknown

RESULTS = ("win", "loss", "draw", "black", "white", "forfeit")


@dataclass(frozen=True)
class Selection:
    """Admits the games of `agent` with `result`, which is one of `RESULTS`. None admits any."""

    agent: str | None = None
    result: str | None = None

    def admits(self, record: Record) -> bool:
        if self.agent is not None and self.agent not in record.names:
            return False
        if self.result in (None, "forfeit"):
            return self.result is None or record.termination.is_forfeit
        if (places := record.seat_places()) is None:
            return False
        if self.result in ("win", "loss"):
            own = (seat for seat, name in enumerate(record.names) if name == self.agent)
            return any(outcome_of(places, seat) == (1 if self.result == "win" else -1) for seat in own)
        if self.result == "draw":
            return winning_seat(places) is None and record.termination is Termination.NORMAL
        return record.rules.traits.has_colors and winning_seat(places) == COLORS.index(
            Color(str(self.result))
        )

    def check(self, records: Sequence[Record]) -> None:
        names = {name for record in records for name in record.names if name}
        if self.agent is not None and self.agent not in names:
            raise unknown("agent", self.agent, sorted(names))
        if not any(map(self.admits, records)):
            raise OutflankError(f"none of the games has the result {self.result!r}")
