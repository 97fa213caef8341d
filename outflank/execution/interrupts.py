"""Ctrl-C and its kin, noticed between two steps of an event instead of in the middle of one."""

import signal
import threading
from types import FrameType
from typing import Any, Self


class EventInterrupted(KeyboardInterrupt):
    """Its message says how to go on."""


class Interrupts:
    def __init__(self) -> None:
        self._arrived = False
        self._previous: dict[signal.Signals, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                # nohup ignores hang-ups on purpose, but a shell ignores Ctrl-C for any background job.
                if number is not signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:
                    self._previous[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def _note(self, number: int, frame: FrameType | None) -> None:
        self._arrived = True

    def check(self) -> None:
        """Raises once for each signal, so that a second one can cut short a wait that follows the first."""
        if self._arrived:
            self._arrived = False
            raise KeyboardInterrupt
