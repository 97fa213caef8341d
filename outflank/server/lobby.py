"""Who is connected: seats and their tokens, monitors, and the answer to a greeting."""

import logging
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from outflank.games.clock import TimeControl
from outflank.games.spec import RulesSpec
from outflank.protocol import limits
from outflank.protocol.keys import Members
from outflank.protocol.messages import VERSION, Bye, FromServer, Hello, Ping, Refused, Welcome, game_name
from outflank.server.seats import Seat
from outflank.server.transport import Caller, Transport
from outflank.support.text import shorten, suggestion

log = logging.getLogger(__name__)


@dataclass(slots=True, eq=False)
class Peer:
    """An agent's seat, or a monitor, and where it can be reached if it is connected."""

    seat: Seat | None
    token: str
    is_remote: bool
    connection: tuple[Transport, Caller] | None = None
    heard: float = 0.0
    """When a monitor last spoke; when an agent was last connected."""


class Lobby:
    """Holds every peer, by its connection and by its seat, and answers greetings.

    The owner calls `reserve` for each agent that it expects. A client then claims that seat with `greet`.
    """

    def __init__(self, rules: RulesSpec, members: Members | None) -> None:
        self._rules = rules
        self.peers: dict[tuple[Transport, Caller], Peer] = {}
        self.seats: dict[Seat, Peer] = {}
        self.remotes: dict[str, Seat] = {}
        self.seat_newcomer: Callable[[str], Seat] | None = None
        """If set, makes a seat for any name that asks for one."""
        self.site_token = secrets.token_hex(16)
        """Lets any number of monitors in at the local address."""
        self.is_private = False
        """If set, only the runner's own monitor may watch."""
        self._members = members
        self._tokens: dict[str, Peer] = {}

    def reserve(self, seat: Seat | None, *, is_remote: bool = False, now: float = 0.0) -> str:
        """A place for an agent, or for a monitor. Returns the secret that claims it."""
        peer = Peer(seat, secrets.token_hex(16), is_remote, heard=now)
        self._tokens[peer.token] = peer
        if seat:
            self.seats[seat] = peer
            if is_remote:
                self.remotes[seat.name] = seat
        return peer.token

    def reserve_remote(self, name: str, time_control: TimeControl, now: float) -> Seat:
        seat = Seat(name, time_control)
        self.reserve(seat, is_remote=True, now=now)
        return seat

    def release(self, seat: Seat, farewell: str) -> None:
        peer = self.seats.pop(seat)
        self.send(peer, Bye(farewell))
        self.disconnect(peer)
        del self._tokens[peer.token]

    def is_present(self, seat: Seat) -> bool:
        return self.seats[seat].connection is not None

    @property
    def monitors(self) -> list[Peer]:
        return [peer for peer in self.peers.values() if peer.seat is None]

    def send(self, peer: Peer, message: FromServer | bytes) -> bool:
        if peer.connection:
            transport, caller = peer.connection
            if not transport.send(caller.route, message):
                self.disconnect(peer)
        return peer.connection is not None

    def disconnect(self, peer: Peer) -> None:
        if peer.connection:
            del self.peers[peer.connection]
            peer.connection = None

    def greet(
        self, transport: Transport, caller: Caller, hello: Hello, now: float, *, is_remote: bool
    ) -> Peer | None:
        """Answer a greeting. Returns the peer if it was let in."""
        peer = self._place_for(hello, caller.key, is_remote)
        if isinstance(peer, str):
            log.info("refused the %s %r: %r", hello.role, hello.name, peer)
            transport.send(caller.route, Refused(peer))
            return None
        self.send(peer, Bye("another connection took this seat"))
        self.disconnect(peer)
        peer.connection, peer.heard = (transport, caller), now
        self.peers[peer.connection] = peer
        name, games = (peer.seat.name, list(peer.seat.sides)) if peer.seat else ("", [])
        log.info("welcomed the %s %r", hello.role, name)
        return peer if self.send(peer, Welcome(VERSION, name, peer.token, games)) else None

    def _place_for(self, hello: Hello, key: str, is_remote: bool) -> Peer | str:
        """The peer's place, or why it has none."""
        if hello.protocol != VERSION:
            return f"it speaks protocol {VERSION}, not {hello.protocol}"
        if not (hello.any_game and hello.role == "monitor"):
            if hello.game != game_name(self._rules):
                return f"it plays {game_name(self._rules)}, not {hello.game!r}"
            if hello.rules not in ("", self._rules.identity):
                return f"it plays {self._rules.identity}, not {shorten(hello.rules, 200)}"
        held = self._tokens.get(hello.token)
        if held and (held.is_remote != is_remote or (held.seat is None) != (hello.role == "monitor")):
            held = None
        if self.is_private and hello.role == "monitor" and not held:
            return "this event is graded, so only its own --watch shows it"
        if not is_remote:
            if hello.role == "monitor" and hello.token == self.site_token:
                return Peer(None, self.site_token, is_remote)
            return held or "this address is only for the runner's own processes"
        if hello.role == "monitor":
            full = len(self.monitors) >= limits.MONITORS
            return f"it already has {limits.MONITORS} monitors" if full else Peer(None, "", is_remote)
        name = held.seat.name if held and held.seat else hello.name
        if problem := limits.name_problem(name):
            return problem
        if self._members and self._members.agents.get(name) != key:
            return f"this key may not take the name {name!r}"
        return held or self._seat_named(name)

    def _seat_named(self, name: str) -> Peer | str:
        for number in count(1):
            candidate = name if number == 1 else f"{name[: limits.NAME_LENGTH - 4]}-{number}"
            if candidate not in self.remotes:
                break
            peer = self.seats[self.remotes[candidate]]
            # A key proves who is asking. Without one, only an empty seat can be taken.
            if self._members or not self.send(peer, Ping()):
                return peer
            if not self.seat_newcomer:
                return f"an agent named {name!r} is already connected"
        if not self.seat_newcomer:
            hint = f" {suggestion(name, self.remotes)}" if self.remotes else ""
            return f"this event has no remote agent named {name!r}.{hint}"[: limits.TEXT_LENGTH]
        if len(self.remotes) >= limits.CONNECTIONS:
            return f"it already has {limits.CONNECTIONS} agents"
        return self.seats[self.seat_newcomer(candidate)]
