"""What runs on a Dask worker. Each task has a server and agents of its own, and leaves nothing running."""

import hashlib
import os
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import distributed
from msgspec import structs

from outflank.agents.agent_files import all_files
from outflank.agents.loading import read_source
from outflank.agents.spec import ENGINE_KINDS, Spec
from outflank.event.schedule import PendingPairing, Schedule
from outflank.event.settings import Settings
from outflank.event.submissions.file_store import FileStore
from outflank.execution.console import Console
from outflank.execution.local import LocalExecutor, open_local_executor
from outflank.execution.processes.pool import Failure
from outflank.games.registry import rules_for
from outflank.games.spec import RulesSpec
from outflank.protocol.codec import encode
from outflank.protocol.messages import Status
from outflank.results.game import ChosenMove, StoredGame
from outflank.store.rows import Incident, Pairing
from outflank.support.files import portable_name

_NEWS_SECONDS = 0.25
_dask: Any = distributed


@dataclass(frozen=True)
class Manifest:
    """The files of an event's agents. `pack` lists them on the coordinator, and `unpack` restores them on a worker."""

    digests: dict[str, str]
    """By each file's path on the coordinator."""

    @classmethod
    def pack(cls, specs: dict[int, Spec]) -> tuple[Self, dict[str, bytes]]:
        """Also returns the contents, by digest."""
        # An outside engine stays behind: it was built for one machine, and may be someone else's to copy.
        travelling = (spec for spec in specs.values() if spec.kind not in ENGINE_KINDS)
        contents = {str(file): read_source(file) for spec in travelling for file in all_files(spec)}
        digests = {path: hashlib.sha256(content).hexdigest() for path, content in contents.items()}
        return cls(digests), {digests[path]: content for path, content in contents.items()}

    def unpack(self, store: Path, root: Path, specs: dict[int, Spec]) -> dict[int, Spec]:
        """Lays the files out under `root` as they lay on the coordinator, and points the specs at them."""

        def moved(path: str) -> Path:
            drive, rest = os.path.splitdrive(os.path.normpath(path))
            return root / portable_name(drive) / rest.lstrip(os.sep)

        for path, digest in self.digests.items():
            moved(path).parent.mkdir(parents=True, exist_ok=True)
            moved(path).write_bytes((store / digest).read_bytes())

        def moved_spec(spec: Spec) -> Spec:
            if spec.kind in ENGINE_KINDS or spec.submission:
                return spec
            folder = moved(str(spec.folder))
            folder.mkdir(parents=True, exist_ok=True)
            options = {
                key: str(moved(value))
                if isinstance(value, str) and os.path.normpath(value) in self.digests
                else value
                for key, value in spec.options.items()
            }
            target = str(moved(spec.target)) if spec.file else spec.target
            return structs.replace(
                spec, target=target, options=options, base=str(folder), cwd=spec.cwd and str(folder)
            )

        return {number: moved_spec(spec) for number, spec in specs.items()}


@dataclass(frozen=True)
class Setup:
    """The agents that a task needs, and the terms that they play on."""

    settings: Settings
    rules: RulesSpec
    specs: dict[int, Spec]
    manifest: Manifest
    set_up: bool
    without_end_hook: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Batch:
    """The games of one pairing that one task plays."""

    pairing: Pairing
    schedule: Schedule
    numbers: range
    topic: str
    """Where the boards go for monitors."""


@dataclass
class Report:
    """What a task sends back: its games, and what it saw of the agents."""

    games: list[StoredGame] = field(default_factory=list)
    seconds: float = 0.0
    """From the first game's start."""
    idle: dict[int, tuple[float, float]] = field(default_factory=dict)
    """For each entrant, the CPU seconds used and the seconds watched while it was not its turn."""
    logs: dict[str, bytes] = field(default_factory=dict)
    incidents: list[Incident] = field(default_factory=list)


def _store() -> Path:
    folder = Path(_dask.get_worker().local_directory) / "outflank-files"
    folder.mkdir(exist_ok=True)
    return folder


@contextmanager
def _executor(setup: Setup, report: Report) -> Iterator[LocalExecutor]:
    with tempfile.TemporaryDirectory(prefix="outflank-batch-", dir=_store().parent) as name:
        root, console = Path(name), Console(quiet=True)
        specs = setup.manifest.unpack(_store(), root / "files", setup.specs)
        with open_local_executor(
            setup.settings,
            rules_for(setup.rules),
            root,
            console,
            set_up=setup.set_up,
            hidden=[],
            store=FileStore(_store()),
        ) as executor:
            executor.enter(specs)
            executor.pool.without_end_hook.update(setup.without_end_hook)
            yield executor
        report.logs = {log.name: log.read_bytes() for log in root.glob("*.log")}


def missing_files(digests: list[str]) -> list[str]:
    store = FileStore(_store())
    return [digest for digest in digests if not store.path(digest).exists()]


def add_files(contents: list[bytes]) -> list[str]:
    return list(map(FileStore(_store()).add_bytes, contents))


def try_agents(setup: Setup) -> dict[int, Failure]:
    with _executor(setup, Report()) as executor:
        return executor.try_agents()


class _BatchSink:
    def __init__(self, batch: Batch, executor: LocalExecutor, report: Report) -> None:
        self.schedule, self._batch, self._executor, self._report = batch.schedule, batch, executor, report
        self.needs_no_more = self.is_behind = False
        self._worker, self._news_due = _dask.get_worker(), 0.0
        self._key = self._worker.get_current_task()

    def add(self, game: StoredGame) -> None:
        self._report.games.append(game)

    def keep(self, game: int, moves: list[ChosenMove]) -> None:
        self.schedule.unfinished[game] = moves

    def note(self, incident: Incident) -> None:
        self._report.incidents.append(incident)

    def add_idle_time(self, entrant: int, cpu_seconds: float, seconds: float) -> None:
        cpu_so_far, seconds_so_far = self._report.idle.get(entrant, (0.0, 0.0))
        self._report.idle[entrant] = (cpu_so_far + cpu_seconds, seconds_so_far + seconds)

    def status(self) -> Status:
        """The coordinator takes only the boards from a worker, and has the status itself."""
        return Status("A batch of a cluster", len(self._report.games), len(self._batch.numbers), "", [])

    def tick(self) -> None:
        if (now := time.monotonic()) > self._news_due:
            self._news_due = now + _NEWS_SECONDS
            update = self._executor.server.update(self.status())
            self._worker.log_event(self._batch.topic, (self._batch.numbers.start, encode(update)))
            # Dask cannot stop a running task, but it marks one that nobody waits for any more.
            task = self._worker.state.tasks.get(self._key)
            self.needs_no_more = (
                task is None or task.state == "cancelled" or self._worker.status.name.startswith("clos")
            )


def play_batch(setup: Setup, batch: Batch) -> Report:
    report, pairing = Report(), batch.pairing
    with _executor(setup, report) as executor:
        executor.try_agents()  # loads them; one that fails now forfeits its games
        sink, began = _BatchSink(batch, executor, report), time.monotonic()
        executor.play([PendingPairing(pairing, deque([batch.numbers]))], sink)
        report.seconds = time.monotonic() - began
    return report
