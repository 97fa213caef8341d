"""A local agent's connection to the runner's private Unix socket."""

import socket
from collections import deque

from outflank.games.wire import Wire
from outflank.protocol import zmtp
from outflank.protocol.codec import decoder_from_server, encode
from outflank.protocol.messages import FromServer, Hello, Refused, ToServer
from outflank.support.errors import OutflankError


class LocalConnection:
    """Has the methods of `Connection`, and greets the server again if it is hung up on."""

    def __init__(self, endpoint: str, hello: Hello, wire: Wire) -> None:
        self._decode = decoder_from_server(wire.row_type).decode
        self._path, self._hello = endpoint.removeprefix("ipc://"), hello
        self._messages: deque[bytes] = deque()
        self._connect()

    def _connect(self) -> None:
        self._socket, self._reader = socket.socket(socket.AF_UNIX), zmtp.Reader()
        try:
            self._socket.connect(self._path)
            self._socket.sendall(zmtp.handshake(b"DEALER"))
            while not self._reader.is_ready:
                if not self._read(0):
                    raise ConnectionError
        except OSError:
            self._socket.close()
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
            if not self._read(0):
                self._socket.close()
                self._connect()
        message: FromServer = self._decode(self._messages.popleft())
        if type(message) is Refused:
            raise OutflankError(f"the server refused us: {message.reason}")
        return message

    def waiting(self) -> list[FromServer]:
        while self._read(socket.MSG_DONTWAIT):
            pass
        return [self.receive() for _ in range(len(self._messages))]

    def _read(self, flags: int) -> bool:
        try:
            more = self._socket.recv(1 << 16, flags)
        except (BlockingIOError, ConnectionError):
            return False
        self._messages += self._reader.feed(more)
        return bool(more)
