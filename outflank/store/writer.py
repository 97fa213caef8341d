"""The one thread that uses a running event's database, so that a slow disk never holds up a clock."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from outflank.results.game import StoredGame
from outflank.results.totals import Totals
from outflank.store.database import CannotOpenError
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError

Result = TypeVar("Result")

BLOCKED_SECONDS = 2.0
"""Another program may hold the file for this long before anyone is told."""
# Games that end within this time share one commit, and so one wait for the disk.
_COMMIT_SECONDS = 0.05
# While many end, commits would take a noticeable share of the time, and a kill loses little work.
_BUSY_COMMIT_SECONDS, _MANY_GAMES = 0.25, 10
_LOOKING_SECONDS = 0.25
_MOST_WAITING = 10_000
_TRIES_TO_OPEN = 40


class Writer:
    """Queues games and changes, and keeps each until it is committed. No method but `close` waits for the disk."""

    def __init__(
        self, event: StoredEvent, read_more: Callable[[StoredEvent, list[Totals]], None] | None = None
    ) -> None:
        """`read_more` is called in its thread, with each new reading of the totals before that is kept."""
        self._read_more = read_more
        self.on_outside_change: Callable[[StoredEvent], None] | None = None
        """Called in its thread at first, and soon after another program has written to the file."""
        self._version, self._version_due = -1, 0.0
        self.totals: list[Totals] = []
        """Read back from the stored games every so often, while `wants_totals` is set."""
        self.wants_totals = False
        self.is_blocked = False
        """Set while another program keeps it from the file."""
        self._event = event
        self._games: list[StoredGame] = []
        self._changes: list[Callable[[StoredEvent], None]] = []
        self._calls: list[tuple[Callable[[StoredEvent], Any], futures.Future[Any]]] = []
        self._queue_lock, self._wake = threading.Lock(), threading.Event()
        self._is_closing = False
        self._failure: Exception | None = None
        self._totals_stale, self._totals_due, self._totals_took = True, 0.0, deque([0.0], maxlen=4)
        self._owners_on_busy, event.database.on_busy = event.database.on_busy, self._on_busy
        self._thread = threading.Thread(target=self._run, name="outflank-writer", daemon=True)
        self._thread.start()

    @property
    def unsaved_games(self) -> int:
        return len(self._games)

    @property
    def is_behind(self) -> bool:
        """Whether more games should wait until it has caught up."""
        return self.is_blocked or len(self._games) > _MOST_WAITING

    def add(self, game: StoredGame, *together: Callable[[StoredEvent], None]) -> None:
        """`together` are changes that must be in the same commit."""
        with self._queue_lock:
            self._games.append(game)
            self._changes += together

    def change(self, write: Callable[[StoredEvent], None]) -> None:
        """Applied before the games that are added after it."""
        with self._queue_lock:
            self._changes.append(write)

    def check(self) -> None:
        """Raise here whatever stopped the thread."""
        if self._failure:
            raise self._failure

    def call(self, work: Callable[[StoredEvent], Result], wait: Callable[[], None]) -> Result:
        """Run `work`, perhaps more than once, on the event with everything so far in it.

        `wait` is called meanwhile, and may raise.
        """
        future: futures.Future[Result] = futures.Future()
        with self._queue_lock:
            self._calls.append((work, future))
        self._wake.set()
        while not futures.wait([future], _COMMIT_SECONDS).done:
            self.check()
            wait()
        return future.result()

    def flush(self, wait: Callable[[], None]) -> None:
        self.call(lambda event: None, wait)

    def close(self) -> None:
        """Stores what it can without a long wait. `unsaved_games` and `check` tell what came of it."""
        self._is_closing = True
        self._wake.set()
        self._thread.join()
        self._event.database.on_busy = self._owners_on_busy

    def _on_busy(self, waited: float) -> None:
        self.is_blocked = waited > BLOCKED_SECONDS
        if self.is_blocked and self._is_closing:
            raise OutflankError(f"another program holds {self._event.database.path}")

    def _run(self) -> None:
        try:
            is_last_round, pause = False, _COMMIT_SECONDS
            while not is_last_round:
                self._wake.wait(pause)
                self._wake.clear()
                is_last_round = self._is_closing
                pause = _BUSY_COMMIT_SECONDS if len(self._games) >= _MANY_GAMES else _COMMIT_SECONDS
                self._make_round()
                if not is_last_round:
                    _patiently(self._notice_outside_changes)
                self._read_totals(even_if_not_due=is_last_round)
        except Exception as error:
            self._failure = error

    def _make_round(self) -> None:
        with self._queue_lock:
            games, changes, calls, self._calls = self._games[:], self._changes[:], self._calls, []
        if games or changes:
            _patiently(partial(self._commit, games, changes))
            with self._queue_lock:
                del self._games[: len(games)], self._changes[: len(changes)]
            self._totals_stale = True
        for work, future in calls:
            future.set_result(_patiently(partial(work, self._event)))
            self._totals_stale = True  # it may have paired a round
        self.is_blocked = False

    def _commit(self, games: list[StoredGame], changes: list[Callable[[StoredEvent], None]]) -> None:
        with self._event.database.transaction():
            self._event.check_present()
            for write in changes:
                write(self._event)
            self._event.games.add(games)

    def _notice_outside_changes(self) -> None:
        if self.on_outside_change and time.monotonic() >= self._version_due:
            if (version := self._event.database.data_version()) != self._version:
                self._event.check_present()
                self.on_outside_change(self._event)
            self._version, self._version_due = version, time.monotonic() + _LOOKING_SECONDS

    def _read_totals(self, *, even_if_not_due: bool) -> None:
        began = time.monotonic()
        if self.wants_totals and self._totals_stale and (even_if_not_due or began >= self._totals_due):
            totals = _patiently(self._event.games.totals)
            if self._read_more:
                _patiently(partial(self._read_more, self._event, totals))
            self.totals, self._totals_stale = totals, False
            # A few slow readings, such as the first with their imports, must not hold the next ones back.
            self._totals_took.append(time.monotonic() - began)
            self._totals_due = began + 50 * min(self._totals_took)


def _patiently(work: Callable[[], Result]) -> Result:
    """A burst of connections can use up the process's descriptors for a moment."""
    for _ in range(_TRIES_TO_OPEN):
        with suppress(CannotOpenError):
            return work()
        time.sleep(_COMMIT_SECONDS)
    return work()
