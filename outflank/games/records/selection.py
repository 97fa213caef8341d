"""Picking games by player and by result."""

from collections.abc import Sequence
from dataclasses import dataclass

from outflank.games.records.record import Record
from outflank.games.terms import Color, Termination
from outflank.support.errors import OutflankError, unknown

RESULTS = ("win", "loss", "draw", "black", "white", "forfeit")


@dataclass(frozen=True)
class Selection:
    """Admits the games of `agent` with `result`, which is one of `RESULTS`. None admits any."""

    agent: str | None = None
    result: str | None = None

    def admits(self, record: Record) -> bool:
        names: dict[Color | None, str] = {Color.BLACK: record.black, Color.WHITE: record.white}
        if self.agent is not None and self.agent not in names.values():
            return False
        match self.result:
            case "win":
                return record.winner is not None and names[record.winner] == self.agent
            case "loss":
                return record.winner is not None and names[record.winner.opponent] == self.agent
            case "draw":
                return record.winner is None and record.termination is Termination.NORMAL
            case "forfeit":
                return record.termination.is_forfeit
        return self.result in (None, record.winner)

    def check(self, records: Sequence[Record]) -> None:
        names = {name for record in records for name in (record.black, record.white) if name}
        if self.agent is not None and self.agent not in names:
            raise unknown("agent", self.agent, sorted(names))
        if not any(map(self.admits, records)):
            raise OutflankError(f"none of the games has the result {self.result!r}")
