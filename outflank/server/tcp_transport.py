"""The TCP port, for remote agents and monitors: a ZeroMQ ROUTER socket, and who may reach it on what terms."""

import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import zmq
from zmq.utils import z85

from outflank.protocol import address, limits
from outflank.protocol.codec import encode
from outflank.protocol.keys import KeyPair, Members, read_key_pair, read_members
from outflank.protocol.messages import FromServer
from outflank.protocol.sockets import (
    DONTWAIT,
    EVENTS,
    MORE_DONTWAIT,
    POLLIN,
    ConnectionEvents,
    Context,
    Socket,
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


@dataclass(frozen=True)
class Access:
    """The address to listen on, and the keys that decide who may connect. `of` builds it from the flags."""

    host: str = address.DEFAULT_HOST
    port: int | None = None
    """None takes the default port if it is free, and otherwise any. 0 takes any."""
    keys: KeyPair | None = None
    members: Members | None = None

    @classmethod
    def of(cls, host: str, port: int | None, key: str | None, allow: str | None, insecure: bool) -> Self:
        if key and allow:
            return cls(host, port, read_key_pair(Path(key)), read_members(Path(allow)))
        if key or allow:
            raise OutflankError(
                "give both --key (the server's .key_secret file) and --allow (who may connect)"
            )
        if not insecure and not address.is_loopback(host):
            raise OutflankError(
                f"listening on {host} lets other machines in. Give --key and --allow (see `outflank keys --help`), "
                "or --insecure to let anyone take any name"
            )
        return cls(host, port)

    def endpoint(self, port: int) -> str:
        return f"tcp://{address.join(address.resolve(self.host), port or '*')}"


# Answers libzmq's questions about client keys (ZAP, RFC 27). Without that, CURVE admits any key. pyzmq's own
# authenticator needs an asyncio loop that can watch sockets, which Windows' default loop cannot.


def start_authenticator(context: Context, members: Members) -> None:
    """Call it before binding. Its thread ends with the context."""
    socket = context.socket(zmq.REP)
    socket.linger = 0
    socket.bind("inproc://zeromq.zap.01")
    threading.Thread(target=_answer, args=(socket, members), name="outflank-keys", daemon=True).start()


def _answer(socket: Socket, members: Members) -> None:
    with socket, suppress(zmq.ContextTerminated):
        while True:
            version, request, _domain, _address, _route, mechanism, *credentials = socket.recv_multipart()
            key = z85.encode(credentials[0]) if mechanism == b"CURVE" else b""
            # The status, its text, and the User-Id that the client's messages will carry.
            verdict = (
                [b"200", b"OK", key] if key and members.knows(key.decode()) else [b"400", b"Unknown key", b""]
            )
            socket.send_multipart([version, request, *verdict, b""])
