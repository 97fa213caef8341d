"""Linux and macOS. `windows.py` has the same names."""

import sys

assert sys.platform != "win32"

import fcntl
import os
import resource
import select
import shlex
import signal
import subprocess
import tempfile
import termios
import time
import traceback
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from outflank.support.system import linux

OWN_SESSION: dict[str, Any] = {"start_new_session": True}
"""Arguments of `Popen` that keep the terminal's Ctrl-C from reaching the child."""
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_IS_LINUX = sys.platform == "linux"


class _Fork:
    """A copy of this process that runs `main`, and is started and watched as `Popen` does it."""

    def __init__(
        self, main: Callable[[], int], stdin: int, output: int, folder: str, environment: Mapping[str, str]
    ) -> None:
        os.stat(folder)  # noqa: PTH116 - a missing one is the caller's error
        self.returncode: int | None = None
        self.pid = os.fork()
        if self.pid:
            return
        try:
            os.setsid()
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            for standard, descriptor in enumerate((stdin, output, output)):
                os.dup2(descriptor, standard)
            os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)  # noqa: PTH208
            os.chdir(folder)
            os.environ.update(environment)
            os._exit(main())
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def poll(self) -> int | None:
        if self.returncode is None and (ended := os.waitpid(self.pid, os.WNOHANG))[0]:
            self.returncode = os.waitstatus_to_exitcode(ended[1])
        return self.returncode


class ProcessGroup:
    """A new process with all that it starts. Its standard output and error go to the pipe `output`."""

    def __init__(
        self,
        command: Sequence[str] | Callable[[], int],
        folder: str,
        environment: Mapping[str, str],
        stdin: bytes,
        output: int,
    ) -> None:
        """A function in place of a command runs in a fork of this process."""
        self.process: subprocess.Popen[bytes] | _Fork
        with tempfile.TemporaryFile() as file:
            file.write(stdin)
            file.seek(0)
            if callable(command):
                self.process = _Fork(command, file.fileno(), output, folder, environment)
            else:
                self.process = subprocess.Popen(
                    command,
                    stdin=file,
                    stdout=output,
                    stderr=output,
                    cwd=folder,
                    env=environment,
                    **OWN_SESSION,
                )

    def pids(self) -> list[int]:
        """The first process comes first."""
        return list(descendants(self.process.pid))

    def kill(self) -> None:
        if self.process.returncode is None:  # or else its descendants are our orphans now
            _kill_tree(self.process.pid)
        kill_group(self.process.pid)

    def was_told_to_stop(self) -> bool:
        """Whether it ended as it would in a shutdown of the machine."""
        return -(self.process.returncode or 0) in (*STOP_SIGNALS, signal.SIGKILL)

    def close(self) -> None:
        """Call it once the first process has ended."""


def adopt_orphans() -> None:
    """A descendant whose parent ends becomes our child, so it cannot slip away by forking twice."""
    if _IS_LINUX:
        with suppress(OSError):  # an emulator may lack it
            linux.prctl(linux.SET_CHILD_SUBREAPER, 1)


def end_orphans(known: Collection[int]) -> bool:
    """Ends our children other than the `known` ones, and returns whether there were any."""
    import psutil

    orphans = [child.pid for child in psutil.Process().children() if child.pid not in known]
    for pid in orphans:
        _kill_tree(pid)
        with suppress(ChildProcessError):
            os.waitpid(pid, os.WNOHANG)
    return bool(orphans)


def die_with_parent() -> None:
    if _IS_LINUX:
        with suppress(OSError):
            linux.prctl(linux.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def lead_a_group() -> None:
    """Makes `kill_group` of this process end all that it starts."""
    os.setsid()


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
        os.killpg(leader, signal.SIGKILL)


def descendants(root: int) -> Iterator[int]:
    """With `root` itself, which comes first."""
    if _IS_LINUX and linux.lists_children():
        yield from linux.walk(root)
        return
    import psutil

    yield root
    with suppress(psutil.Error):
        yield from [process.pid for process in psutil.Process(root).children(recursive=True)]


def threads_of(pid: int) -> list[int]:
    """Linux counts each thread as a process. Elsewhere it is the process alone."""
    return linux.threads_of(pid) if _IS_LINUX else [pid]


def suspend(pids: Sequence[int], *, skip: int = 0, already: Collection[int] = ()) -> list[int]:
    """`pids` are a process and its descendants, as last seen, of which the first `skip` go on running.

    Returns those that were stopped now, for `resume`.
    """
    found = descendants(pids[0]) if _IS_LINUX else pids  # elsewhere it would take milliseconds
    return _send((pid for pid in islice(found, skip, None) if pid not in already), signal.SIGSTOP)


def resume(pids: Iterable[int]) -> None:
    _send(pids, signal.SIGCONT)


def _kill_tree(root: int) -> None:
    _send(_send(descendants(root), signal.SIGSTOP), signal.SIGKILL)


def _send(pids: Iterable[int], number: signal.Signals) -> list[int]:
    reached = []
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)
            reached.append(pid)
    return reached


