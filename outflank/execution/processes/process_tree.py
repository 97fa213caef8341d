"""A process and all its descendants: finding them, suspending them and keeping them to some cores."""

import os
import signal
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil

# psutil finds children by reading every process on the machine, which is too slow to do for each move.
_SYSTEM_LISTS_CHILDREN = Path("/proc/thread-self/children").exists()


def threads_of(pid: int) -> list[int]:
    """The ids of a process's threads on Linux. Elsewhere, and once it has ended, its own id alone."""
    try:
        return [int(name) for name in os.listdir(f"/proc/{pid}/task")]  # noqa: PTH208 - pathlib is slower
    except OSError:
        return [pid]


def walk(root: int) -> Iterator[int]:
    """Each process comes before its children are looked up, so a caller can stop it from starting more."""
    if not _SYSTEM_LISTS_CHILDREN:
        yield root
        with suppress(psutil.Error):
            yield from [process.pid for process in psutil.Process(root).children(recursive=True)]
        return
    pending = [root]
    while pending:
        pid = pending.pop()
        yield pid
        for thread in threads_of(pid):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb", 0) as children:  # noqa: PTH123
                pending += map(int, children.read().split())


def _send(pids: Iterable[int], number: signal.Signals) -> list[int]:
    reached = []
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)
            reached.append(pid)
    return reached


def suspend(root: int, *, skip: int = 0) -> list[int]:
    """All but the first `skip` from the root down. Returns the processes that were stopped, for `resume`."""
    return _send(islice(walk(root), skip, None), signal.SIGSTOP)


def resume(pids: Iterable[int]) -> None:
    _send(pids, signal.SIGCONT)


def kill(root: int) -> None:
    _send(suspend(root), signal.SIGKILL)


def keep_to_cores(root: int, cores: Collection[int]) -> None:
    """Linux only. Threads and processes that they start later inherit the cores."""
    for pid in walk(root):
        for thread in threads_of(pid):
            with suppress(OSError):
                os.sched_setaffinity(thread, cores)
