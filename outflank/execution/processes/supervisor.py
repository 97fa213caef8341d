"""The parent of every agent process: drains their output, enforces their limits, and ends them with the runner.

It is a process of its own because a runner that gets SIGKILL can clean nothing up, and because forking and
logging would take time from the referee.
"""

import errno
import os
import shutil
import signal
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from outflank.execution.processes import logs, orders, process_limit
from outflank.execution.processes.orders import Descendants, Ended, Launch, Order, Report
from outflank.support import system
from outflank.support.system import memory
from outflank.support.text import exit_reason

_POLL_SECONDS = 0.02
_SCAN_SECONDS = 0.25
# Checks that take long are repeated less often, to keep each within this share of a core.
_CHECK_SHARE = 0.05
# How long the machine may stay short of processes after the agent to blame was ended.
_SHORTAGE_SECONDS = 3.0
_MOST_RETRIES = 3
_TAIL_BYTES = 4000
# A shutdown signals the agents and the runner one after the other. That must not look like a crash.
_SHUTDOWN_GRACE_SECONDS = 0.25
_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1
_AGENTS_OWN_ERRORS = (errno.ENOENT, errno.EACCES, errno.ENOTDIR)
_NO_MORE_PROCESSES = "the limit on processes is reached. Raise `ulimit -u`, or lower -j"


@dataclass(eq=False)
class _Child:
    """One agent's process, from its launch until its end is reported."""

    launch: Launch
    group: system.ProcessGroup
    output: int
    """The pipe that its standard output and error go to."""
    pids: list[int] = field(default_factory=list)
    """Its own and its descendants', as last sent to the runner."""
    processes: int = 0
    """With threads, at the last check."""
    check_due: float = 0.0
    retries: int = 0
    """How often it has been started again after a shortage of processes."""
    tail: bytes = b""
    """The end of its output."""
    is_logged: bool = True
    """False once its log is full."""
    end_reason: str = ""
    """Set once it has exited or been killed."""
    exit_code: int | None = None
    report_at: float | None = None
    """When to tell the runner, once it has exited."""


