"""The agents that tables can use: local processes, started on demand and kept few, and remote seats."""

import logging
import os
import tempfile
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from outflank.agents.spec import ENGINE_KINDS, Spec
from outflank.event.entrants import is_any_timed, is_sandboxed, is_trusted, time_control_of
from outflank.event.settings import Settings
from outflank.execution.processes.launcher import Launcher
from outflank.execution.processes.machine import WRITTEN_MEGABYTES, check_room
from outflank.execution.processes.orders import Descendants, Ended, Kill
from outflank.execution.processes.supervisor_connection import SupervisorConnection
from outflank.execution.processes.worker import NOT_FOUND, START_FAILURE
from outflank.server.seats import Seat
from outflank.server.server import Server
from outflank.support import system
from outflank.support.errors import MachineError, OutflankError
from outflank.support.text import plain

_SPARE_PROCESSES = 2
# An anytime agent that has not come back this long after its offer was played is stuck, and gets a new process.
_STOPPING_SECONDS = 0.2
_SANDBOX_HINT = ". The sandbox hides the files beside an agent, unless a config gives it a folder as cwd"

log = logging.getLogger(__name__)


def _cores_of_table(table: int, tables: int) -> list[int]:
    """An even share of the runner's cores, for tables that count from 0. With too few cores, tables share one."""
    cores = system.own_cores()
    return cores[table % len(cores) :: tables]


def _has_work(seat: Seat, *, may_think_off_turn: bool) -> bool:
    """Whether the agent in this seat must be running."""
    if seat.moves_owed or seat.starts_owed or seat.ends_owed:
        return True
    return may_think_off_turn and bool(seat.sides)


class CpuShare:
    """Keeps the processes of one agent running or suspended, and on the cores of its table."""

    def __init__(self, pids: list[int], *, is_sandboxed: bool) -> None:
        self._pids = pids
        # Bubblewrap's own two processes only wait, and signalling them would slow every move.
        self._skip = 2 if is_sandboxed else 0
        self._suspended: list[int] = []
        self._cores: list[int] | None = None

    def set(self, *, running: bool, cores: list[int] | None) -> bool:
        """Returns whether anything had to be done."""
        is_running = not self._suspended
        if running == is_running and cores == self._cores:
            return False
        if cores and cores != self._cores:
            system.keep_to_cores(self._pids[0], cores)
        self._cores = cores
        if running:
            system.resume(self._suspended)
            self._suspended = []
        elif not self._suspended:
            self._suspended = system.suspend(self._pids, skip=self._skip)
        return True

    def include(self, pids: list[int]) -> None:
        """Its processes have changed. One that was being started at the moment of suspension may have been missed."""
        self._pids = pids
        if self._suspended:
            self._suspended += system.suspend(pids, skip=self._skip, already=self._suspended)


def new_seat(spec: Spec, settings: Settings, game: str) -> Seat:
    is_built_in = spec.built_in(game) is not None
    return Seat(spec.name, time_control_of(spec, settings), is_built_in, is_trusted(spec, settings))


def most_processes(settings: Settings, seats: int) -> int:
    return max(2, seats) * settings.tables + _SPARE_PROCESSES


@dataclass(frozen=True)
class Failure:
    """Why an agent's process cannot play, and the last of what it printed."""

    reason: str
    output: str = ""
    hung_in_end_hook: bool = False
    place: str = ""
    """Words that name a cluster's workers, to follow `cannot start`."""
    is_everywhere: bool = True
    """False if some of a cluster's workers can start it."""


@dataclass(eq=False)
class AgentSlot:
    """One process of an entrant, or a remote entrant's only seat."""

    entrant: int
    seat: Seat
    key: int | None
    """The supervisor's name for it; None if it is remote."""
    last_seen: float
    """When it was last known to be neither loading nor stuck in `end_game`."""
    load_seconds: float = 0.0
    answers_seen: int = 0
    is_busy: bool = False
    is_sandboxed: bool = False
    has_played: bool = False
    must_restart: bool = False
    has_shown_hook_error: bool = False
    failure: Failure | None = None
    pids: list[int] = field(default_factory=list)
    cores: list[int] | None = None
    """Those of its table, where tables have cores of their own."""
    cpu_share: CpuShare | None = None
    deals: dict[Hashable, object] = field(default_factory=dict)
    """The sets of deals that it has played from, each with the only games on them that it may play."""

    @property
    def is_in_end_hook(self) -> bool:
        return bool(self.seat.ends_owed) and self.failure is None


