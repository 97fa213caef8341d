"""Where an event's games are played: on this machine, or on a cluster."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from outflank.event.schedule import PendingPairing, Schedule
from outflank.event.settings import Settings
from outflank.execution.console import Console
from outflank.execution.interrupts import Interrupts
from outflank.protocol.messages import Status
from outflank.server.access import Access
from outflank.server.server import Server
from outflank.server.state import Allowances
from outflank.store.rows import Entrant, Incident, StoredGame


def server_for(settings: Settings, local_processes: int = 0) -> Server:
    allowances = Allowances(settings.margin, settings.hang_timeout, settings.start_timeout, settings.pace)
    access = Access.of(settings.host, settings.port, settings.key, settings.allow, settings.insecure)
    return Server(allowances, access, local_processes)


class ResultSink(Protocol):
    """Takes the games that count."""

    entrants: list[Entrant]
    schedule: Schedule

    def add(self, game: StoredGame) -> None: ...
    def note(self, incident: Incident) -> None: ...
    def tick(self) -> None: ...
    @property
    def is_behind(self) -> bool:
        """No game should start while this is set."""

    @property
    def needs_no_more(self) -> bool: ...


class Executor:
    def __init__(self, server: Server, console: Console, interrupts: Interrupts) -> None:
        self.server, self.console, self.interrupts = server, console, interrupts
        self.status: Callable[[], Status] = lambda: Status("Starting the agents", 0, 0, "", [])

    def wait(self) -> None:
        """Let a moment pass while no game is on here."""
        self.server.step()
        self.interrupts.check()
        if self.server.tick_is_due:
            self.server.tick(self.status)

    def try_agents(self, entrants: list[Entrant], newcomers: set[int]) -> None:
        """Marks the newcomers from folders that cannot start as left out. Any other failure is an error."""
        raise NotImplementedError

    def play(self, unfinished: list[PendingPairing], sink: ResultSink) -> None:
        raise NotImplementedError

    @contextmanager
    def announcing_the_end(self) -> Iterator[None]:
        farewell = "the event was stopped"
        try:
            yield
            farewell = "the event is over"
        finally:
            self.console.close(self.server, self.status, farewell)
