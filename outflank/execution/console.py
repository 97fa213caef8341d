"""A running event's own terminal: messages, progress, perhaps a monitor, and Ctrl-C."""

import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any, Self

from outflank.execution.processes.orders import child_environment, python_module
from outflank.server.server import Server
from outflank.support import system
from outflank.support.errors import INTERRUPTED
from outflank.support.system import STOP_SIGNALS
from outflank.support.text import plain

_STUCK_SECONDS = 1.0
_MONITOR_SECONDS = 10.0
_MOST_WARNINGS = 20
_ERASE_LINE = "\r\x1b[K"


class Console:
    """Writes an event's messages and progress to standard error.

    With `watch` it starts a monitor in the same terminal, and holds messages back until `close`.
    """

    def __init__(self, *, watch: bool = False, quiet: bool = False) -> None:
        self._wants_monitor, self._quiet = watch, quiet
        self._is_terminal = system.prepare_terminal()
        self._monitor: subprocess.Popen[bytes] | None = None
        self._next_monitor: subprocess.Popen[bytes] | None = None
        self._held: list[str] = []
        self._warned: set[str] = set()
        self._began = self._progress_due = time.monotonic()
        self._step: tuple[str, int] | None = None
        self._first_count: int | None = None
        self._has_open_line = False

    def say(self, text: str) -> None:
        if self._is_terminal and self._is_watching:
            self._held.append(text)
        else:
            self._write(f"{plain(text, multiline=True)}\n")

    def warn(self, text: str) -> None:
        if text not in self._warned and len(self._warned) < _MOST_WARNINGS:
            self._warned.add(text)
            self.say(f"Warning: {text}")

    def progress(self, played: int, scheduled: int, remark: Callable[[], str]) -> None:
        """One line that rewrites itself on a terminal; otherwise plain lines, ever further apart."""
        now = time.monotonic()
        if self._first_count is None:
            self._began, self._progress_due, self._first_count = now, now + 0.5, played
        if now < self._progress_due or self._is_watching:
            return
        elapsed = now - self._began
        rate = (played - self._first_count) / elapsed
        parts = [f"{played:,}/{scheduled:,} games" if scheduled else f"{played:,} games"]
        if rate:
            parts.append(f"{rate:,.0f} a second" if rate >= 2 else f"{60 * rate:.3g} a minute")
        self._show_progress(plain(", ".join(filter(None, [*parts, remark()]))))

    def preparing(self, work: str, done: int, total: int) -> None:
        """Progress before the first game. A field that is ready within two seconds gets none."""
        if self._step is None:
            self._began = time.monotonic()
            self._progress_due, self._step = self._began + 2, (work, 0)
        if time.monotonic() >= self._progress_due and (work, done) != self._step:
            self._step = work, done
            self._show_progress(f"{work}: {done:,}/{total:,}")

    def _show_progress(self, line: str) -> None:
        now = time.monotonic()
        self._progress_due = now + (0.2 if self._is_terminal else min(60, max(2, (now - self._began) / 4)))
        self._write(line[: shutil.get_terminal_size().columns - 1] if self._is_terminal else f"{line}\n")

    def load_monitor(self, server: Server) -> None:
        """While the agents load. It leaves the terminal alone until `start_monitor` gives it its token."""
        if self._wants_monitor:
            command = python_module("outflank.monitor.session", server.local.endpoint)
            self._next_monitor = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=child_environment()
            )

    def start_monitor(self, server: Server, wait: Callable[[], None]) -> None:
        if not self._next_monitor:
            return
        self._monitor, self._next_monitor = self._next_monitor, None
        assert self._monitor.stdin
        with suppress(OSError), self._monitor.stdin as pipe:
            pipe.write(server.lobby.reserve(None).encode())
        deadline = time.monotonic() + _MONITOR_SECONDS
        while self._is_watching and not server.lobby.monitors and time.monotonic() < deadline:
            wait()

    def check_monitor(self) -> None:
        """Ctrl-C is a key to a monitor that has the screen. This raises it, once."""
        if self._monitor and (code := self._monitor.poll()) is not None:
            self._monitor = None
            if code == INTERRUPTED:
                raise KeyboardInterrupt
            self.say("The games go on without the monitor. Ctrl-C stops them.")

    def close(self, server: Server, farewell: str) -> None:
        """Send everyone away, and take the terminal back."""
        server.dismiss_all(farewell)
        if self._next_monitor:
            with self._next_monitor as unused:
                unused.kill()
            self._next_monitor = None
        if self._monitor:
            try:
                self._monitor.wait(_MONITOR_SECONDS)
            except subprocess.TimeoutExpired:
                self._monitor.kill()
                self._monitor.wait()
        self._write("")
        while self._held:
            self.say(self._held.pop(0))

    @property
    def _is_watching(self) -> bool:
        return self._monitor is not None and self._monitor.poll() is None

    def _write(self, text: str) -> None:
        if not self._quiet:
            with suppress(OSError):  # a closed terminal must not end an event
                erase = _ERASE_LINE if self._has_open_line else ""
                print(erase + text, end="", file=sys.stderr, flush=True)
            self._has_open_line = bool(text) and not text.endswith("\n")


class EventInterrupted(KeyboardInterrupt):
    """Holds the event's number. Its message says how to go on."""

    def __init__(self, message: str, event: int) -> None:
        super().__init__(message)
        self.event = event


class Interrupts:
    """Inside its `with` block a signal is only noted, and `check` raises it as `KeyboardInterrupt`."""

    def __init__(self) -> None:
        self._arrived, self._arrived_at = False, 0.0
        self._previous: dict[signal.Signals, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in STOP_SIGNALS:
                # nohup ignores hang-ups on purpose, but a shell ignores Ctrl-C for any background job.
                if number.name != "SIGHUP" or signal.getsignal(number) is not signal.SIG_IGN:
                    self._previous[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def _note(self, number: int, frame: FrameType | None) -> None:
        if not self._arrived:
            self._arrived, self._arrived_at = True, time.monotonic()
        elif time.monotonic() - self._arrived_at > _STUCK_SECONDS:  # as in a game's rules that loop for ever
            self._arrived = False
            raise KeyboardInterrupt

    def check(self) -> None:
        """Raises once for each signal, so that a second one can cut short a wait that follows the first."""
        if self._arrived:
            self._arrived = False
            raise KeyboardInterrupt
