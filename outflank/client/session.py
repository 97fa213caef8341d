"""The client's loop."""

from collections.abc import Callable
from typing import Protocol

from outflank.client.player import Player
from outflank.protocol.messages import GAME, VERSION, Bye, FromServer, Hello, Leave, ToServer


class Connection(Protocol):
    def send(self, message: ToServer) -> None: ...
    def receive(self) -> FromServer | None: ...
    def waiting(self) -> list[FromServer]: ...


def greeting(name: str, token: str = "") -> Hello:
    return Hello(VERSION, GAME, "agent", name, token)


def play(connection: Connection, player: Player, observe: Callable[[FromServer], None] | None = None) -> str:
    """Play until the server says goodbye, and return its reason."""
    try:
        while True:
            if (first := connection.receive()) is None:
                continue
            messages = [first, *connection.waiting()] if len(player.games) > 1 else [first]
            if observe:
                for message in messages:
                    observe(message)
            for answer in player.handle(messages):
                connection.send(answer)
            for message in messages:
                if isinstance(message, Bye):
                    return message.reason
    except KeyboardInterrupt:
        connection.send(Leave())
        raise
