"""The agents that tables can use: local processes, started on demand and kept few, and remote seats."""

from dataclasses import dataclass, field
from itertools import count

from outflank.agents.spec import Spec
from outflank.errors import OutflankError
from outflank.ladder.entrants import time_control_of
from outflank.ladder.processes.launcher import Launcher
from outflank.ladder.processes.orders import Ended, Family, Kill
from outflank.ladder.processes.warden_line import WardenLine
from outflank.ladder.processes.worker import START_FAILURE
from outflank.ladder.settings import Settings
from outflank.server.server import Server
from outflank.server.state import Seat
from outflank.text import plain

_SPARE_PROCESSES = 2


@dataclass(frozen=True)
class Failure:
    reason: str
    output: str = ""


@dataclass(eq=False)
class Contestant:
    """One process of an entrant, or a remote entrant's only seat."""

    entrant: int
    seat: Seat
    key: int | None
    """The warden's name for it; None if it is remote."""
    last_seen: float
    is_busy: bool = False
    has_played: bool = False
    failure: Failure | None = None
    pids: list[int] = field(default_factory=list)


class Pool:
    def __init__(
        self,
        server: Server,
        warden: WardenLine,
        launcher: Launcher,
        specs: dict[int, Spec],
        settings: Settings,
    ) -> None:
        self.local: dict[int, Contestant] = {}
        """Longest unused first."""
        self.remote: dict[int, Contestant] = {}
        self._server, self._warden, self._launcher = server, warden, launcher
        self._specs, self._settings = specs, settings
        self._keys = count()
        for entrant, spec in specs.items():
            if spec.kind == "remote":
                seat = server.lobby.reserve_remote(
                    spec.name, time_control_of(spec, settings), server.clock.now
                )
                self.remote[entrant] = Contestant(entrant, seat, None, server.clock.now)

    def idle_entrants(self) -> set[int]:
        return {process.entrant for process in self.local.values() if not process.is_busy}

    def is_available(self, entrant: int) -> bool:
        """A remote agent must be free, and either here or so long gone that its games are forfeit."""
        remote = self.remote.get(entrant)
        return remote is None or (
            not remote.is_busy and (self.is_ready(remote) or remote.failure is not None)
        )

    def is_ready(self, contestant: Contestant) -> bool:
        return contestant.failure is None and self._server.lobby.is_present(contestant.seat)

    def acquire(self, entrants: list[int]) -> list[Contestant]:
        # The idle ones are claimed first, or making room for one agent could end the other's process.
        claimed = [self._claim(entrant) for entrant in entrants]
        return [found or self._start(entrant) for entrant, found in zip(entrants, claimed, strict=True)]

    def release(self, contestant: Contestant) -> None:
        contestant.is_busy = False
        if contestant.failure:
            self.retire(contestant)
        elif contestant.key in self.local:
            self.local[contestant.key] = self.local.pop(contestant.key)

    def retire(self, contestant: Contestant) -> None:
        """End a local process. A remote agent is its owner's to restart."""
        contestant.is_busy = False
        if contestant.key is not None and contestant.key in self.local:
            del self.local[contestant.key]
            self._warden.send(Kill(contestant.key))
            self._server.lobby.release(contestant.seat, "no longer needed")

    def tick(self) -> list[Contestant]:
        """The processes that have failed since the last tick."""
        now, lobby = self._server.clock.now, self._server.lobby
        for remote in self.remote.values():
            waited = 0 if lobby.is_present(remote.seat) else now - lobby.seats[remote.seat].heard
            reason = f"was not connected for {self._settings.join_timeout:g} s"
            remote.failure = Failure(reason) if waited > self._settings.join_timeout else None
        failures: dict[Contestant, Failure] = {}
        for process in self.local.values():
            if lobby.is_present(process.seat):
                process.last_seen = now
            elif now - process.last_seen > self._settings.start_timeout:
                failures[process] = Failure(f"did not finish loading in {self._settings.start_timeout:g} s")
        for news in self._warden.take_news():
            if subject := self.local.get(news.key):
                if isinstance(news, Family):
                    subject.pids = news.pids
                else:
                    failures[subject] = _failure(subject, news)
        failed = [process for process in failures if not process.failure]
        for process in failed:
            process.failure = failures[process]
            if not process.is_busy:
                self.retire(process)
        return failed

    def _claim(self, entrant: int) -> Contestant | None:
        idle = (
            process for process in self.local.values() if process.entrant == entrant and not process.is_busy
        )
        if found := self.remote.get(entrant) or next(idle, None):
            found.is_busy = True
        return found

    def _start(self, entrant: int) -> Contestant:
        surplus = len(self.local) + 1 - 2 * self._settings.tables - _SPARE_PROCESSES
        for idle in [process for process in self.local.values() if not process.is_busy][: max(0, surplus)]:
            self.retire(idle)
        spec, key = self._specs[entrant], next(self._keys)
        seat = Seat(spec.name, time_control_of(spec, self._settings))
        token = self._server.lobby.reserve(seat)
        self.local[key] = process = Contestant(entrant, seat, key, self._server.clock.now, is_busy=True)
        try:
            self._warden.send(self._launcher.launch(key, entrant, spec, token))
        except OutflankError as error:
            process.failure = Failure(str(error))
        return process


def _failure(process: Contestant, ended: Ended) -> Failure:
    if ended.is_our_fault:
        raise OutflankError(f"this machine could not start a process for {process.seat.name}: {ended.reason}")
    output, marker, reason = plain(ended.output, multiline=True).rpartition(START_FAILURE)
    if marker:
        return Failure(" ".join(reason.split()), output.strip())
    return Failure(ended.reason, reason.strip())
