"""The time that the referee goes by, and waiting for the next reply."""

import time
from collections.abc import Callable
from time import perf_counter

from outflank.support.system.sockets import Poller

_AWAKE_SECONDS = 0.0002
_MOST_SLEEPS = 255
STALL_SECONDS = 0.015


class ServerClock:
    """Stands still while the server is not listening, so that its own delays are charged to nobody."""

    def __init__(self, source: Callable[[], float] = time.perf_counter) -> None:
        """On Windows, `time.monotonic` may move in steps of 16 ms."""
        self._source = source
        self._last = source()
        self.now = 0.0

    def advance(self, waited: float = 0.0) -> float:
        """Count the time since the last call, up to what the server meant to wait plus a short stall."""
        real = self._source()
        passed, most = real - self._last, waited + STALL_SECONDS
        self.now += passed if passed < most else most
        self._last = real
        return self.now

    def skip(self) -> None:
        """Charge the time since the last call to nobody."""
        self._last = self._source()


class Waiter:
    """Stays awake for a moment before it sleeps, for as long as that is rewarded.

    After each time that it was not, it goes straight to sleep for twice as many waits. So it takes next to no
    processor time from agents that think, or that need its core.
    """

    def __init__(self, poller: Poller) -> None:
        self._poll = poller.poll
        self._sleeps = self._sleeps_left = 0

    def wait(self, milliseconds: int) -> list[tuple[int, int]]:
        if self._sleeps_left:
            self._sleeps_left -= 1
        else:
            awake_until = perf_counter() + _AWAKE_SECONDS
            while perf_counter() < awake_until:
                if ready := self._poll(0):
                    self._sleeps //= 2
                    return ready
            self._sleeps = self._sleeps_left = min(2 * self._sleeps + 1, _MOST_SLEEPS)
        return self._poll(milliseconds)
