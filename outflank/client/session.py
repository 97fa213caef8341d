"""The client's loop."""

from collections.abc import Callable
from typing import Protocol

from outflank.client.player import Player
from outflank.games.spec import RulesSpec
from outflank.protocol.messages import VERSION, Bye, FromServer, Hello, Leave, ToServer, Turns, game_name


class Connection(Protocol):
    """What `play` needs of a connection, whether it is local or over TCP."""

    def send(self, message: ToServer) -> None: ...
    def receive(self) -> FromServer | None: ...
    def waiting(self) -> list[FromServer]: ...


def greeting(name: str, rules: RulesSpec, token: str = "") -> Hello:
    hello = Hello(VERSION, game_name(rules), "agent", name, token)
    if rules.identity != hello.game:
        hello.rules = rules.identity
    return hello


def play(connection: Connection, player: Player, observe: Callable[[FromServer], None] | None = None) -> str:
    """Play until the server says goodbye, and return its reason."""
    player.send_at_once = connection.send
    try:
        while True:
            if (first := connection.receive()) is None:
                continue
            if type(first) is Turns and len(player.games) == 1 and not observe:  # nearly every message
                for answer in player.answer(first.turns):
                    connection.send(answer)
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
