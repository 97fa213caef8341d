"""The coordinator: it hands out short batches of the schedule, and takes their games in."""

import math
import secrets
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from msgspec import structs

from outflank.agents.spec import Spec
from outflank.event.schedule import PendingPairing
from outflank.event.settings import Settings
from outflank.event.submissions.file_store import FileStore
from outflank.execution.cluster import tasks
from outflank.execution.cluster.connection import Cluster, WorkerGoneError, connect
from outflank.execution.cluster.tasks import Manifest
from outflank.execution.console import Console, Interrupts
from outflank.execution.executor import Executor, ResultSink, server_for, starting_status
from outflank.execution.preflight import CannotStartError
from outflank.execution.processes import logs
from outflank.execution.processes.pool import Failure
from outflank.games.rules import Rules
from outflank.protocol.address import DEFAULT_HOST
from outflank.protocol.codec import decode_from_server
from outflank.protocol.messages import Status, Update
from outflank.server.server import Server
from outflank.server.trace import TRACE_NAME
from outflank.store.rows import IncidentKind
from outflank.support.errors import OutflankError

_BYTES_AT_A_TIME = 16 << 20
# Long enough that starting the agents costs little, and short enough that a lost batch does.
_BATCH_SECONDS = 15.0
_MOST_GAMES, _MOST_GROWTH = 5000, 16


@dataclass(frozen=True)
class _RunningBatch:
    worker: str
    pending: PendingPairing
    numbers: range
    future: Any


