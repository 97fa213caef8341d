"""The process that enters the uploads that passed, and plays the standing ladder's games."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from outflank.event.progress import games_left
from outflank.event.settings import stored_settings
from outflank.event.submissions.file_store import FileStore, temporary_store
from outflank.execution.console import Console
from outflank.ladder.events import resume_event
from outflank.ladder.uploads.event import enter_passed
from outflank.ladder.uploads.orders import take_orders
from outflank.store.database import Database
from outflank.store.event import event_with_key
from outflank.support.errors import OutflankError

_IDLE_SECONDS, _RETRY_SECONDS = 1.0, 5.0
_SHORTEST_RUN_SECONDS = 2.0
_PLAY_FOR_EACH_SECOND_OF_START_UP = 3


class _Run(Console):
    """The console of one run of games, which ends that run when an upload is ready to enter.

    Ending a run calls off the games in play, and the next must start every agent again. So that a stream of uploads
    cannot stop the ladder, a run goes on until it has finished a game and has repaid its start-up.
    """

    def __init__(self, woken: threading.Event, patience: float) -> None:
        super().__init__()
        self._woken, self._patience, self._created = woken, patience, time.monotonic()
        self._first: tuple[float, int] | None = None
        self.was_cut_short = self.has_finished_a_game = False

    def progress(self, played: int, scheduled: int, remark: Callable[[], str]) -> None:
        now = time.monotonic()
        began, played_before = self._first = self._first or (now, played)
        self.has_finished_a_game = played > played_before
        start_up = began - self._created
        shortest = max(_SHORTEST_RUN_SECONDS, _PLAY_FOR_EACH_SECOND_OF_START_UP * start_up)
        if self._woken.is_set() and now - began > (shortest if self.has_finished_a_game else self._patience):
            self.was_cut_short = True
            raise KeyboardInterrupt


class Player:
    """Holds the standing ladder's event and the built submissions, which later runs use again."""

    def __init__(
        self, path: Path, key: str, jobs: int, port: int, store: FileStore, woken: threading.Event
    ) -> None:
        self._path, self._key, self._jobs, self._store, self._woken = path, key, jobs, store, woken
        self._port = port
        self._patience = _SHORTEST_RUN_SECONDS
        """How long a run may go without finishing a game. It doubles until one does."""

    def play_for_ever(self) -> None:
        console = Console()
        while True:
            try:
                self._play_until_idle(console)
            except OutflankError as error:
                console.warn(f"the ladder cannot play now, and will keep trying: {error}")
                time.sleep(_RETRY_SECONDS)

    def _play_until_idle(self, console: Console) -> None:
        self._woken.clear()
        with Database(self._path) as database:
            event = event_with_key(database, self._key)
            enter_passed(event, self._store, console.say)
            if games_left(event, stored_settings(event.settings)):
                self._run()
            # Another command may add agents too.
            version = database.data_version()
            while not self._woken.wait(_IDLE_SECONDS) and database.data_version() == version:
                pass

    def _run(self) -> None:
        run = _Run(self._woken, self._patience)
        overrides = {"jobs": self._jobs, "port": self._port, "batch": 1, "sandbox": True}
        try:
            resume_event(self._path, None, run, overrides, store=self._store, key=self._key)
        except KeyboardInterrupt:
            if not run.was_cut_short:
                raise
        is_stuck = run.was_cut_short and not run.has_finished_a_game
        self._patience = 2 * self._patience if is_stuck else _SHORTEST_RUN_SECONDS


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), temporary_store() as files:
        Player(
            Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), int(sys.argv[4]), files, take_orders()
        ).play_for_ever()