class Supervisor:
    """The supervisor's loop. `run` carries out the runner's orders, from standard input, until the runner
    is gone, then ends every agent.

    Between orders it copies the agents' output to their logs, reports those that have ended, and ends those that
    pass their limits.
    """

    def __init__(self) -> None:
        self._children: dict[int, _Child] = {}
        self._by_output: dict[int, _Child] = {}
        """The children whose pipes are still open."""
        self._deferred: dict[int, tuple[Launch, float, int]] = {}
        """Launches for which the machine had no process, when each is given up, and its retries."""
        self._scan_due = self._shortage_ends = 0.0
        self._stopping = False

    def run(self) -> None:
        system.adopt_orphans()
        for number in system.STOP_SIGNALS:
            signal.signal(number, self._stop)
        try:
            os.write(_STANDARD_OUTPUT, orders.GREETING)
            poll_due = 0.0
            while not self._stopping:
                for pipe in system.readable([*self._by_output, _STANDARD_INPUT], _POLL_SECONDS):
                    if pipe == _STANDARD_INPUT:
                        self._handle(orders.receive(pipe))
                    else:
                        self._drain(self._by_output[pipe])
                if time.monotonic() >= poll_due:
                    self._poll_children()
                    poll_due = time.monotonic() + _POLL_SECONDS / 2
        except (EOFError, BrokenPipeError):
            pass
        finally:
            self._end_everything()

    def _stop(self, *_: object) -> None:
        self._stopping = True

    def _send(self, report: Report) -> None:
        try:
            orders.send(_STANDARD_OUTPUT, report)
        except OSError:  # the runner is gone
            self._stop()

    def _handle(self, order: Order) -> None:
        if order is None:
            self._stop()
        elif isinstance(order, Launch):
            self._launch(order, time.monotonic() + _SHORTAGE_SECONDS)
        elif child := self._children.get(order.key):
            self._kill(child, "was stopped")
        else:
            self._deferred.pop(order.key, None)

    def _launch(self, launch: Launch, give_up_at: float, retries: int = 0) -> None:
        try:
            child = _start(launch)
        except BlockingIOError:  # the limit on processes
            self._free_processes()
            if time.monotonic() < give_up_at:
                self._deferred[launch.key] = launch, give_up_at, retries
            else:
                self._send(Ended(launch.key, _NO_MORE_PROCESSES, is_our_fault=True))
        except OSError as error:
            reason = f"{error.strerror}: {error.filename}" if error.filename else str(error.strerror)
            self._send(Ended(launch.key, reason, is_our_fault=error.errno not in _AGENTS_OWN_ERRORS))
        else:
            self._children[launch.key] = child
            child.retries = retries
            self._by_output[child.output] = child
            self._scan_due = 0.0

    def _drain(self, child: _Child) -> None:
        """Copies one chunk of the child's output to its log. Its pipe must be readable."""
        if not (output := os.read(child.output, 1 << 16)):
            del self._by_output[child.output]
            return
        child.tail = (child.tail + output)[-_TAIL_BYTES:]
        if child.is_logged:
            child.is_logged = logs.append(child.launch.log, output)

    def _drain_the_rest(self, child: _Child) -> None:
        for _ in range(32):  # a descendant may still be writing
            if child.output in self._by_output and system.readable([child.output], 0):
                self._drain(child)

    def _poll_children(self) -> None:
        now = time.monotonic()
        for child in list(self._children.values()):
            if child.report_at is not None:
                if now >= child.report_at:
                    self._report_end(child)
            elif (code := child.group.process.poll()) is not None:
                self._note_exit(child, code)
            elif now >= child.check_due and not child.end_reason:
                self._check_limits(child)
        if now >= self._scan_due:
            has_orphans = self._scan_process_trees()
            if has_orphans:
                self._scan_due = now
            else:
                scan_seconds = time.monotonic() - now
                self._scan_due = now + max(_SCAN_SECONDS, 50 * scan_seconds)
        for key, (launch, give_up_at, retries) in list(self._deferred.items()):
            # A killed agent's processes count until they are reaped, and a sandbox needs several to start.
            if now < give_up_at and process_limit.is_machine_short():
                self._free_processes()
            else:
                del self._deferred[key]
                self._launch(launch, give_up_at, retries)

    def _note_exit(self, child: _Child, code: int) -> None:
        child.report_at = time.monotonic()
        self._scan_due = 0.0
        if child.end_reason:
            return
        if child.group.was_told_to_stop():
            child.report_at += _SHUTDOWN_GRACE_SECONDS
        child.exit_code = code
        self._kill(child, exit_reason(code))
        self._free_processes()
        if time.monotonic() < self._shortage_ends and child.retries < _MOST_RETRIES:
            # Another agent's processes may have kept it from starting one, so it gets another chance.
            self._forget(child)
            self._deferred[child.launch.key] = child.launch, self._shortage_ends, child.retries + 1

    def _check_limits(self, child: _Child) -> None:
        began, launch = time.thread_time(), child.launch
        pids = child.group.pids()
        before, child.processes = child.processes, _count_with_threads(pids)
        if launch.most_processes and child.processes > launch.most_processes:
            self._kill(
                child, f"had more than {launch.most_processes} processes and threads, which is its limit"
            )
        elif launch.memory:
            used = memory.megabytes_held(pids, launch.private_folders, launch.memory)
            if used > launch.memory:
                self._kill(child, f"used {used:.0f} MB of memory, over its limit of {launch.memory} MB")
        if child.processes > max(before, process_limit.MANY):
            self._free_processes()
        pause = (time.thread_time() - began) / _CHECK_SHARE
        if not (launch.memory or launch.most_processes):
            pause = max(pause, _SCAN_SECONDS / 2)
        child.check_due = time.monotonic() + pause

    def _free_processes(self) -> None:
        """If the machine is running out of processes, end the agent that has taken them."""
        living = [child for child in self._children.values() if not child.end_reason]
        counts = {child: _count_with_threads(child.group.pids()) for child in living}
        culprit = process_limit.to_blame(counts)
        if culprit and process_limit.is_machine_short():
            self._kill(
                culprit, f"had {counts[culprit]} processes and threads, and left the machine short of them"
            )
            self._shortage_ends = time.monotonic() + _SHORTAGE_SECONDS

    def _kill(self, child: _Child, end_reason: str) -> None:
        if not child.end_reason:
            child.end_reason = end_reason
            child.group.kill()

    def _forget(self, child: _Child) -> None:
        self._drain_the_rest(child)
        self._by_output.pop(child.output, None)
        os.close(child.output)
        child.group.close()
        del self._children[child.launch.key]

    def _report_end(self, child: _Child) -> None:
        self._forget(child)
        output = child.tail.decode(errors="replace")
        self._send(Ended(child.launch.key, child.end_reason, output, exit_code=child.exit_code))

    def _scan_process_trees(self) -> bool:
        """Tells the runner of changed trees, and ends orphans. Returns whether there were any.

        Workers adopt their own orphans, so any other child of ours belongs to an agent that has ended.
        """
        for child in self._children.values():
            if child.report_at is None and (pids := child.group.pids()) != child.pids:
                child.pids = pids
                self._send(Descendants(child.launch.key, pids))
        return system.end_orphans({child.group.process.pid for child in self._children.values()})

    def _end_everything(self) -> None:
        for child in self._children.values():
            self._drain_the_rest(child)
            self._kill(child, "was stopped")
        deadline, left = time.monotonic() + 10, [child.group.process for child in self._children.values()]
        while time.monotonic() < deadline:
            left = [process for process in left if process.poll() is None]
            if not (system.end_orphans({process.pid for process in left}) or left):
                break
            time.sleep(0.002)


def _start(launch: Launch) -> _Child:
    ours, theirs = system.new_pipe()
    try:
        # The assignment holds a secret, which arguments and the environment would show to other processes.
        group = system.ProcessGroup(_command(launch), launch.folder, launch.environment, launch.stdin, theirs)
    except OSError:
        os.close(ours)
        raise
    finally:
        os.close(theirs)
    return _Child(launch, group, ours)


def _command(launch: Launch) -> Any:
    """Loading Numba takes most of a short event, so built-in agents are forks. That is safe only on Linux."""
    if sys.platform == "linux" and launch.shared_module:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # a process that forks must have no other thread
        with suppress(Exception):  # a worker of its own will tell why
            import_module(launch.shared_module)
            return import_module("outflank.execution.processes.worker").main
    return launch.command


def _count_with_threads(pids: Iterable[int]) -> int:
    return sum(len(system.threads_of(pid)) for pid in pids)


if __name__ == "__main__":
    Supervisor().run()
    shutil.rmtree(sys.argv[1], ignore_errors=True)
