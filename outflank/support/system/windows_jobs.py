"""Windows' job objects. A process cannot leave its job, and all in it end when its last handle is closed."""

import sys

assert sys.platform == "win32"

import ctypes
from ctypes import c_size_t, c_uint32, c_uint64, wintypes

kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
kernel32.CreateJobObjectW.restype = kernel32.OpenProcess.restype = wintypes.HANDLE

_PROCESS_ID_LIST, _EXTENDED_LIMITS = 3, 9
# Without the second, a program that crashes may wait for someone to close a dialog.
_KILL_ON_CLOSE, _DIE_ON_UNHANDLED_EXCEPTION = 0x2000, 0x400
_SET_QUOTA_AND_TERMINATE = 0x0100 | 0x0001
_MOST_LISTED = 4096


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("times", c_uint64 * 2),
        ("flags", c_uint32),
        ("working_set_sizes", c_size_t * 2),
        ("active_processes", c_uint32),
        ("affinity", c_size_t),
        ("priority_and_scheduling", c_uint32 * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (("basic", _BasicLimits), ("io_counters", c_uint64 * 6), ("memory", c_size_t * 4))


class _ProcessIds(ctypes.Structure):
    _fields_ = (("assigned", c_uint32), ("listed", c_uint32), ("ids", c_size_t * _MOST_LISTED))


def _checked(result: int) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Job:
    """Holds the only handle of a job, so its processes end with this one, however that ends."""

    def __init__(self) -> None:
        self._handle = wintypes.HANDLE(_checked(kernel32.CreateJobObjectW(None, None)))
        limits = _ExtendedLimits()
        limits.basic.flags = _KILL_ON_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION
        size = ctypes.sizeof(limits)
        _checked(kernel32.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), size))

    def add(self, pid: int) -> None:
        process = wintypes.HANDLE(_checked(kernel32.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)))
        try:
            _checked(kernel32.AssignProcessToJobObject(self._handle, process))
        finally:
            kernel32.CloseHandle(process)

    def pids(self) -> list[int]:
        found = _ProcessIds()
        size = ctypes.sizeof(found)
        kernel32.QueryInformationJobObject(self._handle, _PROCESS_ID_LIST, ctypes.byref(found), size, None)
        return list(found.ids[: found.listed])

    def kill(self) -> None:
        kernel32.TerminateJobObject(self._handle, 1)

    def close(self) -> None:
        kernel32.CloseHandle(self._handle)