class ClusterExecutor(Executor):
    """Plays games as Dask tasks. It holds the workers that are ready, and the batch that each is running."""

    def __init__(
        self,
        server: Server,
        console: Console,
        interrupts: Interrupts,
        cluster: Cluster,
        setup: tasks.Setup,
        logs: Path,
        store: FileStore | None,
    ) -> None:
        super().__init__(server, console, interrupts)
        self._cluster, self._logs, self._store = cluster, logs, store
        self._checks = WorkerChecks(cluster, setup, {})
        self._ready: set[str] = set()
        self._running: dict[int, _RunningBatch] = {}
        """By first game."""
        self._sizes: dict[int, int] = {}
        """How many games the next batch of each entrant may have."""
        self._without_end_hook: frozenset[int] = frozenset()
        self._news: deque[tuple[int, bytes]] = deque(maxlen=1024)
        self._topic = f"outflank-{secrets.token_hex(8)}"
        cluster.client.subscribe_topic(self._topic, lambda event: self._news.append(event[1]))

    def enter(self, specs: dict[int, Spec], status: Callable[[], Status] = starting_status) -> None:
        """Every worker is checked again, and is sent the files that it lacks."""
        if remote := next((spec for spec in specs.values() if spec.kind == "remote"), None):
            raise OutflankError(f"{remote} connects to one server, so it cannot play on a cluster")
        if waiting := next((spec for spec in specs.values() if spec.waits), None):
            raise OutflankError(
                f"{waiting.name} needs no cores, and its key stays on this machine; leave out --cluster"
            )
        manifest, packed = Manifest.pack(specs)
        contents: dict[str, bytes | Path] = {**packed}
        for spec in specs.values():
            if spec.submission and (store := self._store):
                contents |= {
                    digest: store.path(digest) for digest in store.digests_in(spec.submission.digest)
                }
        setup = replace(self._checks.setup, specs=specs, manifest=manifest)
        self._checks = WorkerChecks(self._cluster, setup, contents)

    def try_agents(self, status: Callable[[], Status] = starting_status) -> dict[int, Failure]:
        if not self._cluster.workers():
            self.console.say(f"Waiting for a worker to join {self._cluster.name}.")
        verdicts: dict[str, Verdict] = {}
        while not verdicts or self._checks.is_busy:
            verdicts |= self._checks.verdicts()
            self.wait(status)
        if problems := [verdict.problem for verdict in verdicts.values() if verdict.problem]:
            raise OutflankError("\n".join(problems))
        failures = {}
        for number in sorted({number for verdict in verdicts.values() for number in verdict.failures}):
            workers = [worker for worker, verdict in verdicts.items() if number in verdict.failures]
            failures[number] = replace(
                verdicts[workers[0]].failures[number],
                place=f" on the worker {', '.join(workers)}",
                is_everywhere=len(workers) == len(verdicts),
            )
            self._checks.leave_out(number)
        self._ready = set(verdicts)
        return failures

    def play(self, unfinished: list[PendingPairing], sink: ResultSink) -> None:
        waiting = deque(unfinished)
        try:
            while (waiting or self._running) and not sink.needs_no_more:
                self._admit_late_workers()
                self._start_batches(waiting, sink)
                self.wait(sink.status)
                self._collect(waiting, sink)
                self._show_boards()
                sink.tick()
                while waiting and not waiting[0]:  # the sink has taken its games out
                    waiting.popleft()
        finally:
            self._running.clear()  # dropping a future calls its batch off
            self.server.games_elsewhere.clear()

    def _admit_late_workers(self) -> None:
        for worker, (problem, failures) in self._checks.verdicts().items():
            for number, failure in failures.items():
                name = self._checks.setup.specs[number].name
                problem = str(CannotStartError({name: replace(failure, place=f" on the worker {worker}")}))
            if problem:
                self.console.warn(f"a worker is not used, because {problem}")
            else:
                self._ready.add(worker)

    def _start_batches(self, waiting: deque[PendingPairing], sink: ResultSink) -> None:
        threads, busy = self._cluster.workers(), Counter(running.worker for running in self._running.values())
        for worker in self._ready - threads.keys():
            self._drop(worker)
        free = [worker for worker in self._ready for _ in range(threads[worker] - busy[worker])]
        if sink.is_behind or not (free and waiting):
            return
        setup = replace(self._checks.setup, without_end_hook=self._without_end_hook)
        tables = sum(threads[worker] for worker in self._ready)
        share = 2 * math.ceil(sum(map(len, waiting)) / (2 * tables))  # an even share, in whole pairs
        while free and waiting:
            pending, worker = waiting[0], free.pop()
            size = min(self._sizes.get(player, max(2, setup.settings.batch)) for player in pending.players)
            numbers = pending.take_run(min(size, share))
            if not pending:
                waiting.popleft()
            batch = tasks.Batch(
                pending.pairing, sink.schedule.part(pending.pairing, numbers), numbers, self._topic
            )
            players = replace(setup, specs={player: setup.specs[player] for player in pending.players})
            future = self._cluster.submit(worker, tasks.play_batch, players, batch)
            self._running[numbers.start] = _RunningBatch(worker, pending, numbers, future)

    def _drop(self, worker: str) -> None:
        if worker in self._ready:
            self._ready.remove(worker)
            self._checks.forget(worker)
            self.console.warn(f"lost the worker {worker}; its unfinished games will be played again")

    def _collect(self, waiting: deque[PendingPairing], sink: ResultSink) -> None:
        """A batch is taken in at most once, and whatever it lacks goes back to the front of the schedule."""
        for first, running in list(self._running.items()):
            try:
                if (report := self._cluster.outcome(running.worker, running.future)) is None:
                    continue
            except WorkerGoneError:
                self._drop(running.worker)
                report = tasks.Report()
            del self._running[first]
            self.server.games_elsewhere.pop(first, None)
            if len(report.games) == len(running.numbers):
                self._take_in(report, running.pending, sink)
            else:
                running.pending.fresh.appendleft(running.numbers)
                if running.pending not in waiting:
                    waiting.appendleft(running.pending)

    def _take_in(self, report: tasks.Report, pending: PendingPairing, sink: ResultSink) -> None:
        for game in sorted(report.games, key=lambda game: game.number):
            sink.add(game)
        fitting = len(report.games) * min(_BATCH_SECONDS / max(report.seconds, 1e-3), _MOST_GROWTH)
        for player in pending.players:
            self._sizes[player] = max(2, min(int(fitting) // 2 * 2, _MOST_GAMES))
        for player, (cpu_seconds, seconds) in report.idle.items():
            sink.add_idle_time(player, cpu_seconds, seconds)
        for name, output in report.logs.items():
            if name == TRACE_NAME and self.server.trace:
                self.server.trace.write(output.decode(errors="replace").rstrip())
            else:
                logs.append(self._logs / Path(name).name, output)
        for incident in report.incidents:
            sink.note(incident)
            if incident.kind is IncidentKind.END_HOOK_HUNG:
                self._without_end_hook |= {incident.entrant}

    def _show_boards(self) -> None:
        while self._news:
            first, data = self._news.popleft()
            if (
                first in self._running
                and self.server.lobby.monitors
                and isinstance(update := decode_from_server(data), Update)
            ):
                self.server.games_elsewhere[first] = update.boards
                for result in update.results:
                    self.server.show_result(result)


@contextmanager
def open_cluster_executor(
    settings: Settings,
    rules: Rules,
    log_folder: Path,
    console: Console,
    *,
    set_up: bool,
    store: FileStore | None,
) -> Iterator[ClusterExecutor]:
    assert settings.cluster
    on_worker = structs.replace(
        settings, jobs=1, host=DEFAULT_HOST, port=0, key=None, allow=None, cluster=None
    )
    with ExitStack() as stack:
        server = stack.enter_context(server_for(settings, rules))
        if settings.trace:
            console.say(f"The trace goes to {server.start_trace(log_folder)}")
        cluster = stack.enter_context(connect(settings.cluster))
        setup = tasks.Setup(on_worker, rules.spec, {}, Manifest.pack({})[0], set_up)
        interrupts = stack.enter_context(Interrupts())
        executor = ClusterExecutor(server, console, interrupts, cluster, setup, log_folder, store)
        with executor.with_monitors():
            yield executor


class Verdict(NamedTuple):
    """How one worker's check came out. `failures` holds the agents that cannot start there."""

    problem: str | None
    """Why the worker is of no use at all."""
    failures: dict[int, Failure]


_Steps: TypeAlias = Generator[None, None, Verdict]


class WorkerChecks:
    """Holds the check that is under way on each new worker. Call `verdicts` often to move them on."""

    def __init__(self, cluster: Cluster, setup: tasks.Setup, contents: dict[str, bytes | Path]) -> None:
        """`contents` are the files to send, by digest. A submission's are read only as they are sent."""
        self.setup = setup
        self._cluster, self._contents = cluster, contents
        self._under_way: dict[str, _Steps] = {}
        self._seen: set[str] = set()

    @property
    def is_busy(self) -> bool:
        return bool(self._under_way)

    def leave_out(self, entrant: int) -> None:
        self.setup = replace(
            self.setup, specs={n: spec for n, spec in self.setup.specs.items() if n != entrant}
        )

    def forget(self, worker: str) -> None:
        """If it comes back at the same address, it is a new worker."""
        self._seen.discard(worker)

    def verdicts(self) -> dict[str, Verdict]:
        """Takes up any new workers, and returns those that have just been judged. It never waits for one."""
        for worker in self._cluster.workers().keys() - self._seen:
            self._seen.add(worker)
            self._under_way[worker] = self._check(worker)
        judged = {}
        for worker, steps in list(self._under_way.items()):
            try:
                next(steps)
                continue
            except StopIteration as end:
                judged[worker] = end.value
            except WorkerGoneError:
                self.forget(worker)
            del self._under_way[worker]
        return judged

    def _check(self, worker: str) -> _Steps:
        if problem := self._cluster.version_problem(worker):
            return Verdict(f"the worker {worker} {problem}", {})
        try:
            missing = yield from self._call(worker, tasks.missing_files, list(self._contents))
            while missing:
                contents: list[bytes] = []
                size = 0
                while missing and size < _BYTES_AT_A_TIME:
                    content = self._contents[missing.pop()]
                    contents.append(content if isinstance(content, bytes) else content.read_bytes())
                    size += len(contents[-1])
                yield from self._call(worker, tasks.add_files, contents)
            return Verdict(None, (yield from self._call(worker, tasks.try_agents, self.setup)))
        except OutflankError as error:
            return Verdict(str(error), {})

    def _call(self, worker: str, *call: Any) -> Generator[None, None, Any]:
        future = self._cluster.submit(worker, *call)
        while (result := self._cluster.outcome(worker, future)) is None:
            yield
        return result
