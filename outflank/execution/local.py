"""Games on this machine: a server, the agents' processes, and tables that seat them."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from outflank.agents.spec import Spec
from outflank.event.entrants import is_sandboxed
from outflank.event.schedule import PendingPairing
from outflank.event.settings import Settings
from outflank.event.submissions.file_store import FileStore
from outflank.execution.console import Console, Interrupts
from outflank.execution.dispatcher import Dispatcher
from outflank.execution.executor import Executor, ResultSink, server_for, starting_status
from outflank.execution.incidents import between_games
from outflank.execution.preflight import start_failures
from outflank.execution.processes.launcher import Launcher, compile_kernels
from outflank.execution.processes.pool import AgentSlot, Failure, Pool, most_processes
from outflank.execution.processes.sandbox import Sandbox
from outflank.execution.processes.supervisor_connection import SupervisorConnection
from outflank.games.rules import Rules
from outflank.protocol.messages import Status
from outflank.server.seats import Outcome
from outflank.server.server import Server
from outflank.support.errors import OutflankError

_SECONDS_PER_PROCESS = 0.005
# A wait that is shorter than this needs no explanation.
_QUIET_SECONDS = 1.0


class LocalExecutor(Executor):
    """Plays games between the processes of its `pool`, refereed by its own server. See `open_local_executor`."""

    def __init__(
        self,
        server: Server,
        console: Console,
        interrupts: Interrupts,
        pool: Pool,
        settings: Settings,
        hidden: list[Path],
        store: FileStore | None,
    ) -> None:
        super().__init__(server, console, interrupts)
        self.pool, self._settings, self._hidden, self._store = pool, settings, hidden, store
        self._proven: set[int] = set()
        """The entrants that have started."""

    def enter(self, specs: dict[int, Spec], status: Callable[[], Status] = starting_status) -> None:
        launcher, new = self.pool.launcher, {n: spec for n, spec in specs.items() if n not in self._proven}
        confined = {number: spec for number, spec in new.items() if is_sandboxed(spec, self._settings)}
        if confined:
            launcher.sandbox = launcher.sandbox or Sandbox()
            launcher.sandbox.check_hidden(list(confined.values()), self._secrets(specs))
        try:
            compile_kernels(list(new.values()), launcher.game, self.console.say)
        finally:
            self.interrupts.check()  # Ctrl-C ends the compiler too, which is no failure of its own
        self.pool.enter(specs)
        if self._settings.run_as and sum(spec.student is not None for spec in specs.values()) > 1:
            raise OutflankError(
                "--run-as is for one student's work, since students who are one user can harm each other"
            )
        if not (self._store and any(spec.submission for spec in new.values())):
            return

        def tell(built: int, submissions: int) -> None:
            self.interrupts.check()
            if (
                self.pool.local or self.server.lobby.monitors
            ):  # they take a silent server for one that is gone
                self.wait(status)
            self.console.preparing("Building the submissions", built, submissions)

        from outflank.execution.processes.builds import Builder  # other events start sooner without it

        trusted = {number: spec for number, spec in new.items() if number not in confined}
        # The agents' supervisor reports to the pool, so builds have their own.
        with closing(SupervisorConnection(self.server.local.folder / "builds")) as supervisor:
            for group, sandbox in ((confined, launcher.sandbox), (trusted, None)):
                builder = Builder(self._store, supervisor, sandbox, self._settings)
                launcher.builds |= builder.build_all(group, launcher.log_folder, tell)

    def _secrets(self, specs: dict[int, Spec]) -> list[Path]:
        """What the sandbox must keep out of sight."""
        secrets = [*self._hidden, Path(self._settings.key)] if self._settings.key else list(self._hidden)
        if self._store and any(spec.submission for spec in specs.values()):
            secrets += [self._store.folder, *self._store.sources]
        return secrets

    def wait(self, status: Callable[[], Status] = starting_status) -> None:
        self.pool.share_cpu()
        super().wait(status)
        self.pool.tick()

    def try_agents(self, status: Callable[[], Status] = starting_status) -> dict[int, Failure]:
        entrants = [entrant for entrant in self.pool.specs if entrant not in self._proven]

        def wait(tried: int) -> None:
            self.wait(status)
            self.console.preparing("Starting the agents", tried, len(entrants))

        if remotes := [slot.seat.name for slot in self.pool.remote.values() if slot.entrant in entrants]:
            self.console.say(f"Waiting at {self.server.address} for {', '.join(remotes)} to connect.")
        failures = dict(start_failures(entrants, self.pool, 2 * self._settings.tables, wait))
        self._proven.update(set(entrants) - failures.keys())
        return failures

    def play(self, unfinished: list[PendingPairing], sink: ResultSink) -> None:
        dispatcher = Dispatcher(self.server.referee, self.pool, self._settings, sink)
        dispatcher.add(unfinished)
        try:
            self._play_all(dispatcher, sink)
        finally:
            if not dispatcher.is_done:
                self._stop_early(sink)

    def _play_all(self, dispatcher: Dispatcher, sink: ResultSink) -> None:
        server, meter = self.server, IdleMeter(sink.add_idle_time)
        dispatcher.start_games()
        while not dispatcher.is_done:
            if self.pool.is_timed:  # agents are suspended and resumed between moves
                self.pool.share_cpu()
                outcomes = server.step()
            else:
                outcomes = server.step_until_news()
            failed = []
            if is_tick := server.tick_is_due:
                # The server first: an agent may have sent its last move just before it ended.
                server.tick(sink.status)
                failed = self.pool.tick()
                meter.tick(self.pool.local.values(), server.clock.now)
            elif not (outcomes or server.has_news):
                continue
            server.has_news = False
            self._take_in(outcomes + server.referee.take_outcomes(), dispatcher, sink)
            for process in failed:
                dispatcher.failed(process)
                self._take_in(server.referee.take_outcomes(), dispatcher, sink)
            self.interrupts.check()
            if is_tick:
                sink.tick()
            if sink.needs_no_more:
                return
            if is_tick:
                self.attend_to_services(sink)
            if not sink.is_behind:
                dispatcher.start_games()

    def _take_in(self, outcomes: list[Outcome], dispatcher: Dispatcher, sink: ResultSink) -> None:
        for outcome in outcomes:
            if game := dispatcher.judge(outcome):
                sink.add(game)
                self.server.show_result(outcome)

    def _stop_early(self, sink: ResultSink) -> None:
        """Call off the games in play, and let any `end_game` that has begun finish, since it may be saving a file."""
        server, pool = self.server, self.pool
        for game, moves in server.referee.services.take_unsaved():
            sink.keep(game, moves)
        for process in list(pool.local.values()):
            if not process.is_in_end_hook:
                pool.retire(process)
        for live in list(server.referee.games.values()):
            server.referee.void(live)
        explain_at = server.clock.now + _QUIET_SECONDS
        while names := sorted(
            {process.seat.name for process in pool.local.values() if process.is_in_end_hook}
        ):
            if server.clock.now > explain_at:
                explain_at = math.inf
                self.console.say(f"Waiting for the end_game of {', '.join(names)}. Ctrl-C cuts it short.")
            pool.share_cpu()
            super().wait(sink.status)
            for process in pool.tick():
                if process.failure:
                    sink.note(between_games(process.entrant, process.failure))


@contextmanager
def open_local_executor(
    settings: Settings,
    rules: Rules,
    logs: Path,
    console: Console,
    *,
    set_up: bool,
    hidden: list[Path],
    store: FileStore | None = None,
) -> Iterator[LocalExecutor]:
    """`set_up` says whether any game starts from a set-up position. A sandbox must keep `hidden` out of sight.

    `store` has the files of the submissions that will enter.
    """
    with ExitStack() as stack:
        server = stack.enter_context(
            server_for(settings, rules, most_processes(settings, rules.player_count))
        )
        if settings.trace:
            console.say(f"The trace goes to {server.start_trace(logs)}")
        launcher = Launcher(settings, rules.spec, server.local, logs, set_up=set_up)
        interrupts = stack.enter_context(Interrupts())
        supervisor = stack.enter_context(closing(SupervisorConnection(server.local.folder)))
        pool = Pool(server, supervisor, launcher, settings)
        executor = LocalExecutor(server, console, interrupts, pool, settings, hidden, store)
        with executor.with_monitors():
            yield executor


class _Reading(NamedTuple):
    at: float
    answers: int
    pids: list[int]
    cpu: float


class IdleMeter:
    """Counts the stretches between two readings in which an agent had a game and was asked nothing."""

    def __init__(self, report: Callable[[int, float, float], None]) -> None:
        """`report` is given the entrant, the CPU seconds that it used, and the seconds that it was watched."""
        self._report = report
        self._readings: dict[AgentSlot, _Reading] = {}
        self._due = 0.0

    def tick(self, processes: Iterable[AgentSlot], now: float) -> None:
        if now < self._due:
            return
        readings = {}
        for process in processes:
            seat = process.seat
            if seat.sides and seat.since is None and (cpu := _cpu_seconds(process.pids)) is not None:
                readings[process] = reading = _Reading(now, seat.answers, process.pids, cpu)
                last = self._readings.get(process)
                if last and (last.answers, last.pids) == (reading.answers, reading.pids):
                    self._report(process.entrant, cpu - last.cpu, now - last.at)
        self._readings, self._due = readings, now + _SECONDS_PER_PROCESS * len(readings)


def _cpu_seconds(pids: list[int]) -> float | None:
    try:
        return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids) if pids else None
    except (psutil.Error, OSError):  # it has ended, or a burst of connections has left no descriptor
        return None
