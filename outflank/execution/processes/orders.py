"""What the runner and its supervisor tell each other."""

import os
import pickle
import sys
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

GREETING = b"\0supervisor\0"


class Launch(NamedTuple):
    """An order to start an agent's process. Every later message about it carries the same `key`."""

    key: int
    command: list[str]
    environment: dict[str, str]
    folder: str
    stdin: bytes
    log: Path
    memory: int | None
    """The limit in megabytes."""
    most_processes: int | None
    private_folders: list[str]
    """The folders of its sandbox that live in memory."""
    shared_module: str | None = None
    """A built-in agent's kernels. The supervisor may load them once, and fork its workers in place of `command`."""


class Kill(NamedTuple):
    """An order to end a process and all its descendants."""

    key: int


class Descendants(NamedTuple):
    """A report of the ids of a process and its descendants, sent whenever they change."""

    key: int
    pids: list[int]


class Ended(NamedTuple):
    """A report that a process has ended or could not start, with the end of what it printed.

    `is_our_fault` means that the machine failed, so the agent is not to blame.
    """

    key: int
    reason: str
    output: str = ""
    is_our_fault: bool = False
    exit_code: int | None = None
    """Set if it ended by itself."""


Order: TypeAlias = Launch | Kill | None
"""None ends the supervisor, as the end of its input does."""
Report: TypeAlias = Descendants | Ended


def send(pipe: int, message: Order | Report) -> None:
    """`multiprocessing`'s connections would do, but on Windows they cannot use a child's standard streams."""
    body = pickle.dumps(message)
    unsent = memoryview(len(body).to_bytes(8) + body)
    while unsent:
        unsent = unsent[os.write(pipe, unsent) :]


def receive(pipe: int) -> Any:
    """Raises EOFError once the other end is closed."""
    return pickle.loads(_exactly(pipe, int.from_bytes(_exactly(pipe, 8))))


def skip_to_greeting(pipe: int) -> None:
    """Python may have printed something as it started, as from a sitecustomize module."""
    seen = bytearray()
    while not seen.endswith(GREETING):
        seen += _exactly(pipe, 1)


def _exactly(pipe: int, size: int) -> bytearray:
    content = bytearray()
    while len(content) < size:
        if not (more := os.read(pipe, min(size - len(content), 1 << 20))):
            raise EOFError
        content += more
    return content


def python_module(module: str, *arguments: str) -> list[str]:
    """`-P` keeps a student's random.py in the working folder from standing in for the library's."""
    return [sys.executable, "-P", "-m", module, *arguments]


def child_environment() -> dict[str, str]:
    """Lets a child import this very copy of Outflank, even if it is not installed."""
    environment = dict(os.environ)
    root = Path(__file__).parents[3]
    if not root.name.endswith("-packages"):
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(root), os.environ.get("PYTHONPATH")]))
    return environment
