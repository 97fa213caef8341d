"""An agent's or a monitor's connection to a server: greeting, refusal, silence and coming back."""

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple, Self

import zmq

from outflank.games.wire import Wire
from outflank.protocol import limits
from outflank.protocol.codec import ProtocolError, decode_from_server, encode
from outflank.protocol.messages import (
    VERSION,
    Bye,
    FromServer,
    Hello,
    Ping,
    Refused,
    ToServer,
    Update,
    Welcome,
)
from outflank.protocol.sockets import DONTWAIT, ConnectionEvents, Context, Socket, client_socket
from outflank.support.errors import OutflankError

if TYPE_CHECKING:
    from outflank.protocol.keys import ClientKeys
if TYPE_CHECKING:
    from outflank.protocol.keys import ClientKeys

_RETRY_SECONDS = 0.2
_KEY_MISMATCH = "one side uses keys and the other does not, or --server-key is not this server's key"


class ServerGoneError(OutflankError):
    """No server answered within the connection's patience."""


class Connection:
    """A client's ZeroMQ socket, which greets the server, and does so again after a lost connection.

    Use it in a `with` block, and call `receive` and `send`. `patience` is how many seconds to keep trying for a
    server that is not there. `wire` is that of the game that an agent plays.
    """

    def __init__(
        self,
        endpoint: str,
        hello: Hello,
        *,
        patience: float,
        wire: Wire | None = None,
        keys: "ClientKeys | None" = None,
        notify: Callable[[str], None] = lambda text: None,
    ) -> None:
        self.address = endpoint.removeprefix("tcp://")
        self._endpoint, self._hello, self._keys = endpoint, hello, keys
        self.patience, self._notify = patience, notify
        self._wire = wire
        self._context: Context = zmq.Context()
        self._socket: Socket = client_socket(self._context, endpoint, keys)
        self._events = ConnectionEvents(self._socket)
        self._connected = self._is_closed = False
        self._quiet_since: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._events.close()
        self._socket.close(linger=None if self._connected else 0)
        self._context.term()

    def send(self, message: ToServer) -> None:
        try:
            self._socket.send(encode(message), DONTWAIT)
        except zmq.Again:
            self._quiet_since = float("-inf")  # the server asks again for whatever it missed

    def receive(self) -> FromServer | None:
        """The next message, or None after a moment without one. Each new connection begins with `Welcome`."""
        if not self._connected:
            return self._connect()
        try:
            data = self._socket.recv()
        except zmq.Again:
            self._check_server_is_there()
            return None
        self._quiet_since = None
        return self._decode(data)

    def waiting(self) -> list[FromServer]:
        """The messages that have already arrived."""
        messages = []
        while self._socket.poll(0):
            messages.append(self._decode(self._socket.recv()))
        return messages

    def _decode(self, data: bytes) -> FromServer:
        try:
            return decode_from_server(data, self._wire)
        except ProtocolError as error:
            raise OutflankError(f"{self.address} sent something that is not Outflank's: {error}") from None

    def _check_server_is_there(self) -> None:
        now = time.monotonic()
        if self._quiet_since is None:
            self._quiet_since = now
        # On one machine a closed connection always shows, and silence only means a suspended server.
        silent = self._endpoint.startswith("tcp") and now - self._quiet_since > limits.SILENCE_SECONDS
        self._is_closed |= any(event == zmq.EVENT_DISCONNECTED for event, _ in self._events.drain())
        if (silent or self._is_closed) and not self._socket.poll(0):  # a farewell may have come just before
            self._connected = False
            self._notify(f"lost the server at {self.address}")

    def _connect(self) -> Welcome:
        began = time.monotonic()
        broken_handshakes, announced = 0, False
        while True:
            answer = self._greet()
            if isinstance(answer, Welcome):
                self._hello.token, self._hello.name = answer.token, answer.name
                self._connected, self._is_closed, self._quiet_since = True, False, None
                return answer
            # A server that is just closing can break a handshake too, so one is no proof.
            broken_handshakes = broken_handshakes + 1 if answer else 0
            if broken_handshakes == 3:
                raise OutflankError(f"the server at {self.address} refused us: {answer}")
            if time.monotonic() - began >= self.patience and not answer:
                raise ServerGoneError(f"no Outflank server answers at {self.address}")
            if not announced and not answer:
                announced = True
                self._notify(f"waiting for a server at {self.address}")
            time.sleep(_RETRY_SECONDS)

    def _greet(self) -> Welcome | str:
        """One attempt. A failure is the likely cause of a broken handshake, or "" if nobody answered."""
        self._events.close()
        self._socket.close(linger=0)
        self._socket = client_socket(self._context, self._endpoint, self._keys)
        self._events = ConnectionEvents(self._socket)
        self._socket.connect(self._endpoint)
        self.send(self._hello)
        shook_hands = False
        deadline = time.monotonic() + limits.GREETING_SECONDS
        while time.monotonic() < deadline:
            if self._socket.poll(50):
                answer = self._decode(self._socket.recv())
                if isinstance(answer, Refused):
                    raise OutflankError(f"the server at {self.address} refused us: {answer.reason}")
                return answer if isinstance(answer, Welcome) else ""
            for event, _ in self._events.drain():
                shook_hands |= event == zmq.EVENT_HANDSHAKE_SUCCEEDED
                if event == zmq.EVENT_HANDSHAKE_FAILED_AUTH:
                    raise OutflankError(
                        f"the server at {self.address} refused us: our key is not on its list"
                    )
                if event == zmq.EVENT_DISCONNECTED:
                    return "" if shook_hands else f"{_KEY_MISMATCH}, or it is full"
                if event == zmq.EVENT_CLOSED:
                    return ""
        return ""


class Gone(NamedTuple):
    """Stands among the updates when the server has gone, with the reason."""

    reason: str


def connect_monitor(
    endpoint: str, keys: "ClientKeys | None" = None, token: str = "", wait: float = 0
) -> Connection:
    hello = Hello(VERSION, "", "monitor", token=token, any_game=True)
    return Connection(endpoint, hello, patience=wait, keys=keys)


def updates(connection: Connection) -> Iterator[Update | Gone | None]:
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
