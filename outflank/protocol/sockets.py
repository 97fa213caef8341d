"""Every socket option, in one place."""

import struct
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias

import zmq

from outflank.protocol import limits

if TYPE_CHECKING:
    from outflank.protocol.keys import ClientKeys, KeyPair

Socket: TypeAlias = "zmq.Socket[bytes]"
Context: TypeAlias = "zmq.Context[Socket]"

# Plain ints, because pyzmq's enums are slow to combine in a hot loop.
DONTWAIT = int(zmq.DONTWAIT)
MORE_DONTWAIT = int(zmq.SNDMORE | zmq.DONTWAIT)
POLLIN, EVENTS = int(zmq.POLLIN), int(zmq.EVENTS)

# The default linger hangs at exit, and none at all loses the last message.
_LINGER_MS = 500
_RECEIVE_TIMEOUT_MS = 100


def _socket(context: Context, kind: int, endpoint: str) -> Socket:
    socket = context.socket(kind)
    socket.linger = _LINGER_MS
    socket.maxmsgsize = limits.MESSAGE_BYTES
    socket.ipv6 = endpoint.startswith("tcp://[")
    return socket


def server_socket(context: Context, endpoint: str, keys: "KeyPair | None") -> Socket:
    """Not yet bound. ROUTER_HANDOVER stays off, or one client could take another's routing id."""
    socket = _socket(context, zmq.ROUTER, endpoint)
    socket.router_mandatory = True  # or messages for a lost peer vanish without a word
    socket.rcvhwm = 8  # bounds the memory that a flood can take
    socket.sndhwm = 4 * limits.BATCH
    socket.handshake_ivl = int(1000 * limits.GREETING_SECONDS)
    # Unacknowledged pings end a dead connection. Windows soon gives up by itself, and Wine refuses the option.
    if sys.platform != "win32":
        socket.tcp_maxrt = int(2000 * limits.SILENCE_SECONDS)
    if keys:
        socket.curve_server = True
        socket.curve_secretkey = keys.secret.encode()
    return socket


def client_socket(context: Context, endpoint: str, keys: "ClientKeys | None") -> Socket:
    """Not yet connected, and good for one connection: the next one needs a new greeting."""
    socket = _socket(context, zmq.DEALER, endpoint)
    socket.reconnect_ivl = -1
    socket.rcvhwm = 0
    socket.rcvtimeo = _RECEIVE_TIMEOUT_MS
    if keys:
        socket.curve_serverkey = keys.server.encode()
        socket.curve_publickey = keys.own.public.encode()
        socket.curve_secretkey = keys.own.secret.encode()
    return socket


class ConnectionEvents:
    """What happens to a socket's connections. Create it before binding or connecting."""

    def __init__(self, socket: Socket, events: int = zmq.EVENT_ALL) -> None:
        self._watched = socket
        endpoint = f"inproc://events-{id(self)}-{socket.underlying}"
        socket.monitor(endpoint, events)
        self.socket: Socket = socket.context.socket(zmq.PAIR)
        self.socket.rcvhwm = 0  # a full queue would block ZeroMQ's own thread
        self.socket.connect(endpoint)

    def drain(self) -> Iterator[tuple[int, int]]:
        """Each event and its value, which is mostly a file descriptor."""
        while self.socket.poll(0):
            yield struct.unpack("=hi", self.socket.recv_multipart()[0])

    def close(self) -> None:
        self._watched.monitor(None, 0)
        self.socket.close(linger=0)
