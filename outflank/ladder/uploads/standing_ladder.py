"""The site's side of the standing ladder: it works through the queue of uploads, and keeps the games going."""

import json
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from outflank.execution.processes.orders import child_environment, python_module
from outflank.games.finding import Finding
from outflank.ladder.uploads import limits
from outflank.store.database import Database
from outflank.store.event import event_with_key
from outflank.store.uploads import Upload, Uploads
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.text import exit_reason

CANNOT_CHECK_NOW = 75
"""The exit code of a check that the machine has failed. Its standard output has the cause."""
_POLL_SECONDS, _IDLE_SECONDS = 0.05, 2.0
_STOP_SECONDS = 10.0


class StandingLadder:
    """Holds the process that plays, and a thread that starts one process after another to check the uploads.

    The queue is in the database, so nothing is lost when they stop. Call `start`, `wake` after each upload, and `stop`.
    """

    def __init__(
        self, path: Path, event: int, key: str, running: dict[str, Any], say: Callable[[str], None]
    ) -> None:
        """`running` has the settings for where its games are played."""
        self.event, self.key = event, key
        self.checking: int | None = None
        """The upload whose check is running."""
        self._path, self._running, self._say = path, json.dumps(running), say
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="outflank-uploads", daemon=True)

    def start(self) -> None:
        self._player = self._child("player", self._running)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping.set()
        self._woken.set()
        self._thread.join()
        _end(self._player)

    def _child(self, module: str, argument: object, output: int | None = None) -> subprocess.Popen[bytes]:
        arguments = map(str, (self._path, self.key, argument))
        command = python_module(f"outflank.ladder.uploads.{module}", *arguments)
        return subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=output,
            env=child_environment(),
            **system.OWN_SESSION,
        )

    def _run(self) -> None:
        last_trouble = ""
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                self._check_waiting()
            except (OutflankError, OSError) as error:
                if str(error) != last_trouble:
                    self._say(f"Warning: uploads cannot be checked now, and will wait: {error}")
                last_trouble = str(error)
            self._woken.wait(_IDLE_SECONDS)

    def _check_waiting(self) -> None:
        with Database(self._path) as database:
            while not self._stopping.is_set():
                uploads = Uploads(database, event_with_key(database, self.key).id)
                self._keep_playing()
                if not (waiting := uploads.with_state("waiting")):
                    return
                self._check(uploads, waiting[0])

    def _keep_playing(self) -> None:
        if (code := self._player.poll()) is not None:
            self._say(
                f"Warning: the process that plays the ladder {exit_reason(code)}, and is started again."
            )
            _end(self._player)
            self._player = self._child("player", self._running)

    def _check(self, uploads: Uploads, upload: Upload) -> None:
        checker, deadline = (
            self._child("checker", upload.id, output=subprocess.PIPE),
            time.monotonic() + limits.CHECK_SECONDS,
        )
        self.checking = upload.id
        while checker.poll() is None and time.monotonic() < deadline:
            if self._stopping.wait(_POLL_SECONDS):
                break
        code = checker.poll()
        _end(checker)
        self.checking = None
        assert checker.stdout
        with checker.stdout as output:
            if code == CANNOT_CHECK_NOW:
                raise OutflankError(output.readline().decode().strip())
        if self._stopping.is_set() or not (checked := uploads.find(upload.id)):
            return
        if checked.state == "waiting":
            too_long = f"took more than {limits.CHECK_SECONDS // 60} minutes, which is the limit"
            failure = Finding("site", False, f"the check {too_long if code is None else exit_reason(code)}")
            uploads.update(upload.id, "failed", [*checked.checks, failure])
        has_passed = checked.state in ("passed", "entered")
        self._say(f"Upload {upload.id} of {upload.member} {'passed' if has_passed else 'failed'} its check.")
        if has_passed and self._player.stdin:
            with suppress(BrokenPipeError):
                self._player.stdin.write(b"\n")


def _end(child: subprocess.Popen[bytes]) -> None:
    assert child.stdin
    child.stdin.close()
    try:
        child.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


def take_orders() -> threading.Event:
    """Returns the event that each line sets. The end arrives as Ctrl-C, also when the site was killed."""
    woken = threading.Event()

    def listen() -> None:
        while os.read(0, 1024):
            woken.set()
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
    threading.Thread(target=listen, daemon=True).start()
    return woken
