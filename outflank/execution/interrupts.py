"""Ctrl-C and its kin, noticed between two steps of an event instead of in the middle of one."""

import signal
import threading
import time
from types import FrameType
from typing import Any, Self

from outflank.support.system import STOP_SIGNALS

_STUCK_SECONDS = 1.0


class EventInterrupted(KeyboardInterrupt):
    """Its message says how to go on."""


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
