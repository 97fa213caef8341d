"""The socket loop: carries messages between the referee and its agents and monitors."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import zmq

from outflank.games.rules import Rules
from outflank.protocol import address, limits
from outflank.protocol.codec import ProtocolError, decode_to_server, encode, encoded_in_parts
from outflank.protocol.messages import (
    Board,
    Bye,
    Complaint,
    Done,
    EngineLines,
    Hello,
    Leave,
    Moves,
    Ping,
    Result,
    Status,
    ToServer,
    Update,
)
from outflank.protocol.sockets import Context
from outflank.server import views
from outflank.server.clock import ServerClock, Waiter
from outflank.server.lobby import Lobby, Peer
from outflank.server.local_transport import LocalTransport
from outflank.server.referee import Referee
from outflank.server.seats import Allowances, Outcome
from outflank.server.tcp_transport import (
    Access,
    AddressInUseError,
    TcpTransport,
    capacity_for,
    start_authenticator,
)
from outflank.server.trace import Trace
from outflank.server.transport import Arrival, Transport
from outflank.support.system.sockets import READ, new_poller

TICK_SECONDS = 0.02
_TICK_MILLISECONDS = int(1000 * TICK_SECONDS)
# With many boards, updates come less often, to keep them within this share of the referee's time. A paced
# event has time to spare, and people want to see each of its moves.
_UPDATE_SHARE = 0.01
_UPDATE_SECONDS, _LONGEST_UPDATE_SECONDS = 0.1, 0.5
_FAREWELL_SECONDS = 2.0

log = logging.getLogger(__name__)


class Server:
    """The referee, the lobby and two transports: `local` for the runner's own processes, and `tcp` for the rest.

    Its owner calls `step` or `step_until_news` again and again, and `tick` whenever `tick_is_due`.
    """

    def __init__(
        self, rules: Rules, allowances: Allowances, access: Access, local_processes: int = 0
    ) -> None:
        capacity = capacity_for(local_processes)
        self.referee = Referee(rules, allowances)
        self.lobby = Lobby(rules.spec, access.members)
        # Asked once, because it is on every move's path.
        self._logs_messages = log.isEnabledFor(logging.DEBUG)
        self.trace: Trace | None = None
        self.clock = ServerClock()
        self.has_news = False
        """Set when an agent joins or has finished its `end_game`; the owner clears it."""
        self.games_elsewhere: dict[int, list[Board]] = {}
        """Other servers' live boards, for monitors."""
        self._shown_results: deque[Outcome | Result] = deque(maxlen=limits.BOARDS_SHOWN)
        self._next_tick = self._next_ping = self._next_update = 0.0
        self._poller = new_poller()
        self._waiter = Waiter(self._poller)
        with ExitStack() as stack:
            context: Context = zmq.Context()
            stack.callback(context.term)
            self.local = LocalTransport(self._poller, capacity.local)
            stack.callback(self.local.close)
            self.tcp = self._open_tcp_transport(context, access, capacity.public)
            stack.callback(self.tcp.close)
            self._cleanup = stack.pop_all()
        self._poller.register(self.tcp.descriptor, READ)
        self._poller.register(self.tcp.events_descriptor, READ)

    @staticmethod
    def _open_tcp_transport(context: Context, access: Access, most: int) -> TcpTransport:
        if access.members:
            start_authenticator(context, access.members)
        if access.port is None:
            try:
                return TcpTransport(context, access.endpoint(address.DEFAULT_PORT), access.keys, most)
            except AddressInUseError:
                pass
        return TcpTransport(context, access.endpoint(access.port or 0), access.keys, most)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start_trace(self, folder: Path) -> Path:
        self.trace = Trace(folder)
        self._cleanup.callback(self.trace.close)
        return self.trace.path

    @property
    def address(self) -> str:
        return self.tcp.endpoint.removeprefix("tcp://")

    def step(self) -> list[Outcome]:
        """Send what is due, take in what has arrived or soon does, and return the games that ended."""
        self.send_messages()
        if paused := self.referee.paused:
            resume_at, _ = paused[0]
            milliseconds = math.ceil(1000 * (resume_at - self.clock.now))
            self._listen(min(_TICK_MILLISECONDS, max(0, milliseconds)))
            self.referee.resume_paused(self.clock.now)
        else:
            self._listen(_TICK_MILLISECONDS)
        return self.referee.take_outcomes()

    def step_until_news(self) -> list[Outcome]:
        """Steps until a game ends, there is news or a tick is due. For an owner with nothing to do between moves."""
        referee, clock, tcp, poll = self.referee, self.clock, self.tcp, self._poller.poll
        if referee.allowances.pace:
            return self.step()
        self.send_messages()
        while not (referee.outcomes or self.has_news or clock.now >= self._next_tick):
            ready = poll(0)
            if not (ready or tcp.may_have_messages):
                ready = self._waiter.wait(_TICK_MILLISECONDS)
            now = clock.advance(TICK_SECONDS)
            for descriptor, events in ready:
                self._take_in(descriptor, events, now)
                # At once, so that this table's next agent thinks while the other tables are served.
                if not referee.outcomes:
                    self.send_messages()
            if tcp.may_have_messages:
                self._take_in_from_tcp(now)
                if not referee.outcomes:
                    self.send_messages()
        return referee.take_outcomes()

    def _listen(self, milliseconds: int) -> bool:
        """Whether anything happened."""
        ready = self._poller.poll(0 if self.tcp.may_have_messages else milliseconds)
        now = self.clock.advance(milliseconds / 1000)
        for descriptor, events in ready:
            self._take_in(descriptor, events, now)
        if self.tcp.may_have_messages:
            self._take_in_from_tcp(now)
        return bool(ready) or self.tcp.may_have_messages

    def _take_in(self, descriptor: int, events: int, now: float) -> None:
        local, tcp = self.local, self.tcp
        if descriptor == tcp.descriptor:
            tcp.may_have_messages = True
        elif descriptor == tcp.events_descriptor:
            tcp.follow_connections(now)
        else:
            for arrival in local.arrivals(descriptor, events, now):
                self._receive(local, arrival, now)

    def _take_in_from_tcp(self, now: float) -> None:
        for arrival in self.tcp.arrivals():
            self._receive(self.tcp, arrival, now)

    @property
    def tick_is_due(self) -> bool:
        return self.clock.now >= self._next_tick

    def tick(self, status: Callable[[], Status]) -> None:
        now = self.clock.now
        self._next_tick = now + TICK_SECONDS
        # Nobody is out of time while a reply of theirs may still be in the queue.
        for _ in range(len(self.lobby.peers) + 2):
            if not self._listen(0):
                break
        self.referee.tick(now)
        for transport in (self.local, self.tcp):
            transport.tick(now)
        if now >= self._next_ping:
            self._next_ping = now + limits.PING_SECONDS
            self._ping(now)
        if now >= self._next_update:
            began = time.thread_time()
            self.publish(status)
            pause = 0 if self.referee.allowances.pace else (time.thread_time() - began) / _UPDATE_SHARE
            self._next_update = now + min(max(_UPDATE_SECONDS, pause), _LONGEST_UPDATE_SECONDS)

    def show_result(self, outcome: Outcome | Result) -> None:
        """Tell monitors of a game that counts."""
        self._shown_results.append(outcome)

    def update(self, status: Status) -> Update:
        """Each result is in one update only."""
        ended = [self._shown_results.popleft() for _ in range(len(self._shown_results))]
        elsewhere = [board for boards in self.games_elsewhere.values() for board in boards]
        update = views.update(
            self.referee.rules, status, self.referee.games, elsewhere, ended, self.clock.now
        )
        update.is_paced = self.referee.allowances.pace > 0
        return update

    def publish(self, status: Callable[[], Status]) -> None:
        if monitors := self.lobby.monitors:
            data = encode(self.update(status()))
            for monitor in monitors:
                self.lobby.send(monitor, data)

    def dismiss_all(self, farewell: str) -> None:
        self.send_messages()
        for peer in list(self.lobby.peers.values()):
            self.lobby.send(peer, Bye(farewell))
        # ZeroMQ may drop what a client has not yet read when the connection closes.
        deadline = time.monotonic() + _FAREWELL_SECONDS
        while time.monotonic() < deadline and any(
            peer.seat and peer.is_remote and self.lobby.send(peer, Ping())
            for peer in list(self.lobby.peers.values())
        ):
            time.sleep(TICK_SECONDS)

    def send_messages(self) -> None:
        lobby = self.lobby
        now = self.clock.advance()
        for seat, message in self.referee.take_messages(now):
            if (peer := lobby.seats.get(seat)) is None:
                continue
            seat.messages.append((now, message))
            if self.trace:
                self.trace.message(seat, message, is_to_agent=True)
            if self._logs_messages:
                log.debug("to %r: %r", seat.name, message)
            if len(data := encode(message)) <= limits.MESSAGE_BYTES:
                lobby.send(peer, data)
            else:
                for part in encoded_in_parts(message):
                    lobby.send(peer, part)

    def _ping(self, now: float) -> None:
        for peer in list(self.lobby.peers.values()):
            if peer.seat is None:
                if now - peer.heard > limits.SILENCE_SECONDS and peer.is_remote:
                    self.lobby.disconnect(peer)
            elif peer.is_remote and self.lobby.send(peer, Ping()):
                peer.heard = now

    def _receive(self, transport: Transport, arrival: Arrival, now: float) -> None:
        caller, descriptor, data = arrival
        try:
            if data is None:
                raise ProtocolError("a message must be a single frame")
            message = decode_to_server(data)
        except ProtocolError as error:
            log.info("dropped a message that cannot be read: %r", str(error))
            transport.send(caller.route, Complaint(str(error)))
            transport.strike(descriptor, len(data or b""))
            return
        if peer := self.lobby.peers.get((transport, caller)):
            if (seat := peer.seat) and type(message) is not Ping:
                seat.messages.append((now, message))
                if self.trace:
                    self.trace.message(seat, message, is_to_agent=False)
                if self._logs_messages:
                    log.debug("from %r: %r", seat.name, message)
            if seat and type(message) is Moves:
                if self.referee.moves(seat, message.moves, now):
                    return
            elif self._handle(peer, message, now):
                return
        elif isinstance(message, Hello):
            peer = self.lobby.greet(transport, caller, message, now, is_remote=transport is self.tcp)
            if peer:
                transport.admit(descriptor, now)
                self.has_news = True
                if peer.seat:
                    peer.seat.confirms_ends = message.confirms_ends and not peer.is_remote
                    self.referee.rejoined(peer.seat)
        transport.strike(descriptor, len(data))

    def _handle(self, peer: Peer, message: ToServer, now: float) -> bool:
        seat = peer.seat
        if seat and seat.is_engine and isinstance(message, EngineLines):
            seat.engine_lines += message.lines
            return True
        if seat and (is_useful := self.referee.receive(seat, message, now)) is not None:
            self.has_news |= isinstance(message, Done)
            return is_useful
        peer.heard = now
        if isinstance(message, Leave):
            self.lobby.disconnect(peer)
            if seat:
                self.referee.lost(seat, "left the server")
        return False
