"""A listening socket, and its defence against connections that waste the server's time."""

import errno
import os
import socket
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import zmq

from outflank.errors import OutflankError
from outflank.protocol import limits
from outflank.protocol.codec import encode
from outflank.protocol.keys import KeyPair
from outflank.protocol.messages import FromServer
from outflank.protocol.sockets import DONTWAIT, MORE_DONTWAIT, ConnectionEvents, Context, server_socket


class AddressInUseError(OutflankError):
    pass


class Caller(NamedTuple):
    """A routing id says where to answer, and only a CURVE key says who is there."""

    route: bytes
    key: str


class Door:
    def __init__(self, context: Context, endpoint: str, keys: KeyPair | None = None) -> None:
        self.socket = server_socket(context, endpoint, keys)
        self.is_secure = keys is not None
        self._events = ConnectionEvents(self.socket)
        self._open: set[int] = set()
        self._strangers: dict[int, float] = {}
        self._strikes: Counter[int] = Counter()
        self._strikes_since = 0.0
        try:
            self.socket.bind(endpoint)
        except zmq.ZMQError as error:
            self.close()
            address = endpoint.removeprefix("tcp://")
            if error.errno == errno.EADDRINUSE:
                raise AddressInUseError(f"{address} is already in use; choose another --port") from None
            raise OutflankError(f"cannot listen on {address}: {zmq.strerror(error.errno or 0)}") from None
        self.endpoint = self.socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def close(self) -> None:
        self._events.close()
        self.socket.close()

    def receive(self) -> tuple[Caller, zmq.Frame, bool]:
        """The caller, its first frame, and whether that was all of the message. One must be waiting."""
        route = self.socket.recv(DONTWAIT)
        frame = last = self.socket.recv(DONTWAIT, copy=False)
        while last.more:
            last = self.socket.recv(DONTWAIT, copy=False)
        key = str(frame.get("User-Id")) if self.is_secure else ""
        return Caller(route, key), frame, last is frame

    def send(self, route: bytes, message: FromServer | bytes) -> bool:
        """False if the peer is gone, or has stopped reading."""
        try:
            self.socket.send(route, MORE_DONTWAIT)
        except zmq.ZMQError as error:
            if error.errno in (zmq.EHOSTUNREACH, zmq.EAGAIN):
                return False
            raise
        self.socket.send(message if isinstance(message, bytes) else encode(message), DONTWAIT)
        return True

    def admit(self, frame: zmq.Frame, now: float) -> None:
        """The connection that sent this frame may stay."""
        self._follow_connections(now)
        self._strangers.pop(_descriptor(frame), None)

    def strike(self, frame: zmq.Frame) -> None:
        """Count a useless message against its connection."""
        descriptor = _descriptor(frame)
        before = self._strikes[descriptor]
        self._strikes[descriptor] += 1 + len(frame) // 4096
        if before <= limits.STRIKES_A_SECOND < self._strikes[descriptor]:
            self._hang_up(descriptor)

    def tick(self, now: float) -> None:
        self._follow_connections(now)
        for descriptor, since in list(self._strangers.items()):
            if now - since > limits.GREETING_SECONDS:
                self._hang_up(descriptor)
        if now - self._strikes_since > 1:
            self._strikes.clear()
            self._strikes_since = now

    def _follow_connections(self, now: float) -> None:
        for event, descriptor in self._events.drain():
            if event == zmq.EVENT_ACCEPTED:
                self._open.add(descriptor)
                self._strangers[descriptor] = now
                self._strikes.pop(descriptor, None)
            elif event == zmq.EVENT_DISCONNECTED:
                self._open.discard(descriptor)
                self._strangers.pop(descriptor, None)
        # The oldest strangers go first, so that idle connections cannot keep a member out.
        for descriptor in list(self._strangers)[: max(0, len(self._open) - limits.CONNECTIONS)]:
            self._hang_up(descriptor)

    def _hang_up(self, descriptor: int) -> None:
        """ZeroMQ cannot drop one peer, but it notices when the peer's socket is shut."""
        self._strangers.pop(descriptor, None)
        self._open.discard(descriptor)
        with suppress(OSError):
            copy = os.dup(descriptor)
            try:
                connection = socket.socket(fileno=copy)
            except OSError:
                os.close(copy)
                raise
            with connection:
                # The descriptor may have been closed and given to something else.
                name = connection.getsockname()
                if name and self.endpoint.endswith(f":{name[1]}" if isinstance(name, tuple) else f"//{name}"):
                    connection.shutdown(socket.SHUT_RDWR)


def _descriptor(frame: zmq.Frame) -> int:
    try:
        return int(frame.get(zmq.SRCFD))
    except zmq.ZMQError:
        return -1
