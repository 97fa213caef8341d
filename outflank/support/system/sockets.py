"""Sockets between processes of one machine, and waiting for several at once."""

import select
import selectors
import socket
import sys
import tempfile
from pathlib import Path
from typing import Protocol

READ, WRITE = 1, 4
"""The values of `POLLIN` and `POLLOUT` on Linux."""
_LONGEST_PATH = 100


class Poller(Protocol):
    """The methods of `select.poll`. Only Linux is sure to have that, and it is the quickest."""

    def register(self, descriptor: int, events: int, /) -> None: ...
    def modify(self, descriptor: int, events: int, /) -> None: ...
    def unregister(self, descriptor: int, /) -> None: ...
    def poll(self, milliseconds: float | None, /) -> list[tuple[int, int]]: ...


class SelectPoller:
    """A `Poller` for any system. A socket that can be read is reported as that alone."""

    def __init__(self) -> None:
        self._selector = selectors.SelectSelector()

    def register(self, descriptor: int, events: int) -> None:
        self._selector.register(
            descriptor, selectors.EVENT_READ | (selectors.EVENT_WRITE if events & WRITE else 0)
        )

    def modify(self, descriptor: int, events: int) -> None:
        self.unregister(descriptor)
        self.register(descriptor, events)

    def unregister(self, descriptor: int) -> None:
        self._selector.unregister(descriptor)

    def poll(self, milliseconds: float | None) -> list[tuple[int, int]]:
        ready = self._selector.select(None if milliseconds is None else milliseconds / 1000)
        return [(key.fd, READ if events & selectors.EVENT_READ else WRITE) for key, events in ready]


def new_poller() -> Poller:
    if sys.platform == "linux":
        return select.poll()
    else:  # noqa: RET505 - for the type checker
        return SelectPoller()


def private_folder() -> Path:
    """New, and with a path that is short enough for a Unix socket in it."""
    is_short = sys.platform == "win32" or len(tempfile.gettempdir().encode()) + 30 < _LONGEST_PATH
    return Path(tempfile.mkdtemp(prefix="outflank-", dir=None if is_short else "/tmp"))


def listen_locally(folder: Path, backlog: int) -> tuple[socket.socket, str]:
    """A listening socket and its ZeroMQ endpoint. Windows has no Unix sockets, so there it is on the loopback."""
    if sys.platform == "win32":
        listener = socket.create_server(("127.0.0.1", 0), backlog=backlog)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # which its connections inherit
        endpoint = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
    else:
        listener = socket.create_server(str(folder / "socket"), family=socket.AF_UNIX, backlog=backlog)
        endpoint = f"ipc://{folder / 'socket'}"
    return listener, endpoint


def connect_locally(endpoint: str) -> socket.socket:
    """To an endpoint from `listen_locally`."""
    if sys.platform == "win32":
        connection = socket.create_connection(("127.0.0.1", int(endpoint.rpartition(":")[2])))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    else:
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(endpoint.removeprefix("ipc://"))
        except OSError:
            connection.close()
            raise
    return connection
