"""Reading a large event again and again without holding up its runner."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from outflank.store.database import Database

_PAGE = 20_000
_FIGURES = "event, number, players, places, scores, chosen_moves, seconds, termination, shape, figures, ended"


class MirroredDatabase(Database):
    """A connection whose `games` are a private copy of one event's, which `catch_up` extends.

    A reader keeps writers out of the file, and the sums over a million games take seconds. SQLite finds a temporary
    table before the file's own, so the same queries run on the copy and take no lock. The copy has no moves unless
    `with_moves` is set.
    """

    def __init__(self, path: Path, event: int, *, with_moves: bool) -> None:
        super().__init__(path)
        self._event, self._copied_to, self._layout = event, 0, None
        self._columns = f"{_FIGURES}, start, moves" if with_moves else _FIGURES
        self.query(f"CREATE TEMP TABLE games ({self._columns}, PRIMARY KEY (event, number)) WITHOUT ROWID")

    def catch_up(self) -> None:
        while True:
            with super().transaction(writing=False):
                # Deleting an event renumbers the rows, and changes this version.
                if (layout := self.query("PRAGMA main.schema_version")[0][0]) != self._layout:
                    self._layout, self._copied_to = layout, 0
                last = self.query("SELECT COALESCE(MAX(rowid), 0) FROM main.games")[0][0]
                end = min(last, self._copied_to + _PAGE)
                self.query(
                    f"INSERT OR IGNORE INTO temp.games SELECT {self._columns} FROM main.games "
                    "WHERE rowid > ? AND rowid <= ? AND +event = ?",
                    *(self._copied_to, end, self._event),
                )
            self._copied_to = end
            if end == last:
                return

    @contextmanager
    def transaction(self, *, writing: bool = True) -> Iterator[None]:
        """The copy stands still by itself, and the agents and pairings that its games refer to are never removed."""
        assert not writing
        yield
