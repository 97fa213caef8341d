"""The TCP port, for remote agents and monitors: a ZeroMQ ROUTER socket."""

import socket
from contextlib import suppress
from typing import NamedTuple

import zmq

from outflank.protocol import limits
from outflank.protocol.codec import encode
from outflank.protocol.keys import KeyPair
from outflank.protocol.messages import FromServer
from outflank.protocol.sockets import (
    DONTWAIT,
    EVENTS,
    MORE_DONTWAIT,
    POLLIN,
    ConnectionEvents,
    Context,
    server_socket,
)
from outflank.server.transport import Arrival, Caller, Transport
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.system import IS_WINDOWS

# For the database, ZeroMQ's own use and imports, and for connections that were accepted but not yet counted.
_RESERVED = 48
_SPARE_LOCAL, _FEWEST_PUBLIC = 4, 4
_MOST_AT_ONCE = 16
# Out of descriptors, ZeroMQ would report failures to accept faster than they can be read.
_EVENTS = zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED | zmq.EVENT_BIND_FAILED


class AddressInUseError(OutflankError):
    """Another program listens on that port."""


class TcpTransport(Transport):
    """A bound ROUTER socket. Call `arrivals` while `may_have_messages` is set, or when `descriptor` is ready."""

    def __init__(self, context: Context, endpoint: str, keys: KeyPair | None, most_connections: int) -> None:
        super().__init__(most_connections)
        self._socket = server_socket(context, endpoint, keys)
        self._is_secure = keys is not None
        self._ignored: set[int] = set()
        """The connections that could not be hung up on."""
        self._events = ConnectionEvents(self._socket, _EVENTS)
        try:
            self._socket.bind(endpoint)
        except zmq.ZMQError as error:
            # Sending the event of the failure can overwrite errno, but the event holds the true one.
            code = dict(self._events.drain()).get(zmq.EVENT_BIND_FAILED, error.errno or 0)
            self.close()
            address = endpoint.removeprefix("tcp://")
            if code == zmq.EADDRINUSE:
                raise AddressInUseError(f"{address} is already in use; choose another --port") from None
            raise OutflankError(f"cannot listen on {address}: {zmq.strerror(code)}") from None
        self.endpoint = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        self.descriptor = self._socket.fileno()
        self.events_descriptor = self._events.socket.fileno()
        """When it is ready, call `follow_connections`."""
        self.may_have_messages = True
        """ZeroMQ's descriptor signals only a change, and any use of the socket may swallow the signal."""

    def close(self) -> None:
        self._events.close()
        self._socket.close()

    def arrivals(self) -> list[Arrival]:
        arrived: list[Arrival] = []
        while len(arrived) < _MOST_AT_ONCE and int(self._socket.get(EVENTS)) & POLLIN:
            route = self._socket.recv(DONTWAIT)
            frame = last = self._socket.recv(DONTWAIT, copy=False)
            while last.more:
                last = self._socket.recv(DONTWAIT, copy=False)
            key = str(frame.get("User-Id")) if self._is_secure else ""
            arrived.append((Caller(route, key), _descriptor(frame), frame.bytes if last is frame else None))
        self.may_have_messages = len(arrived) == _MOST_AT_ONCE
        return [arrival for arrival in arrived if arrival[1] not in self._ignored]

    def send(self, route: bytes, message: FromServer | bytes) -> bool:
        self.may_have_messages = True
        try:
            self._socket.send(route, MORE_DONTWAIT)
        except zmq.ZMQError as error:
            if error.errno in (zmq.EHOSTUNREACH, zmq.EAGAIN):
                return False
            raise
        self._socket.send(message if isinstance(message, bytes) else encode(message), DONTWAIT)
        return True

    def admit(self, descriptor: int, now: float) -> None:
        self.follow_connections(now)
        super().admit(descriptor, now)

    def tick(self, now: float) -> None:
        self.follow_connections(now)
        super().tick(now)

    def follow_connections(self, now: float) -> None:
        for event, descriptor in self._events.drain():
            self._ignored.discard(descriptor)  # it has closed, and its number may be another's now
            if event == zmq.EVENT_ACCEPTED:
                self._opened(descriptor, now)
            elif event == zmq.EVENT_DISCONNECTED:
                self._closed(descriptor)
            self._make_room()

    def hang_up(self, descriptor: int) -> None:
        """ZeroMQ cannot drop one peer, but it notices when the peer's socket is shut."""
        self._closed(descriptor)
        if IS_WINDOWS:  # where libzmq would end the whole process on finding its socket shut
            self._ignored.add(descriptor)
            return
        with suppress(OSError):
            # Borrowed, not duplicated, because this must work when the process has no descriptor left.
            connection = socket.socket(fileno=descriptor)
            try:
                # The descriptor may have been closed and given to something else.
                name = connection.getsockname()
                if isinstance(name, tuple) and self.endpoint.endswith(f":{name[1]}"):
                    connection.shutdown(socket.SHUT_RDWR)
            finally:
                connection.detach()


def _descriptor(frame: zmq.Frame) -> int:
    try:
        return int(frame.get(zmq.SRCFD))
    except zmq.ZMQError:
        return -1


class Capacity(NamedTuple):
    """How many connections each of the server's two sockets may have."""

    local: int
    public: int


def capacity_for(local_processes: int) -> Capacity:
    local = local_processes + _SPARE_LOCAL
    needed = _RESERVED + local + _FEWEST_PUBLIC
    if (allowed := system.most_open_files(needed)) is None:
        return Capacity(local, limits.CONNECTIONS)
    if allowed < needed:
        advice = "Lower -j" if system.IS_WINDOWS else "Raise `ulimit -n`, or lower -j"
        raise OutflankError(f"this needs {needed} open files, and the limit is {allowed}. {advice}")
    return Capacity(local, min(limits.CONNECTIONS, allowed - _RESERVED - local))
