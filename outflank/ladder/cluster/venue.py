"""The coordinator: it hands out short batches of the schedule, and takes their games in."""

import secrets
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from outflank.agents.spec import Spec
from outflank.errors import OutflankError
from outflank.ladder.audience import Audience
from outflank.ladder.cluster import tasks
from outflank.ladder.cluster.connection import Cluster, WorkerGoneError, connect
from outflank.ladder.cluster.luggage import Manifest
from outflank.ladder.cluster.vetting import Verdict, Vetting
from outflank.ladder.interrupts import Interrupts
from outflank.ladder.preflight import CannotStartError, leave_out_or_refuse
from outflank.ladder.processes import logs
from outflank.ladder.schedule import Work
from outflank.ladder.settings import Settings
from outflank.ladder.venue import Keeper, Venue, server_for
from outflank.protocol.address import DEFAULT_HOST
from outflank.protocol.codec import decode_from_server
from outflank.protocol.messages import Update
from outflank.server.server import Server
from outflank.store.rows import Entrant, IncidentKind

# Long enough that starting the agents costs little, and short enough that a lost batch does.
_BATCH_SECONDS = 15.0
_MOST_GAMES, _MOST_GROWTH = 5000, 16


@dataclass(frozen=True)
class _Dealt:
    worker: str
    work: Work
    numbers: range
    future: Any


