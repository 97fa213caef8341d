"""The parent of every agent process: drains their output, weighs them, and ends them all when the runner ends.

It is a process of its own because a runner that gets SIGKILL can clean nothing up, and because forking and
logging would take time from the referee.
"""

import errno
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection

import psutil

from outflank.ladder.processes import lineage, logs
from outflank.ladder.processes.orders import Ended, Family, Kill, Launch, News, Order
from outflank.text import exit_reason

_ROUND_SECONDS = 0.02
_CENSUS_SECONDS = 0.25
_TAIL_BYTES = 4000
# A shutdown signals the agents and the runner one after the other. That must not look like a crash.
_SHUTDOWN_SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_SHUTDOWN_GRACE_SECONDS = 0.25
_AGENTS_OWN_ERRORS = (errno.ENOENT, errno.EACCES, errno.ENOTDIR)


@dataclass(eq=False)
class _Child:
    launch: Launch
    process: "subprocess.Popen[bytes]"
    output: int
    family: list[psutil.Process] = field(default_factory=list)
    tail: bytes = b""
    is_logged: bool = True
    verdict: str = ""
    report_at: float | None = None


class Warden:
    def __init__(self, runner: Connection) -> None:
        self._runner = runner
        self._children: dict[int, _Child] = {}
        self._selector = selectors.DefaultSelector()
        self._selector.register(runner, selectors.EVENT_READ)
        self._census_due = 0.0
        self._stopping = False

    def run(self) -> None:
        lineage.adopt_orphans()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: setattr(self, "_stopping", True))
        try:
            round_due = 0.0
            while not self._stopping:
                for key, _ in self._selector.select(_ROUND_SECONDS):
                    if key.data:
                        self._drain(key.data)
                    else:
                        self._obey(self._runner.recv())
                if time.monotonic() >= round_due:
                    self._make_round()
                    round_due = time.monotonic() + _ROUND_SECONDS / 2
        except (EOFError, ConnectionError):
            pass
        finally:
            self._end_everything()

    def _tell(self, news: News) -> None:
        self._runner.send(news)

    def _obey(self, order: Order) -> None:
        if isinstance(order, Kill):
            if child := self._children.get(order.key):
                self._kill(child, "was stopped")
            return
        try:
            self._children[order.key] = child = _start(order)
        except OSError as error:
            reason = f"{error.strerror}: {error.filename}" if error.filename else str(error.strerror)
            self._tell(Ended(order.key, reason, is_our_fault=error.errno not in _AGENTS_OWN_ERRORS))
            return
        self._selector.register(child.output, selectors.EVENT_READ, child)
        self._census_due = 0.0

    def _drain(self, child: _Child) -> bool:
        """Whether there may be more."""
        try:
            output = os.read(child.output, 1 << 16)
        except BlockingIOError:
            return False
        if not output:
            self._stop_listening(child)
            return False
        child.tail = (child.tail + output)[-_TAIL_BYTES:]
        child.is_logged = child.is_logged and logs.append(child.launch.log, output)
        return True

    def _stop_listening(self, child: _Child) -> None:
        with suppress(KeyError):
            self._selector.unregister(child.output)

    def _make_round(self) -> None:
        now = time.monotonic()
        for child in list(self._children.values()):
            if child.report_at is not None:
                if now >= child.report_at:
                    self._bury(child)
            elif (code := child.process.poll()) is not None:
                may_be_shutdown = not child.verdict and -code in _SHUTDOWN_SIGNALS
                child.report_at = now + _SHUTDOWN_GRACE_SECONDS * may_be_shutdown
                self._kill(child, exit_reason(code))
                self._census_due = 0.0
            elif (limit := child.launch.memory) and (used := _megabytes(child.family, limit)) > limit:
                self._kill(child, f"used {used:.0f} MB of memory, over its limit of {limit} MB")
        if now >= self._census_due:
            self._take_census()
            self._census_due = now + max(_CENSUS_SECONDS, 50 * (time.monotonic() - now))

    def _kill(self, child: _Child, verdict: str) -> None:
        if not child.verdict:
            child.verdict = verdict
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.process.pid, signal.SIGKILL)
            _kill_all(child.family)

    def _bury(self, child: _Child) -> None:
        for _ in range(32):
            if not self._drain(child):
                break
        self._stop_listening(child)
        os.close(child.output)
        del self._children[child.launch.key]
        self._tell(Ended(child.launch.key, child.verdict, child.tail.decode(errors="replace")))

    def _take_census(self) -> None:
        """Workers adopt their own orphans, so any other child of ours belongs to an agent that has ended."""
        children_of: dict[int, list[psutil.Process]] = defaultdict(list)
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                children_of[process.ppid()].append(process)
        by_pid = {child.process.pid: child for child in self._children.values()}
        for root in children_of[os.getpid()]:
            family = [root]
            for member in family:
                family += children_of[member.pid]
            if (child := by_pid.get(root.pid)) is None:
                _kill_all(family)
                with suppress(ChildProcessError):
                    os.waitpid(root.pid, os.WNOHANG)
            elif family != child.family:
                child.family = family
                self._tell(Family(child.launch.key, [member.pid for member in family]))

    def _end_everything(self) -> None:
        for child in self._children.values():
            self._drain(child)
            self._kill(child, "was stopped")
        deadline = time.monotonic() + 10
        while (left := psutil.Process().children(recursive=True)) and time.monotonic() < deadline:
            _kill_all(left)
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
            time.sleep(0.002)


def _start(launch: Launch) -> _Child:
    ours, theirs = os.pipe()
    try:
        # The assignment holds a secret, which arguments and the environment would show to other processes.
        with tempfile.TemporaryFile() as stdin:
            stdin.write(launch.stdin)
            stdin.seek(0)
            process = subprocess.Popen(
                launch.command, stdin=stdin, stdout=theirs, stderr=theirs,
                cwd=launch.folder, env=launch.environment, start_new_session=True,
            )  # fmt: skip
    except OSError:
        os.close(ours)
        raise
    finally:
        os.close(theirs)
    os.set_blocking(ours, False)
    return _Child(launch, process, ours)


def _kill_all(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def _megabytes(family: list[psutil.Process], limit: int) -> float:
    """Resident memory. Pages that a family shares count once, but that is slow to find out."""
    try:
        used = sum(member.memory_info().rss for member in family) / 2**20
        if used > limit and len(family) > 1 and sys.platform == "linux":
            return sum(member.memory_full_info().pss for member in family) / 2**20 or used
    except psutil.Error:
        return 0.0
    return used


if __name__ == "__main__":
    Warden(Connection(int(sys.argv[1]))).run()
    shutil.rmtree(sys.argv[2], ignore_errors=True)
