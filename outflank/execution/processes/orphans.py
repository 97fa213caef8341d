"""Linux's controls over orphans. Elsewhere they do nothing, and process groups must serve."""

import ctypes
import signal
import sys
from contextlib import suppress

_SET_PARENT_DEATH_SIGNAL = 1
_SET_CHILD_SUBREAPER = 36


def prctl(option: int, *values: int) -> None:
    if sys.platform == "linux":
        padded = (*values, 0, 0, 0, 0)[:4]  # the call always takes four
        arguments = map(ctypes.c_ulong, padded)
        if ctypes.CDLL(None, use_errno=True).prctl(option, *arguments):
            raise OSError(ctypes.get_errno(), f"the system refused prctl({option})")


def adopt_orphans() -> None:
    """A descendant whose parent ends becomes our child, so it cannot slip away by forking twice."""
    with suppress(OSError):  # an emulator may lack it
        prctl(_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    with suppress(OSError):
        prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
