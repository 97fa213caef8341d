"""What runs on a Dask worker. Each task has a server and agents of its own, and leaves nothing running."""

import tempfile
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import distributed

from outflank.agents.spec import Spec
from outflank.files import replacing
from outflank.ladder.audience import Audience
from outflank.ladder.cluster.luggage import Manifest
from outflank.ladder.entrants import enter
from outflank.ladder.local_venue import LocalVenue, open_local_venue
from outflank.ladder.processes.pool import Failure
from outflank.ladder.schedule import Fixtures, Work
from outflank.ladder.settings import Settings
from outflank.protocol.codec import encode
from outflank.store.rows import Entrant, Incident, Pairing, StoredGame

_NEWS_SECONDS = 0.25
_dask: Any = distributed


@dataclass(frozen=True)
class Field:
    """The agents that a task needs, and the terms that they play on."""

    settings: Settings
    specs: dict[int, Spec]
    manifest: Manifest
    set_up: bool
    without_end_hook: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Batch:
    pairing: Pairing
    fixtures: Fixtures
    numbers: range
    topic: str
    """Where the boards go for monitors."""


@dataclass
class Report:
    games: list[StoredGame] = field(default_factory=list)
    seconds: float = 0.0
    """From the first game's start."""
    idle: dict[int, tuple[float, float]] = field(default_factory=dict)
    logs: dict[str, bytes] = field(default_factory=dict)
    incidents: list[Incident] = field(default_factory=list)


def _store() -> Path:
    (folder := Path(_dask.get_worker().local_directory) / "outflank-files").mkdir(exist_ok=True)
    return folder


@contextmanager
def _venue(entry: Field, report: Report) -> Iterator[LocalVenue]:
    with tempfile.TemporaryDirectory(prefix="outflank-batch-", dir=_store().parent) as name:
        root, audience = Path(name), Audience(quiet=True)
        specs = entry.manifest.unpack(_store(), root / "files", entry.specs)
        with open_local_venue(entry.settings, specs, root, audience, set_up=entry.set_up, hidden=[]) as venue:
            venue.pool.without_end_hook.update(entry.without_end_hook)
            yield venue
        report.logs = {log.name: log.read_bytes() for log in root.glob("*.log")}


def missing_files(manifest: Manifest) -> set[str]:
    return manifest.missing(_store())


def try_field(entry: Field, contents: dict[str, bytes]) -> dict[int, Failure]:
    for digest, content in contents.items():
        with replacing(_store() / digest) as stream:
            stream.write(content)
    with _venue(entry, Report()) as venue:
        return dict(venue.start_failures(list(entry.specs)))


class _BatchKeeper:
    def __init__(self, entry: Field, batch: Batch, venue: LocalVenue, report: Report) -> None:
        self.fixtures, self._batch, self._venue, self._report = batch.fixtures, batch, venue, report
        self.entrants: list[Entrant] = [
            enter(number, Spec("", "named", "")) for number in range(max(entry.specs) + 1)
        ]
        self.needs_no_more = self.is_behind = False
        self._worker, self._news_due = _dask.get_worker(), 0.0
        self._key = self._worker.get_current_task()

    def add(self, game: StoredGame) -> None:
        self._report.games.append(game)

    def note(self, incident: Incident) -> None:
        self._report.incidents.append(incident)

    def tick(self) -> None:
        if (now := time.monotonic()) > self._news_due:
            self._news_due = now + _NEWS_SECONDS
            update = self._venue.server.update(self._venue.status())
            self._worker.log_event(self._batch.topic, (self._batch.numbers.start, encode(update)))
            # Dask cannot stop a running task, but it marks one that nobody waits for any more.
            task = self._worker.state.tasks.get(self._key)
            self.needs_no_more = (
                task is None or task.state == "cancelled" or self._worker.status.name.startswith("clos")
            )


def play_batch(entry: Field, batch: Batch) -> Report:
    report, pairing = Report(), batch.pairing
    assert pairing.second is not None
    with _venue(entry, report) as venue:
        list(venue.start_failures(list(entry.specs)))  # loads them; one that fails now forfeits its games
        keeper, began = _BatchKeeper(entry, batch, venue, report), time.monotonic()
        venue.play([Work(pairing, (pairing.first, pairing.second), deque([batch.numbers]))], keeper)
        report.seconds = time.monotonic() - began
    report.idle = {n: (keeper.entrants[n].idle_cpu, keeper.entrants[n].idle_time) for n in entry.specs}
    return report
