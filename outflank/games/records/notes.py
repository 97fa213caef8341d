"""What can go wrong with one game in a file, and what a conversion tells of its losses."""

from collections import Counter
from collections.abc import Collection

from outflank.games.records.record import Record
from outflank.support.text import counted

GIVEN_MOVES, THINKING = "given_moves", "thinking"
"""The names of a record's `opening` and `thinking` among its details. A tag `opening` names an opening."""


class BadGameError(Exception):
    """One game cannot be read, or cannot be written in the format asked for."""


class Notes:
    """What a conversion could not carry over, and for how many games."""

    _MOST = 50

    def __init__(self) -> None:
        self._games: Counter[str] = Counter()

    def add(self, what: str) -> None:
        if what not in self._games and len(self._games) >= self._MOST:
            what = "other details were lost"
        self._games[what] += 1

    def say(self, what: str) -> None:
        """Something about no game in particular."""
        self._games[what] = 0

    def lacks(self, format_name: str, record: Record, held: Collection[str]) -> None:
        """Note each of the record's details and tags that is not among `held`."""
        fields: dict[str, object] = {"names": record.black or record.white, "id": record.id, **record.tags}
        fields |= {GIVEN_MOVES: record.opening, THINKING: record.thinking}
        if lost := [name for name, value in fields.items() if value and name not in held]:
            self.add(f"{format_name} cannot hold: {', '.join(lost)}")

    def lines(self) -> list[str]:
        return [
            f"{what} ({counted(games, 'game')})" if games else what for what, games in self._games.items()
        ]
