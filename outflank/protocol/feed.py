"""A monitor's connection to the server."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from outflank.protocol import limits
from outflank.protocol.connection import Connection, ServerGoneError
from outflank.protocol.messages import VERSION, Bye, Hello, Ping, Update

if TYPE_CHECKING:
    from outflank.protocol.keys import ClientKeys

_RETRY_SECONDS = 0.25


class Gone(NamedTuple):
    """Stands among the updates when the server has gone, with the reason."""

    reason: str


def connect(endpoint: str, keys: "ClientKeys | None" = None, token: str = "", wait: float = 0) -> Connection:
    hello = Hello(VERSION, "", "monitor", token=token, any_game=True)
    return Connection(endpoint, hello, patience=wait, keys=keys)


def news(connection: Connection) -> Iterator[Update | Gone | None]:
    """Without end, and None after each quiet moment. It picks up a server that comes back."""
    connection.patience, ping_due, farewell = 0, 0.0, ""
    while True:
        try:
            message = connection.receive()
        except ServerGoneError:
            yield Gone(farewell or "the server is gone")
            time.sleep(_RETRY_SECONDS)
            continue
        if time.monotonic() > ping_due:
            ping_due = time.monotonic() + limits.PING_SECONDS
            connection.send(Ping())
        if isinstance(message, Bye):
            farewell = message.reason
            yield Gone(farewell)
        elif isinstance(message, Update):
            farewell = ""
            yield message
        else:
            yield None
