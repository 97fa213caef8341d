"""The time that the referee goes by."""

import time
from collections.abc import Callable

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