class ClusterVenue(Venue):
    def __init__(
        self,
        server: Server,
        audience: Audience,
        interrupts: Interrupts,
        cluster: Cluster,
        vetting: Vetting,
        logs: Path,
    ) -> None:
        super().__init__(server, audience, interrupts)
        self._cluster, self._vetting, self._logs = cluster, vetting, logs
        self._ready: set[str] = set()
        self._dealt: dict[int, _Dealt] = {}
        """By first game."""
        self._sizes: dict[int, int] = {}
        """How many games the next batch of each entrant may have."""
        self._without_end_hook: frozenset[int] = frozenset()
        self._news: deque[tuple[int, bytes]] = deque(maxlen=1024)
        self._topic = f"outflank-{secrets.token_hex(8)}"
        cluster.client.subscribe_topic(self._topic, lambda event: self._news.append(event[1]))

    def try_agents(self, entrants: list[Entrant], newcomers: set[int]) -> None:
        if not self._cluster.workers():
            self.audience.say(f"Waiting for a worker to join {self._cluster.name}.")
        verdicts: dict[str, Verdict] = {}
        while not verdicts or self._vetting.is_busy:
            verdicts |= self._vetting.verdicts()
            self.wait()
        if problems := [verdict.problem for verdict in verdicts.values() if verdict.problem]:
            raise OutflankError("\n".join(problems))
        for number in sorted({number for verdict in verdicts.values() for number in verdict.failures}):
            workers = [worker for worker, verdict in verdicts.items() if number in verdict.failures]
            may_leave_out = number in newcomers and len(workers) == len(verdicts)
            failure, place = verdicts[workers[0]].failures[number], f" on the worker {', '.join(workers)}"
            leave_out_or_refuse(entrants[number], failure, is_new=may_leave_out, place=place)
            self._vetting.leave_out(number)
        self._ready = set(verdicts)

    def play(self, works: list[Work], keeper: Keeper) -> None:
        waiting = deque(works)
        try:
            while (waiting or self._dealt) and not keeper.needs_no_more:
                self._admit_late_workers()
                self._deal(waiting, keeper)
                self.wait()
                self._collect(waiting, keeper)
                self._show_boards()
                keeper.tick()
        finally:
            self._dealt.clear()  # dropping a future calls its batch off
            self.server.games_elsewhere.clear()

    def _admit_late_workers(self) -> None:
        for worker, (problem, failures) in self._vetting.verdicts().items():
            for number, failure in failures.items():
                problem = str(
                    CannotStartError(
                        self._vetting.field.specs[number].name, failure, f" on the worker {worker}"
                    )
                )
            if problem:
                self.audience.warn(f"a worker is not used, because {problem}")
            else:
                self._ready.add(worker)

    def _deal(self, waiting: deque[Work], keeper: Keeper) -> None:
        threads, busy = self._cluster.workers(), Counter(dealt.worker for dealt in self._dealt.values())
        for worker in self._ready - threads.keys():
            self._drop(worker)
        free = [worker for worker in self._ready for _ in range(threads[worker] - busy[worker])]
        if keeper.is_behind or not (free and waiting):
            return
        field = replace(self._vetting.field, without_end_hook=self._without_end_hook)
        share = -(-sum(map(len, waiting)) // (2 * sum(threads[worker] for worker in self._ready))) * 2
        while free and waiting:
            work, worker = waiting[0], free.pop()
            size = min(self._sizes.get(player, max(2, field.settings.batch)) for player in work.players)
            numbers = work.take_run(min(size, share))
            if not work:
                waiting.popleft()
            batch = tasks.Batch(*keeper.fixtures.part(work.pairing, numbers), numbers, self._topic)
            players = replace(field, specs={player: field.specs[player] for player in work.players})
            future = self._cluster.submit(worker, tasks.play_batch, players, batch)
            self._dealt[numbers.start] = _Dealt(worker, work, numbers, future)

    def _drop(self, worker: str) -> None:
        if worker in self._ready:
            self._ready.remove(worker)
            self._vetting.forget(worker)
            self.audience.warn(f"lost the worker {worker}; its unfinished games will be played again")

    def _collect(self, waiting: deque[Work], keeper: Keeper) -> None:
        """A batch is taken in at most once, and whatever it lacks goes back to the front of the schedule."""
        for first, dealt in list(self._dealt.items()):
            try:
                if (report := self._cluster.outcome(dealt.worker, dealt.future)) is None:
                    continue
            except WorkerGoneError:
                self._drop(dealt.worker)
                report = tasks.Report()
            del self._dealt[first]
            self.server.games_elsewhere.pop(first, None)
            if len(report.games) == len(dealt.numbers):
                self._take_in(report, dealt.work, keeper)
            else:
                dealt.work.fresh.appendleft(dealt.numbers)
                if dealt.work not in waiting:
                    waiting.appendleft(dealt.work)

    def _take_in(self, report: tasks.Report, work: Work, keeper: Keeper) -> None:
        for game in sorted(report.games, key=lambda game: game.number):
            keeper.add(game)
        fitting = len(report.games) * min(_BATCH_SECONDS / max(report.seconds, 1e-3), _MOST_GROWTH)
        for player in work.players:
            self._sizes[player] = max(2, min(int(fitting) // 2 * 2, _MOST_GAMES))
            keeper.entrants[player].idle_cpu += report.idle[player][0]
            keeper.entrants[player].idle_time += report.idle[player][1]
        for name, output in report.logs.items():
            logs.append(self._logs / Path(name).name, output)
        for incident in report.incidents:
            keeper.note(incident)
            if incident.kind is IncidentKind.END_HOOK_HUNG:
                self._without_end_hook |= {incident.entrant}

    def _show_boards(self) -> None:
        while self._news:
            first, data = self._news.popleft()
            if (
                first in self._dealt
                and self.server.lobby.monitors
                and isinstance(update := decode_from_server(data), Update)
            ):
                self.server.games_elsewhere[first] = update.boards
                for result in update.results:
                    self.server.show_result(result)


@contextmanager
def open_cluster_venue(
    settings: Settings, specs: dict[int, Spec], log_folder: Path, audience: Audience, *, set_up: bool
) -> Iterator[ClusterVenue]:
    if remote := next((spec for spec in specs.values() if spec.kind == "remote"), None):
        raise OutflankError(f"{remote} connects to one server, so it cannot play on a cluster")
    assert settings.cluster
    on_worker = structs.replace(
        settings, jobs=1, host=DEFAULT_HOST, port=0, key=None, allow=None, cluster=None
    )
    manifest, contents = Manifest.pack(specs)
    with ExitStack() as stack:
        server = stack.enter_context(server_for(settings))
        cluster = stack.enter_context(connect(settings.cluster))
        vetting = Vetting(cluster, tasks.Field(on_worker, specs, manifest, set_up), contents)
        venue = ClusterVenue(
            server, audience, stack.enter_context(Interrupts()), cluster, vetting, log_folder
        )
        with venue.open_to_audience():
            yield venue
