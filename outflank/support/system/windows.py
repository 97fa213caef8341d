"""Windows. `posix.py` has the same names, and says what each is for."""

import sys

assert sys.platform == "win32"

import _winapi
import ctypes
import errno
import msvcrt
import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from ctypes import wintypes
from typing import Any

import psutil

from outflank.support.system.windows_jobs import Job, kernel32

# A hidden console of its own. With none at all, each program that it starts would open a window.
OWN_SESSION: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
_CREATE_SUSPENDED = 0x4
_ENDED_BY_THE_SYSTEM = (0xC000013A, 0x40010004)  # by a console's signal, and at logging off
_ESCAPE_SEQUENCES = 0x4
# Pipes can only be polled, so a program must be able to write a good deal between two looks.
_PIPE_BYTES = 1 << 20
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.0005, 0.005
# Python's `select` takes no more sockets than this.
_MOST_SOCKETS = 512
_WORD = re.compile(r"""'([^']*)'(?=\s|$)|((?:"[^"]*"|[^\s"])+)|(")""")
_own_jobs: list[Job] = []


class ProcessGroup:
    """A new process in a job of its own."""

    def __init__(
        self, command: Sequence[str], folder: str, environment: Mapping[str, str], stdin: bytes, output: int
    ) -> None:
        # Suspended, or it could start another process before it is in the job.
        flags = OWN_SESSION["creationflags"] | _CREATE_SUSPENDED
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=folder,
            env=environment,
            creationflags=flags,
        )
        try:
            self._job = Job()
            self._job.add(self.process.pid)
        except OSError:
            self.process.kill()
            raise
        resume([self.process.pid])
        threading.Thread(target=self._feed, args=[stdin], daemon=True).start()

    def _feed(self, content: bytes) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            pipe.write(content)

    def pids(self) -> list[int]:
        return [self.process.pid, *sorted(set(self._job.pids()) - {self.process.pid})]

    def kill(self) -> None:
        self._job.kill()

    def was_told_to_stop(self) -> bool:
        return self.process.returncode in _ENDED_BY_THE_SYSTEM

    def close(self) -> None:
        self._job.close()


def adopt_orphans() -> None:
    """No process leaves its job, so there are none."""


def end_orphans(known: Collection[int]) -> bool:
    return False


def die_with_parent() -> None:
    """The parent holds the handle of this process's job."""


def lead_a_group() -> None:
    _own_jobs.append(Job())
    _own_jobs[-1].add(os.getpid())


def kill_group(leader: int) -> None:
    with suppress(OSError):
        os.kill(leader, signal.SIGTERM)  # which closes its job


def descendants(root: int) -> Iterator[int]:
    yield root
    with suppress(psutil.Error, OSError):
        yield from [process.pid for process in psutil.Process(root).children(recursive=True)]


def threads_of(pid: int) -> list[int]:
    return [pid]


def suspend(pids: Sequence[int], *, skip: int = 0, already: Collection[int] = ()) -> list[int]:
    """Windows counts suspensions, so none may be suspended twice."""
    stopped = []
    for pid in pids[skip:]:
        if pid not in already:
            with suppress(psutil.Error, OSError):
                psutil.Process(pid).suspend()
                stopped.append(pid)
    return stopped


def resume(pids: Iterable[int]) -> None:
    for pid in pids:
        with suppress(psutil.Error, OSError):
            psutil.Process(pid).resume()


def own_cores() -> list[int]:
    return list(range(os.cpu_count() or 1))


def keep_to_cores(root: int, cores: Collection[int]) -> None:
    """There is no sandbox here."""


def wait_for_a_free_core() -> None:
    """Windows has no such setting."""


def sharpen_timers() -> None:
    ctypes.WinDLL("winmm").timeBeginPeriod(1)  # from 16 ms


def most_open_files(needed: int) -> int | None:
    return _MOST_SOCKETS


def new_pipe() -> tuple[int, int]:
    reading_end, writing_end = _winapi.CreatePipe(None, _PIPE_BYTES)
    return (
        msvcrt.open_osfhandle(reading_end, os.O_RDONLY | os.O_NOINHERIT),
        msvcrt.open_osfhandle(writing_end, os.O_WRONLY | os.O_NOINHERIT),
    )


def readable(pipes: Collection[int], seconds: float) -> list[int]:
    deadline, pause = time.perf_counter() + seconds, _SHORTEST_PAUSE
    while not (ready := list(filter(_is_readable, pipes))) and time.perf_counter() < deadline:
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)
    return ready


def _is_readable(pipe: int) -> bool:
    try:
        return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))[0])
    except OSError:  # it is closed, as a read will tell
        return True


def wait_until_read(reading_end: int, writing_end: int, reader: "subprocess.Popen[bytes]") -> bool:
    """Flushing a pipe waits for its reader. Peeking at the reading end would wait for the reader's next read too."""
    os.close(reading_end)
    try:
        os.fsync(writing_end)
    except OSError:
        return False
    return True


def is_closed_pipe(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.EPIPE, errno.EINVAL) and not error.filename


def prepare_terminal() -> bool:
    """`isatty` is true of the null device too, and an old console must be asked to take escape sequences."""
    if not sys.stderr.isatty():
        return False
    console, mode = wintypes.HANDLE(msvcrt.get_osfhandle(2)), wintypes.DWORD()
    if not kernel32.GetConsoleMode(console, ctypes.byref(mode)):
        return False
    return bool(kernel32.SetConsoleMode(console, mode.value | _ESCAPE_SEQUENCES))


def is_own_terminal() -> bool:
    return True


def attach_terminal() -> None:
    with open("CONIN$", "r+b", 0) as keys:  # noqa: PTH123
        os.dup2(keys.fileno(), 0)
    os.dup2(2, 1)
    # Python chose the encoding of standard output when it may have been a pipe.
    vars(sys)["__stdout__"] = sys.__stderr__


def split_command(command: str) -> list[str]:
    """Backslashes are parts of paths. Single quotes count only around a whole word, as a name may hold one."""
    if os.path.isfile(command.strip()):  # noqa: PTH113 - a path with spaces, without quotes
        return [command.strip()]
    words = []
    for in_single_quotes, word, lone_quote in _WORD.findall(command):
        if lone_quote:
            raise ValueError("No closing quotation")
        words.append(in_single_quotes or word.replace('"', ""))
    return words


def join_command(words: Iterable[str]) -> str:
    return " ".join(word if re.fullmatch(r"[\w@+=:./\\-]+", word) else f'"{word}"' for word in words)
