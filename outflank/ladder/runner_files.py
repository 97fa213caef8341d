"""What a runner keeps beside its event's logs: the lock that keeps other runners out, and where to watch it."""

import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec

from outflank.execution.processes.logs import log_folder
from outflank.server.server import Server
from outflank.store.damage import DatabaseLostError
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.files import locked, write_text

_ADDRESS_FILE = "watch.json"


class AnotherRunnerError(OutflankError):
    """Another process is playing the event."""


@contextmanager
def sole_runner(path: Path, key: str) -> Iterator[None]:
    """Holds the event's lock, or raises `AnotherRunnerError`. A folder without logs is removed at the end."""
    folder = log_folder(path, key)
    lock = ExitStack()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.enter_context(locked(folder / "lock", wait=False))
    except BlockingIOError:
        raise AnotherRunnerError(
            f"another runner is playing this event in {path}; wait for it, or stop it"
        ) from None
    except OSError as error:
        raise OutflankError(f"cannot write logs in {folder.parent}: {error.strerror}") from None
    had_database = path.exists()
    try:
        yield
    except DatabaseLostError:
        had_database = True
        raise
    finally:
        if not any(folder.glob("*.log")) or not (had_database or path.exists()):
            if system.IS_WINDOWS:  # it cannot remove a file that is open
                lock.close()
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                folder.parent.rmdir()
        lock.close()


@contextmanager
def announced(path: Path, key: str, server: Server) -> Iterator[None]:
    """Lets a site that the same user runs on this machine watch the games, whatever the server's port and keys."""
    file = log_folder(path, key) / _ADDRESS_FILE
    with suppress(OSError, OutflankError):  # the games matter more than their audience
        file.parent.mkdir(parents=True, exist_ok=True)
        write_text(file, json.dumps([server.local.endpoint, server.lobby.site_token]), 0o600, sync=False)
    try:
        yield
    finally:
        with suppress(OSError):
            file.unlink()
            file.parent.rmdir()
            file.parent.parent.rmdir()


def announcements(path: Path) -> dict[str, tuple[str, str]]:
    """By the event's key, each runner's endpoint and token. A runner that was killed leaves its own behind."""
    found = {}
    with suppress(OSError):
        for file in log_folder(path, "key").parent.glob(f"*/{_ADDRESS_FILE}"):
            with suppress(OSError, msgspec.DecodeError):
                found[file.parent.name] = msgspec.json.decode(file.read_bytes(), type=tuple[str, str])
    return found


@contextmanager
def sole_uploading_site(path: Path) -> Iterator[None]:
    """Two sites would check every upload twice."""
    lock = log_folder(path, "uploads.lock")
    with ExitStack() as stack:
        try:
            lock.parent.mkdir(exist_ok=True)
            stack.enter_context(locked(lock, wait=False))
        except BlockingIOError:
            raise OutflankError(f"another site already takes uploads for {path}") from None
        yield
