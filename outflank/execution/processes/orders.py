"""What the runner and its supervisor tell each other."""

import os
import sys
from pathlib import Path
from typing import NamedTuple, TypeAlias


class Launch(NamedTuple):
    key: int
    command: list[str]
    environment: dict[str, str]
    folder: str
    stdin: bytes
    log: Path
    memory: int | None
    most_processes: int | None
    private_folders: list[str]
    """The folders of its sandbox that live in memory."""


class Kill(NamedTuple):
    key: int


class Descendants(NamedTuple):
    """The process and its descendants, sent whenever they change."""

    key: int
    pids: list[int]


class Ended(NamedTuple):
    key: int
    reason: str
    output: str = ""
    is_our_fault: bool = False


Order: TypeAlias = Launch | Kill
News: TypeAlias = Descendants | Ended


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
