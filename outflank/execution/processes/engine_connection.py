"""The connection of a local agent that is an outside engine."""

from outflank.agents.outside.traffic import TRAFFIC
from outflank.games.wire import Wire
from outflank.protocol.local import LocalConnection
from outflank.protocol.messages import Hello, ToServer


class EngineConnection(LocalConnection):
    """Sends the engine's lines ahead of each message, so that a forfeit's evidence has them."""

    def __init__(self, endpoint: str, hello: Hello, wire: Wire) -> None:
        super().__init__(endpoint, hello, wire)
        TRAFFIC.connect(super().send)

    def send(self, message: ToServer) -> None:
        if not isinstance(message, Hello):
            TRAFFIC.flush()
        super().send(message)
