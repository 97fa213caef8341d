"""Limits on the number of processes. Linux counts each thread as one, and so does this module."""

import os
import threading
from collections.abc import Mapping
from typing import TypeVar

Key = TypeVar("Key")

# A pool with a process for each core must fit, and so must Java's threads.
SANDBOX_LIMIT = max(128, 4 * (os.cpu_count() or 1))
MANY = 32
"""An agent with fewer is never blamed for a shortage."""
_SPARE = 16


def is_machine_short() -> bool:
    """Whether few more processes can start. It tries, since the limit may be the user's, a cgroup's or the kernel's."""
    done = threading.Event()
    started = []
    try:
        for _ in range(_SPARE):
            thread = threading.Thread(target=done.wait)
            thread.start()
            started.append(thread)
    except RuntimeError:
        return True
    finally:
        done.set()
        for thread in started:
            thread.join()
    return False


def to_blame(processes: Mapping[Key, int]) -> Key | None:
    """The agent that has far more processes than another, if there is one."""
    if not processes:
        return None
    largest = max(processes, key=processes.__getitem__)
    fewest = min((count for key, count in processes.items() if key != largest), default=0)
    return largest if processes[largest] >= max(MANY, 4 * fewest) else None
