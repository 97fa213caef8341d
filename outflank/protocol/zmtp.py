"""ZeroMQ's wire format (ZMTP 3.0, RFC 23, no security), for the sockets between a runner and its agents.

libzmq hands each message to a thread of its own, and waking those threads costs more than a quick agent's move.
Either end can be a real ZeroMQ socket.
"""

from outflank.protocol import limits
from outflank.protocol.codec import ProtocolError

_MORE, _LONG, _COMMAND = 1, 2, 4
_GREETING = b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(20, b"\0") + bytes(32)
_SHORT_HEADERS = {length: bytes((0, length)) for length in range(256)}


def frame(body: bytes) -> bytes:
    if len(body) < 256:
        return _SHORT_HEADERS[len(body)] + body
    return bytes((_LONG,)) + len(body).to_bytes(8) + body


def handshake(socket_type: bytes) -> bytes:
    ready = b"\x05READY\x0bSocket-Type" + len(socket_type).to_bytes(4) + socket_type
    return _GREETING + bytes((_COMMAND, len(ready))) + ready


class Reader:
    """Bytes in, as they arrive; whole messages out."""

    def __init__(self) -> None:
        self.is_ready = False
        """Whether the other end's handshake is complete."""
        self._unread, self._has_greeted = b"", False

    def feed(self, more: bytes) -> list[bytes]:
        if self.is_ready and not self._unread and more[:2] == _SHORT_HEADERS.get(len(more) - 2):
            return [more[2:]]  # exactly one short message, as for nearly every move
        data, at, messages = self._unread + more, 0, []
        if not self._has_greeted and len(data) >= len(_GREETING):
            if data[0] != 0xFF or data[10] < 3 or data[12:32] != _GREETING[12:32]:
                raise ProtocolError("this is not ZMTP 3 without security")
            at, self._has_greeted = len(_GREETING), True
        while self._has_greeted and len(data) - at >= 2:
            flags = data[at]
            start = at + (9 if flags & _LONG else 2)
            length = int.from_bytes(data[at + 1 : start])
            if flags & _MORE or length > limits.MESSAGE_BYTES:
                raise ProtocolError(f"a message must be one frame of at most {limits.MESSAGE_BYTES} bytes")
            if start + length > len(data):
                break
            at = start + length
            if flags & _COMMAND:
                self.is_ready = True
            else:
                messages.append(data[start:at])
        self._unread = data[at:]
        return messages
