"""The one thread that writes a running event, so that a slow disk never holds up a clock."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from outflank.store.event import StoredEvent
from outflank.store.rows import StoredGame, Totals

# Games that end within this time share one commit, and so one wait for the disk.
_COMMIT_SECONDS = 0.05
_MOST_WAITING = 10_000


class Writer:
    def __init__(self, event: StoredEvent) -> None:
        self.totals: list[Totals] = []
        """Read back from the stored games every so often, while `wants_totals` is set."""
        self.wants_totals = False
        self._event = event
        self._games: list[StoredGame] = []
        self._changes: list[Callable[[StoredEvent], None]] = []
        self._queue_lock, self._database_lock = threading.Lock(), threading.Lock()
        self._closing = threading.Event()
        self._failure: Exception | None = None
        self._totals_stale, self._totals_due = True, 0.0
        self._thread = threading.Thread(target=self._run, name="outflank-writer", daemon=True)
        self._thread.start()

    def add(self, game: StoredGame, *together: Callable[[StoredEvent], None]) -> None:
        """`together` are changes that must be in the same commit."""
        with self._queue_lock:
            self._games.append(game)
            self._changes += together
        if len(self._games) > _MOST_WAITING:
            self.flush()

    def change(self, write: Callable[[StoredEvent], None]) -> None:
        """Applied before the games that are added after it."""
        with self._queue_lock:
            self._changes.append(write)

    def check(self) -> None:
        """Raise here whatever stopped the thread."""
        if self._failure:
            raise self._failure

    def flush(self) -> None:
        with self._database_lock:
            self._commit()

    @contextmanager
    def reading(self) -> Iterator[StoredEvent]:
        """The event with everything so far in it."""
        with self._database_lock:
            self._commit()
            yield self._event

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        with self.reading() as event:
            if self.wants_totals:
                self.totals = event.games.totals()

    def _run(self) -> None:
        try:
            while not self._closing.wait(_COMMIT_SECONDS):
                with self.reading() as event:
                    began = time.monotonic()
                    if self.wants_totals and self._totals_stale and began >= self._totals_due:
                        self.totals, self._totals_stale = event.games.totals(), False
                        self._totals_due = began + 50 * (time.monotonic() - began)
        except Exception as error:
            self._failure = error

    def _commit(self) -> None:
        self.check()
        with self._queue_lock:
            games, changes = self._games, self._changes
            self._games, self._changes = [], []
        if games or changes:
            with self._event.database.transaction():
                for write in changes:
                    write(self._event)
                self._event.games.add(games)
            self._totals_stale = True
