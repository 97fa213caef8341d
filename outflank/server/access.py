"""Who may reach the server from outside, and on what terms."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import zmq
from zmq.utils import z85

from outflank.protocol import address
from outflank.protocol.keys import KeyPair, Members, read_key_pair, read_members
from outflank.protocol.sockets import Context, Socket
from outflank.support.errors import OutflankError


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
