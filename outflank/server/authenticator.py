"""Answers libzmq's questions about client keys (ZAP, RFC 27). Without that, CURVE admits any key.

pyzmq's own authenticator needs an asyncio loop that can watch sockets, which Windows' default loop cannot.
"""

import threading
from contextlib import suppress

import zmq
from zmq.utils import z85

from outflank.protocol.keys import Members
from outflank.protocol.sockets import Context, Socket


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
