"""What only Linux has. On macOS these calls are not made, and process groups must serve."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

SET_PARENT_DEATH_SIGNAL, SET_CHILD_SUBREAPER = 1, 36


def prctl(option: int, *values: int) -> None:
    import ctypes  # most commands start no process

    padded = (*values, 0, 0, 0, 0)[:4]  # the call always takes four
    if ctypes.CDLL(None, use_errno=True).prctl(option, *map(ctypes.c_ulong, padded)):
        raise OSError(ctypes.get_errno(), f"the system refused prctl({option})")


def threads_of(pid: int) -> list[int]:
    """Once it has ended, its own id alone."""
    try:
        return [int(name) for name in os.listdir(f"/proc/{pid}/task")]  # noqa: PTH208 - pathlib is slower
    except OSError:
        return [pid]


@cache
def lists_children() -> bool:
    """psutil finds children by reading every process on the machine, which is too slow to do for each move."""
    return Path("/proc/thread-self/children").exists()


def walk(root: int) -> Iterator[int]:
    """Each process comes before its children are looked up, so a caller can stop it from starting more."""
    pending = [root]
    while pending:
        pid = pending.pop()
        yield pid
        for thread in threads_of(pid):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb", 0) as children:  # noqa: PTH123
                pending += map(int, children.read().split())
