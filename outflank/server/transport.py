"""What the server's two transports share: their defence against connections that waste its time."""

from collections import Counter
from typing import NamedTuple, TypeAlias

from outflank.protocol import limits
from outflank.protocol.messages import FromServer


class Caller(NamedTuple):
    """A route says where to answer, and only a CURVE key says who is there."""

    route: bytes
    key: str


Arrival: TypeAlias = tuple[Caller, int, bytes | None]
"""Who sent a message, its connection's file descriptor, and its content; None if it had several frames."""


class Transport:
    """A way for messages to reach the server. It holds the open connections, and closes those that waste its time.

    A subclass reports each connection with `_opened` and `_closed`. The server calls `admit` after a greeting,
    `strike` after a useless message, and `tick` often.
    """

    endpoint: str

    def __init__(self, most_connections: int) -> None:
        self._most_connections = most_connections
        self._open: set[int] = set()
        self._ungreeted: dict[int, float] = {}
        self._strikes: Counter[int] = Counter()
        self._strikes_since = 0.0

    def send(self, route: bytes, message: FromServer | bytes) -> bool:
        """False if the peer is gone, or has stopped reading."""
        raise NotImplementedError

    def hang_up(self, descriptor: int) -> None:
        raise NotImplementedError

    def admit(self, descriptor: int, now: float) -> None:
        """This connection may stay."""
        self._ungreeted.pop(descriptor, None)

    def strike(self, descriptor: int, size: int) -> None:
        """Count a useless message against its connection."""
        before = self._strikes[descriptor]
        self._strikes[descriptor] += 1 + size // 4096
        if before <= limits.STRIKES_A_SECOND < self._strikes[descriptor]:
            self.hang_up(descriptor)

    def tick(self, now: float) -> None:
        for descriptor, since in list(self._ungreeted.items()):
            if now - since > limits.GREETING_SECONDS:
                self.hang_up(descriptor)
        if now - self._strikes_since > 1:
            self._strikes.clear()
            self._strikes_since = now

    def _opened(self, descriptor: int, now: float) -> None:
        self._open.add(descriptor)
        self._ungreeted[descriptor] = now
        self._strikes.pop(descriptor, None)

    def _closed(self, descriptor: int) -> None:
        self._open.discard(descriptor)
        self._ungreeted.pop(descriptor, None)

    def _make_room(self) -> None:
        """The oldest that have not greeted go first, so that idle connections cannot keep a member out."""
        for descriptor in list(self._ungreeted)[: max(0, len(self._open) - self._most_connections)]:
            self.hang_up(descriptor)
