"""A local agent's connection to the runner's private socket."""

import threading
from collections import deque
from contextlib import suppress

from outflank.games.wire import Wire
from outflank.protocol import zmtp
from outflank.protocol.codec import decoder_from_server, encode
from outflank.protocol.messages import FromServer, Hello, Refused, ToServer
from outflank.support.errors import OutflankError
from outflank.support.system.sockets import READ, connect_locally, new_poller


class LocalConnection:
    """Has the methods of `Connection`, and greets the server again if it is hung up on."""

    def __init__(self, endpoint: str, hello: Hello, wire: Wire) -> None:
        self._decode = decoder_from_server(wire.row_type).decode
        self._endpoint, self._hello = endpoint, hello
        self._messages: deque[bytes] = deque()
        self._connect()

    def _connect(self) -> None:
        self._reader, self._poller = zmtp.Reader(), new_poller()
        try:
            self._socket = connect_locally(self._endpoint)
            self._poller.register(self._socket.fileno(), READ)
            self._socket.sendall(zmtp.handshake(b"DEALER"))
            while not self._reader.is_ready:
                if not self._read(None):
                    raise ConnectionError
        except OSError:
            raise OutflankError("the server is gone") from None
        self.send(self._hello)

    def close(self) -> None:
        self._socket.close()

    def send(self, message: ToServer) -> None:
        try:  # noqa: SIM105 - `suppress` is slow for a hot path
            self._socket.sendall(zmtp.frame(encode(message)))
        except ConnectionError:
            pass  # `receive` notices, and the server asks again

    def receive(self) -> FromServer:
        while not self._messages:
            if not self._read(None):
                self._socket.close()
                self._connect()
        message: FromServer = self._decode(self._messages.popleft())
        if type(message) is Refused:
            raise OutflankError(f"the server refused us: {message.reason}")
        return message

    def waiting(self) -> list[FromServer]:
        while self._read(0):
            pass
        return [self.receive() for _ in range(len(self._messages))]

    def _read(self, milliseconds: int | None) -> bool:
        # Linux would wake a process that waits in `recv` once more for each move, when the server reads its reply.
        if not self._poller.poll(milliseconds):
            return False
        try:
            more = self._socket.recv(1 << 16)
        except ConnectionError:
            return False
        self._messages += self._reader.feed(more)
        return bool(more)


class SharedConnection(LocalConnection):
    """One on which any thread may send."""

    def __init__(self, endpoint: str, hello: Hello, wire: Wire) -> None:
        self._lock = threading.RLock()
        super().__init__(endpoint, hello, wire)

    def _connect(self) -> None:
        with self._lock:
            super()._connect()

    def send(self, message: ToServer) -> None:
        with self._lock, suppress(OSError):  # `receive` may just have closed the socket
            super().send(message)
