"""The socket for the runner's own processes. As a Unix socket it is closed to other users, and fits in a sandbox."""

import shutil
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from outflank.protocol import limits, zmtp
from outflank.protocol.codec import ProtocolError, encode
from outflank.protocol.messages import FromServer
from outflank.server.transport import Arrival, Caller, Transport
from outflank.support.system.sockets import READ, WRITE, Poller, listen_locally, private_folder

_MOST_UNSENT_BYTES = 8 * limits.MESSAGE_BYTES
_FAREWELL_SECONDS = 0.5


@dataclass(slots=True, eq=False)
class _Connection:
    socket: socket.socket
    caller: Caller
    reader: zmtp.Reader = field(default_factory=zmtp.Reader)
    unsent: bytearray = field(default_factory=bytearray)


class LocalTransport(Transport):
    """A listening socket and its connections. Their descriptors are in `poller`; pass each event to `arrivals`."""

    def __init__(self, poller: Poller, most_connections: int) -> None:
        super().__init__(most_connections)
        self.folder = private_folder()
        self._listener, self.endpoint = listen_locally(self.folder, limits.CONNECTIONS)
        self._listener.setblocking(False)
        self._poller, self._routes = poller, count()
        self._connections: dict[int, _Connection] = {}
        self._by_route: dict[bytes, _Connection] = {}
        poller.register(self._listener.fileno(), READ)

    def close(self) -> None:
        for descriptor, connection in list(self._connections.items()):
            connection.socket.settimeout(_FAREWELL_SECONDS)
            with suppress(OSError):
                connection.socket.sendall(connection.unsent)
            self.hang_up(descriptor)
        self._listener.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def arrivals(self, descriptor: int, events: int, now: float) -> list[Arrival]:
        if (connection := self._connections.get(descriptor)) is None:
            self._accept(now)
            return []
        try:
            if events == WRITE:
                del connection.unsent[: connection.socket.send(connection.unsent)]
                if not connection.unsent:
                    self._poller.modify(descriptor, READ)
                return []
            if not (more := connection.socket.recv(1 << 16)):
                raise ConnectionError
            messages = connection.reader.feed(more)
            if len(messages) == 1:
                return [(connection.caller, descriptor, messages[0])]
            if not messages and len(more) < 4096:
                self.strike(descriptor, 0)
            return [(connection.caller, descriptor, message) for message in messages]
        except BlockingIOError:
            pass
        except (OSError, ProtocolError):
            self.hang_up(descriptor)
        return []

    def send(self, route: bytes, message: FromServer | bytes) -> bool:
        if (connection := self._by_route.get(route)) is None:
            return False
        return self._write(connection, zmtp.frame(message if isinstance(message, bytes) else encode(message)))

    def hang_up(self, descriptor: int) -> None:
        self._closed(descriptor)
        if connection := self._connections.pop(descriptor, None):
            del self._by_route[connection.caller.route]
            self._poller.unregister(descriptor)
            connection.socket.close()

    def _accept(self, now: float) -> None:
        try:
            accepted, _ = self._listener.accept()
        except OSError:
            return
        accepted.setblocking(False)
        connection = _Connection(accepted, Caller(next(self._routes).to_bytes(8), ""))
        self._connections[accepted.fileno()] = self._by_route[connection.caller.route] = connection
        self._poller.register(accepted.fileno(), READ)
        self._opened(accepted.fileno(), now)
        self._write(connection, zmtp.handshake(b"ROUTER"))
        self._make_room()

    def _write(self, connection: _Connection, data: bytes) -> bool:
        try:
            sent = 0 if connection.unsent else connection.socket.send(data)
        except BlockingIOError:
            sent = 0
        except OSError:  # what it said before it went can still be read
            return False
        if sent < len(data):
            connection.unsent += data[sent:]
            self._poller.modify(connection.socket.fileno(), READ | WRITE)
            if len(connection.unsent) > _MOST_UNSENT_BYTES:
                self.hang_up(connection.socket.fileno())
                return False
        return True