def own_cores() -> list[int]:
    """Those that this process may use."""
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def keep_to_cores(root: int, cores: Collection[int]) -> None:
    """Threads and processes that it starts later inherit them. Only the sandbox needs this, so only Linux does it."""
    if sys.platform == "linux":
        for thread in (thread for pid in descendants(root) for thread in threads_of(pid)):
            with suppress(OSError):
                os.sched_setaffinity(thread, cores)


def wait_for_a_free_core() -> None:
    """When this process is woken, it will not push aside the one that woke it."""
    if sys.platform == "linux":
        with suppress(OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def sharpen_timers() -> None:
    """Makes this process's timeouts exact to about a millisecond, as they are here anyway."""


def most_open_files(needed: int) -> int | None:
    """The limit, after raising it towards `needed` if it was lower. None stands for no limit."""
    allowed, highest = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY:
        return None
    if allowed < needed:
        allowed = needed if highest == resource.RLIM_INFINITY else min(needed, highest)
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, highest))
    return allowed


def new_pipe() -> tuple[int, int]:
    """Its reading and its writing end."""
    return os.pipe()


def readable(pipes: Collection[int], seconds: float) -> list[int]:
    """Those that have something to read or are closed, waiting for at most `seconds` for there to be one."""
    if not _IS_LINUX:  # some builds of Python for macOS have no `poll`
        return select.select(pipes, [], [], seconds)[0]
    poller = select.poll()  # `select` cannot take a descriptor above 1,023
    for pipe in pipes:
        poller.register(pipe, select.POLLIN)
    return [pipe for pipe, _ in poller.poll(1000 * seconds)]


def wait_until_read(reading_end: int, writing_end: int, reader: "subprocess.Popen[bytes]") -> bool:
    """Whether `reader` took all that is in the pipe before it ended. It closes our `reading_end`."""
    try:
        # Only Linux also gives the count at the writing end.
        while any(fcntl.ioctl(reading_end, termios.FIONREAD, bytes(4))):
            if reader.poll() is not None:
                return not any(fcntl.ioctl(reading_end, termios.FIONREAD, bytes(4)))
            time.sleep(0.002)
        return True
    finally:
        os.close(reading_end)


def is_closed_pipe(error: BaseException | None) -> bool:
    """Whether a write failed because its reader has gone."""
    return isinstance(error, BrokenPipeError)


def prepare_terminal() -> bool:
    """Whether standard error is a terminal that takes escape sequences."""
    return sys.stderr.isatty()


def is_own_terminal() -> bool:
    """For standard error, if it is a terminal. A job in the background may not take that over."""
    try:
        return os.tcgetpgrp(2) == os.getpgrp()
    except OSError:  # nobody's controlling terminal
        return True


def attach_terminal() -> None:
    """Makes the terminal of standard error our standard input and output too, where those were pipes."""
    if not os.isatty(0):  # standard error may be open for writing only
        with suppress(OSError), open(os.ctermid(), "rb", 0) as terminal:  # noqa: PTH123
            os.dup2(terminal.fileno(), 0)
    for descriptor in (0, 1):
        if not os.isatty(descriptor):
            os.dup2(2, descriptor)


def split_command(command: str) -> list[str]:
    """As a shell would. Raises ValueError for a quote that is not closed."""
    return shlex.split(command)


def join_command(words: Iterable[str]) -> str:
    """The inverse of `split_command`, which this system's shell reads too."""
    return shlex.join(words)
