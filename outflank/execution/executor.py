"""Where an event's games are played: in processes on this machine, on a cluster, or in a debugger's reach."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from outflank.agents.spec import Spec
from outflank.event.schedule import PendingPairing, Schedule
from outflank.event.settings import Settings
from outflank.execution.console import Console, Interrupts
from outflank.execution.processes.pool import Failure
from outflank.games.rules import Rules
from outflank.protocol.messages import Status
from outflank.results.game import ChosenMove, StoredGame
from outflank.server.seats import Allowances
from outflank.server.server import Server
from outflank.server.tcp_transport import Access
from outflank.store.rows import Incident
from outflank.support.errors import OutflankError


def server_for(settings: Settings, rules: Rules, local_processes: int = 0) -> Server:
    allowances = Allowances(
        settings.margin, settings.hang_timeout, settings.start_timeout, settings.pace, settings.outage_timeout
    )
    if settings.debug:
        allowances = replace(allowances, pace=0.0, runs_clocks=False)
    access = Access.of(settings.host, settings.port, settings.key, settings.allow, settings.insecure)
    return Server(rules, allowances, access, local_processes)


def starting_status() -> Status:
    return Status("Starting the agents", 0, 0, "", [])


class ResultSink(Protocol):
    """What an executor plays for: it gives the schedule, and takes the games that count. `tick` is called often."""

    schedule: Schedule

    def add(self, game: StoredGame) -> None: ...
    def keep(self, game: int, moves: list[ChosenMove]) -> None:
        """The game is unfinished, and must go on after these moves if it is played again."""

    def note(self, incident: Incident) -> None: ...
    def add_idle_time(self, entrant: int, cpu_seconds: float, seconds: float) -> None:
        """The agent was watched for `seconds` while it was not its turn."""

    def status(self) -> Status:
        """What monitors are told."""

    def tick(self) -> None: ...
    @property
    def is_behind(self) -> bool:
        """No game should start while this is set."""

    @property
    def needs_no_more(self) -> bool: ...


class Executor:
    """Plays games somewhere. It holds the server that monitors connect to, the console and the interrupts.

    Its owner calls `enter` and `try_agents` at first, and again between two calls of `play` if the entrants have
    changed. It calls `wait` whenever it waits for something else.
    """

    def __init__(self, server: Server, console: Console, interrupts: Interrupts) -> None:
        self.server, self.console, self.interrupts = server, console, interrupts
        self.absent: set[int] = set()
        """The entrants that cannot start this time, and whose games wait."""
        self.reachable: set[int] = set()
        """The entrants whose services have been tried."""

    def wait(self, status: Callable[[], Status] = starting_status) -> None:
        """Let a moment pass while no game is on here."""
        self.server.step()
        self.interrupts.check()
        if self.server.tick_is_due:
            self.server.tick(status)

    def enter(self, specs: dict[int, Spec], status: Callable[[], Status] = starting_status) -> None:
        """From now on these are the agents, by entrant. New submissions are built, and the rest keep their state."""
        raise NotImplementedError

    def try_agents(self, status: Callable[[], Status] = starting_status) -> dict[int, Failure]:
        """Starts each agent that has yet to show that it can, and returns why those failed that did."""
        raise NotImplementedError

    def play(self, unfinished: list[PendingPairing], sink: ResultSink) -> None:
        """Returns when all the games are in the sink, or when it needs no more.

        The sink may take `fresh` games out of `unfinished` at any time, and so end the call sooner.
        """
        raise NotImplementedError

    def attend_to_services(self, sink: ResultSink) -> None:
        """Saves the moves that were paid for and tells of outages. Raises once the event must stop for a service."""
        referee = self.server.referee
        for game, moves in referee.services.take_unsaved():
            sink.keep(game, moves)
        for outage in referee.services.take_outages():
            self.console.warn(outage)
        if referee.services.must_stop(referee.games.values()):
            raise OutflankError(f"{referee.services.why_stop}\nNobody has lost a game for it.")

    @contextmanager
    def with_monitors(self) -> Iterator[None]:
        """Loads the console's own, and tells all of them of the end."""
        farewell = "the event was stopped"
        try:
            self.console.load_monitor(self.server)
            yield
            farewell = "the event is over"
        finally:
            self.console.close(self.server, farewell)