class Pool:
    """Holds a slot for each running process and each remote agent.

    Tables borrow them with `acquire` and give them back with `release`. Its owner calls `tick` often.
    """

    def __init__(
        self, server: Server, supervisor: SupervisorConnection, launcher: Launcher, settings: Settings
    ) -> None:
        self.local: dict[int, AgentSlot] = {}
        """Longest unused first."""
        self.remote: dict[int, AgentSlot] = {}
        self.without_end_hook: set[int] = set()
        """The entrants whose `end_game` has hung, and is not called again."""
        self.specs: dict[int, Spec] = {}
        self.launcher, self.is_timed = launcher, False
        self._server, self._supervisor, self._settings = server, supervisor, settings
        self._keys = count()
        self._waits_end: dict[int, float] = {}

    def enter(self, specs: dict[int, Spec]) -> None:
        """From now on these are the agents. Call it while no table has any."""
        server, is_timed = self._server, is_any_timed(specs.values(), self._settings)
        for process in list(self.local.values()):
            # A process is started in another way for a timed event, and its seat has its name.
            if is_timed != self.is_timed or process.seat.name != getattr(
                specs.get(process.entrant), "name", None
            ):
                self.retire(process)
        self.specs, self.is_timed = specs, is_timed
        for entrant, spec in specs.items():
            if spec.kind == "remote" and entrant not in self.remote:
                clock = time_control_of(spec, self._settings)
                seat = server.lobby.reserve_remote(spec.name, clock, server.clock.now)
                self.remote[entrant] = AgentSlot(entrant, seat, None, server.clock.now)

    def idle_entrants(self) -> set[int]:
        return {process.entrant for process in self.local.values() if not process.is_busy}

    def is_available(self, entrant: int) -> bool:
        """A remote agent must be free, and either here or so long gone that its games are forfeit."""
        remote = self.remote.get(entrant)
        return remote is None or (
            not remote.is_busy and (self.is_ready(remote) or remote.failure is not None)
        )

    def is_worth_waiting_for(self, busy: AgentSlot) -> bool:
        """In place of starting another process of its agent. All waits for one agent take less than that would."""
        now = self._server.clock.now
        return now < self._waits_end.setdefault(busy.entrant, now + busy.load_seconds)

    def is_ready(self, slot: AgentSlot) -> bool:
        return slot.failure is None and self._server.lobby.is_present(slot.seat)

    def acquire(
        self,
        entrants: list[int],
        table: int | None = None,
        may_reuse: Callable[[AgentSlot], bool] = lambda slot: True,
    ) -> list[AgentSlot]:
        """An entrant that is named twice gets two processes."""
        cores = None
        if table is not None and self.is_timed and self.launcher.sandbox:
            cores = _cores_of_table(table, self._settings.tables)
        # The idle ones are claimed first, or making room for one agent could end the other's process.
        claimed = [self._claim(entrant, may_reuse) for entrant in entrants]
        slots = [
            found or self._start(entrant, cores) for entrant, found in zip(entrants, claimed, strict=True)
        ]
        for slot in slots:
            slot.cores = cores
        return slots

    def release(self, slot: AgentSlot) -> None:
        slot.is_busy = False
        if slot.failure or slot.must_restart:
            self.retire(slot)
        elif slot.key in self.local:
            self.local[slot.key] = self.local.pop(slot.key)

    def retire(self, slot: AgentSlot) -> None:
        """End a local process. A remote agent is its owner's to restart."""
        if slot.key is not None and slot.key in self.local:
            del self.local[slot.key]
            slot.seat.ends_owed.clear()
            self._supervisor.send(Kill(slot.key))
            self._server.lobby.release(slot.seat, "no longer needed")

    def share_cpu(self) -> None:
        """In a timed event, let only those agents run that have work to do. Call it before messages are sent."""
        if not self.is_timed:
            return
        has_acted = False
        for process in self.local.values():
            if process.cpu_share:
                is_loading = not self.is_ready(process)
                running = is_loading or _has_work(process.seat, may_think_off_turn=not process.is_sandboxed)
                has_acted |= process.cpu_share.set(running=running, cores=process.cores)
        if has_acted:  # one agent's many processes must not cost time on another table's clock
            self._server.clock.skip()

    def tick(self) -> list[AgentSlot]:
        """The processes that have failed since the last tick."""
        now, lobby = self._server.clock.now, self._server.lobby
        for remote in self.remote.values():
            waited = 0 if lobby.is_present(remote.seat) else now - lobby.seats[remote.seat].heard
            reason = f"was not connected for {self._settings.join_timeout:g} s"
            remote.failure = Failure(reason) if waited > self._settings.join_timeout else None
        for process in list(self.local.values()):
            stopped_at = process.seat.stopped_at
            if stopped_at is not None and now > stopped_at + _STOPPING_SECONDS and not process.failure:
                self._restart(process)
        failures = {
            process: failure for process in self.local.values() if (failure := self._overdue(process, now))
        }
        for news in self._supervisor.take_reports():
            if subject := self.local.get(news.key):
                if isinstance(news, Descendants):
                    _note_descendants(subject, news.pids)
                else:
                    failures[subject] = _failure(news, self.specs[subject.entrant])
        failed = [process for process in failures if not process.failure]
        for process in failed:
            process.failure = failures[process]
            self.check_machine(f"{process.failure.output}\n{process.failure.reason}")
            log.info("process %s of %r failed: %r", process.key, process.seat.name, process.failure.reason)
            process.cpu_share = None  # its process ids may be given to others
            if process.failure.hung_in_end_hook:
                self.without_end_hook.add(process.entrant)
            if not process.is_busy:
                self.retire(process)
        return failed

    def check_machine(self, said: str) -> None:
        """Raises if it is the machine that made an agent fail. `said` is the agent's reason, or what it printed."""
        check_room(Path(tempfile.gettempdir()), said, WRITTEN_MEGABYTES)
        if self.launcher.sandbox:
            self.launcher.sandbox.check_still_works(said)

    def _overdue(self, process: AgentSlot, now: float) -> Failure | None:
        """Loading and each call of `end_game` may take the start timeout. During a game the referee keeps the time."""
        seat, allowed = process.seat, self._settings.start_timeout
        if not self._server.lobby.is_present(seat):
            process.load_seconds = now - process.last_seen
            is_gtp = self.specs[process.entrant].kind == "gtp"
            hint = "; check that its command makes it speak GTP, as `gnugo --mode gtp` does" if is_gtp else ""
            failure = Failure(f"did not finish loading in {allowed:g} s{hint}")
        elif seat.in_end_hook_since is not None:
            process.last_seen = seat.in_end_hook_since
            failure = Failure(f"its end_game did not return in {allowed:g} s", hung_in_end_hook=True)
        elif seat.ends_owed and not seat.sides and seat.answers == process.answers_seen:
            allowed = self._settings.hang_timeout
            failure = Failure(f"was still busy with a game {allowed:g} s after it had ended")
        else:
            process.last_seen, process.answers_seen = now, seat.answers
            return None
        return failure if now - process.last_seen > allowed else None

    def _claim(self, entrant: int, may_reuse: Callable[[AgentSlot], bool]) -> AgentSlot | None:
        idle = (
            process for process in self.local.values() if process.entrant == entrant and not process.is_busy
        )
        if found := self.remote.get(entrant) or next(filter(may_reuse, idle), None):
            found.is_busy = True
        return found

    def _start(self, entrant: int, cores: list[int] | None) -> AgentSlot:
        surplus = (
            len(self.local) + 1 - most_processes(self._settings, self._server.referee.rules.player_count)
        )
        for idle in [process for process in self.local.values() if not process.is_busy][: max(0, surplus)]:
            self.retire(idle)
        spec = self.specs[entrant]
        seat = new_seat(spec, self._settings, self.launcher.game)
        seat.waits, seat.is_engine = spec.waits, spec.kind in ENGINE_KINDS
        seat.first_move_seconds = spec.adapter.first_move_seconds if spec.adapter else 0.0
        self._server.lobby.reserve(seat)
        process = AgentSlot(entrant, seat, None, self._server.clock.now, is_busy=True, cores=cores)
        process.is_sandboxed = is_sandboxed(spec, self._settings)
        try:
            self._launch(process)
        except OutflankError as error:
            process.failure = Failure(str(error))
        return process

    def _restart(self, process: AgentSlot) -> None:
        """In the same seat, so that its games go on."""
        assert process.key is not None
        lobby = self._server.lobby
        del self.local[process.key]
        self._supervisor.send(Kill(process.key))
        lobby.disconnect(lobby.seats[process.seat])
        process.seat.stopped_at, process.cpu_share, process.pids = None, None, []
        process.last_seen = self._server.clock.now
        self._launch(process)

    def _launch(self, process: AgentSlot) -> None:
        entrant, key = process.entrant, next(self._keys)
        process.key = process.seat.process = key
        self.local[key] = process
        log.info("starting process %d for %r", key, process.seat.name)
        launch = self.launcher.launch(
            key,
            entrant,
            self.specs[entrant],
            self._server.lobby.seats[process.seat].token,
            process.cores,
            calls_end_hook=entrant not in self.without_end_hook,
            is_timed=self.is_timed,
        )
        self._supervisor.send(launch)


def _note_descendants(process: AgentSlot, pids: list[int]) -> None:
    if process.cpu_share and pids[0] == process.pids[0]:
        process.cpu_share.include(pids)
    elif not process.failure:
        process.cpu_share = CpuShare(pids, is_sandboxed=process.is_sandboxed)
    process.pids = pids


def _failure(ended: Ended, spec: Spec) -> Failure:
    if ended.is_our_fault:
        raise MachineError(f"this machine could not start another process: {ended.reason}")
    output, marker, reason = plain(ended.output, multiline=True).rpartition(START_FAILURE)
    if marker:
        reason, _, missing = reason.partition(NOT_FOUND)
        hint = _SANDBOX_HINT if _is_there_outside(missing.strip(), spec) else ""
        return Failure(" ".join(reason.split()) + hint, output.strip())
    return Failure(ended.reason, reason.strip())


def _is_there_outside(missing: str, spec: Spec) -> bool:
    kind, _, name = missing.partition(" ")
    paths = [spec.folder / name] if kind == "file" else []
    if kind == "module" and spec.file:
        paths = [spec.file.parent / name, spec.file.parent / f"{name}.py"]
    return any(map(os.path.exists, paths))
