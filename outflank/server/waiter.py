"""Waiting for replies. Waking from sleep takes about as long as a quick agent's whole move."""

from time import perf_counter

from outflank.support.system.sockets import Poller

_AWAKE_SECONDS = 0.0002
_MOST_SLEEPS = 255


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
