"""A local agent's connection: ZeroMQ's wire format (ZMTP 3.0, RFC 23) spoken straight on a Unix socket.

libzmq hands each message to a thread of its own, and waking that thread twice a move costs more than the move.
"""

import socket
from collections import deque
from contextlib import suppress

from outflank.errors import OutflankError
from outflank.protocol.codec import decode_from_server, encode
from outflank.protocol.messages import FromServer, Hello, Refused, ToServer

_LONG, _COMMAND = 2, 4
_GREETING = b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(20, b"\0") + bytes(32)
_READY = b"\x05READY\x0bSocket-Type\0\0\0\x06DEALER"


def _frame(body: bytes, flags: int = 0) -> bytes:
    if len(body) < 256:
        return bytes((flags, len(body))) + body
    return bytes((flags | _LONG,)) + len(body).to_bytes(8) + body


class LocalConnection:
    """Has the methods of `Connection`, and greets the server again if it is hung up on."""

    def __init__(self, endpoint: str, hello: Hello) -> None:
        self._path, self._hello = endpoint.removeprefix("ipc://"), hello
        self._messages: deque[FromServer] = deque()
        self._connect()

    def _connect(self) -> None:
        self._socket, self._unread = socket.socket(socket.AF_UNIX), b""
        try:
            self._socket.connect(self._path)
            self._socket.sendall(_GREETING)
            self._socket.recv(len(_GREETING), socket.MSG_WAITALL)
            self._socket.sendall(_frame(_READY, _COMMAND))
            _, length = self._socket.recv(2, socket.MSG_WAITALL)
            self._socket.recv(length, socket.MSG_WAITALL)
        except (OSError, ValueError):
            self._socket.close()
            raise OutflankError("the server is gone") from None
        self.send(self._hello)

    def close(self) -> None:
        self._socket.close()

    def send(self, message: ToServer) -> None:
        with suppress(ConnectionError):  # `receive` notices, and the server asks again
            self._socket.sendall(_frame(encode(message)))

    def receive(self) -> FromServer:
        while not self._messages:
            if not self._read(0):
                self._socket.close()
                self._connect()
        if type(message := self._messages.popleft()) is Refused:
            raise OutflankError(f"the server refused us: {message.reason}")
        return message

    def waiting(self) -> list[FromServer]:
        while self._read(socket.MSG_DONTWAIT):
            pass
        messages, self._messages = list(self._messages), deque()
        return messages

    def _read(self, flags: int) -> bool:
        try:
            more = self._socket.recv(1 << 16, flags)
        except (BlockingIOError, ConnectionError):
            return False
        data, at = self._unread + more, 0
        while len(data) - at >= 2:
            start = at + (9 if data[at] & _LONG else 2)
            end = start + int.from_bytes(data[at + 1 : start])
            if end > len(data):
                break
            if not data[at] & _COMMAND:
                self._messages.append(decode_from_server(data[start:end]))
            at = end
        self._unread = data[at:]
        return bool(more)
