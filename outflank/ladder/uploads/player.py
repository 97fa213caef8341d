"""The process that enters the uploads that passed, and plays the standing ladder's games."""

import copy
import json
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from outflank.event.progress import games_left
from outflank.event.submissions.file_store import FileStore, temporary_store
from outflank.execution.console import Console
from outflank.execution.executor import Executor
from outflank.ladder.events import play, prepare_to_play, settings_to_go_on_with, waiting_for
from outflank.ladder.preparation import admit, open_executor
from outflank.ladder.relocation import follow_move
from outflank.ladder.runner_files import AnotherRunnerError, sole_runner
from outflank.ladder.uploads.event import enter_passed
from outflank.ladder.uploads.standing_ladder import take_orders
from outflank.protocol.messages import Status
from outflank.store.database import Database
from outflank.store.event import StoredEvent, event_with_key
from outflank.store.uploads import Uploads
from outflank.support.errors import OutflankError

_IDLE_SECONDS, _RETRY_SECONDS = 1.0, 5.0


class Player:
    """Holds the standing ladder's executor, so that its agents' processes and builds last from upload to upload.

    It holds the event's lock only while there are games to play. `running` are the settings that the site gives.
    """

    def __init__(
        self, path: Path, key: str, running: dict[str, Any], store: FileStore, woken: threading.Event
    ) -> None:
        self._path, self._key, self._store, self._woken = path, key, store, woken
        self._overrides, self._console = {**running, "batch": 1, "sandbox": True}, Console()

    def play_for_ever(self) -> None:
        while True:
            try:
                self._play_until_an_error()
            except OutflankError as error:
                self._console.warn(f"the ladder cannot play now, and will keep trying: {error}")
                time.sleep(_RETRY_SECONDS)

    def _play_until_an_error(self) -> None:
        with Database(self._path) as database:
            event = event_with_key(database, self._key)
            event.trust_rules()
            settings = settings_to_go_on_with(event, self._overrides)
            with open_executor(
                settings, event.rules, event.openings(), self._path, self._key, self._console, self._store
            ) as executor:
                database.on_busy = waiting_for(self._path, executor)
                while True:
                    self._woken.clear()
                    version: int | None = database.data_version()
                    try:
                        self._play_what_is_due(event_with_key(database, self._key), executor)
                    except AnotherRunnerError:
                        version = None
                    self._wait_for_news(database, version, executor)

    def _play_what_is_due(self, event: StoredEvent, executor: Executor) -> None:
        has_uploads = Uploads(event.database, event.id).with_state("passed")
        if not (has_uploads or games_left(event, settings_to_go_on_with(event, self._overrides))):
            return
        with sole_runner(self._path, self._key):
            self._take_in(event)
            settings, before = settings_to_go_on_with(event, self._overrides), event.entrants()
            entrants = copy.deepcopy(before)
            settings = follow_move(entrants, settings, self._path, self._console.say)
            prepare_to_play(event, entrants, (), settings, self._console, self._store)
            admit(executor, entrants, set(), settings)
            event.save_changes(before, entrants)
            play(event, entrants, settings, executor, self._store, self._take_in)

    def _take_in(self, event: StoredEvent) -> None:
        enter_passed(event, self._store, self._console.say)
        event.read_settings()

    def _wait_for_news(self, database: Database, version: int | None, executor: Executor) -> None:
        """Until an upload has passed, or another command has changed the database since it had this `version`."""
        while True:
            due = time.monotonic() + _IDLE_SECONDS
            while time.monotonic() < due and not self._woken.is_set():
                executor.wait(lambda: Status("Waiting for uploads", 0, 0, "", []))
            if self._woken.is_set() or database.data_version() != version:
                return


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), temporary_store() as files:
        Player(Path(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3]), files, take_orders()).play_for_ever()
