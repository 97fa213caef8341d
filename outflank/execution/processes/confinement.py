"""Limits that a worker puts on itself inside the sandbox, before any of the agent's code runs."""

import sys

assert sys.platform == "linux"

import ctypes
import errno
import os
import platform
import re
import resource
import struct
from typing import NamedTuple

from outflank.execution.processes.process_limit import SANDBOX_LIMIT
from outflank.support.system import linux

_SET_DUMPABLE, _SET_SECCOMP, _SECCOMP_FILTER = 4, 22, 2
_BEYOND_THE_LIMIT = 8


class _CallNumbers(NamedTuple):
    """The numbers of three system calls on one architecture."""

    sched_setaffinity: int
    shmget: int
    prctl: int


# By AUDIT_ARCH value: x86-64, x86, ARM64 and ARM. A 64-bit process can make 32-bit calls too.
_ARCHITECTURES = {
    0xC000003E: _CallNumbers(203, 29, 157),
    0x40000003: _CallNumbers(241, 395, 172),
    0xC00000B7: _CallNumbers(122, 194, 167),
    0x40000028: _CallNumbers(241, 307, 172),
}

# Classic BPF, as seccomp(2) describes it.
_INSTRUCTION = struct.Struct("=HBBI")
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_CALL_OFFSET, _ARCHITECTURE_OFFSET, _FIRST_ARGUMENT_OFFSET = 0, 4, 16
_ALLOW, _SKIP_WITH_ERRNO = 0x7FFF0000, 0x00050000


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def confine(cores: list[int] | None, *, is_timed: bool, limits_memory: bool) -> None:
    """The limits pass to every descendant, and none can be lifted from inside."""
    _limit_processes()
    if cores:
        os.sched_setaffinity(0, cores)
    rules = []
    for architecture, calls in _ARCHITECTURES.items():
        # Where a call reports success and does nothing, libraries that make it go on working.
        if is_timed:
            rules.append(_rule(architecture, calls.sched_setaffinity, 0))
        if limits_memory:  # either would hide memory from the supervisor
            rules.append(_rule(architecture, calls.shmget, errno.ENOSYS))
            rules.append(_rule(architecture, calls.prctl, 0, first_argument=_SET_DUMPABLE))
    if rules:
        code = b"".join(rules) + _INSTRUCTION.pack(_RETURN, 0, 0, _ALLOW)
        program = _Program(len(code) // _INSTRUCTION.size, code)
        linux.prctl(_SET_SECCOMP, _SECCOMP_FILTER, ctypes.addressof(program))


def _limit_processes() -> None:
    """The supervisor ends an agent that passes its limit. Until then this holds it back, except as root."""
    most = SANDBOX_LIMIT + _BEYOND_THE_LIMIT
    version = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
    if version >= (5, 14):  # before, the count took in the user's processes outside the sandbox
        present = resource.getrlimit(resource.RLIMIT_NPROC)[0]
        if present == resource.RLIM_INFINITY or present > most:
            resource.setrlimit(resource.RLIMIT_NPROC, (most, most))


def _rule(architecture: int, call: int, error: int, first_argument: int | None = None) -> bytes:
    """Instructions that answer one system call with `error` in place of making it, and pass over any other."""
    conditions = {_ARCHITECTURE_OFFSET: architecture, _CALL_OFFSET: call}
    if first_argument is not None:
        conditions[_FIRST_ARGUMENT_OFFSET] = first_argument
    code = _INSTRUCTION.pack(_RETURN, 0, 0, _SKIP_WITH_ERRNO | error)
    for offset, value in reversed(conditions.items()):
        rest_of_rule = len(code) // _INSTRUCTION.size
        load = _INSTRUCTION.pack(_LOAD, 0, 0, offset)
        skip_unless_equal = _INSTRUCTION.pack(_JUMP_IF_EQUAL, 0, rest_of_rule, value)
        code = load + skip_unless_equal + code
    return code
