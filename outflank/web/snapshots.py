"""The site's view of the database: its list of events, and the figures of those that people look at."""

import asyncio
import threading
import time
from collections.abc import Callable, Container, Hashable
from concurrent import futures
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool

from outflank.event.entrants import STOPPED, is_graded, may_have_rubric, spec_of
from outflank.event.progress import summary_of
from outflank.event.public import PublicEvent
from outflank.event.settings import OPENING_SETS, stored_settings
from outflank.reports.forfeits import Cause, causes_by_agent
from outflank.reports.game_list import GameList
from outflank.reports.public import as_json, public_results
from outflank.reports.results import Results
from outflank.reports.timeline import Timeline, timeline_of
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.store.mirror import MirroredDatabase
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError

Answer = TypeVar("Answer")
Value = TypeVar("Value")

_PATIENCE_SECONDS, _FIRST_PATIENCE_SECONDS = 0.4, 0.7
# While games are played, reading takes at most a tenth of the time.
_REST_FOR_EACH_SECOND_OF_WORK, _SHORTEST_REST_SECONDS = 9, 0.5
_EVENTS_KEPT = 16
_BUSY_SECONDS = 2.0


class Reading(NamedTuple, Generic[Value]):
    """A value, which reflects all that was stored before `began`."""

    value: Value
    began: float


class Refreshed(Generic[Value]):
    """Holds the last result of `read`, and calls it again in the background when asked, never twice at once."""

    def __init__(self, read: Callable[[], Value], threads: futures.Executor) -> None:
        self._read, self._threads, self._lock = read, threads, threading.Lock()
        self._last: Reading[Value] | None = None
        self._job: futures.Future[Reading[Value]] | None = None
        self._job_began = self._rested_at = 0.0

    def latest(self, *, may_rest: bool) -> Reading[Value] | None:
        """Waits only a moment for a fresh one, and is None if there has been none yet."""
        if may_rest and self._last and time.monotonic() < self._rested_at:
            return self._last
        job = self._current_job()
        patience = _PATIENCE_SECONDS if self._last else _FIRST_PATIENCE_SECONDS
        futures.wait([job], max(0.0, self._job_began + patience - time.monotonic()))
        return job.result() if job.done() else self._last

    def exact(self) -> Value:
        asked = time.monotonic()
        while (reading := self._current_job().result()).began < asked:
            pass
        return reading.value

    def _current_job(self) -> futures.Future[Reading[Value]]:
        with self._lock:
            if self._job is None or self._job.done():
                self._job_began, self._job = time.monotonic(), self._threads.submit(self._refresh)
            return self._job

    def _refresh(self) -> Reading[Value]:
        began = time.monotonic()
        self._last = Reading(self._read(), began)
        now = time.monotonic()
        self._rested_at = now + max(_SHORTEST_REST_SECONDS, _REST_FOR_EACH_SECOND_OF_WORK * (now - began))
        return self._last


class SharedAnswers(Generic[Answer]):
    """Holds the answers that were asked for in the last `seconds` at most, whether they are ready or not.

    A thread for each request would take the cores from the agents, and the interpreter from the live boards.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds, self._expiry = seconds, 0.0
        self._answers: dict[Hashable, asyncio.Future[Answer]] = {}

    async def get(self, question: Hashable, work: Callable[[], Answer]) -> Answer:
        """Calls `work` in a thread, unless it was just called for this question."""
        if (now := time.monotonic()) >= self._expiry:
            self._answers, self._expiry = {}, now + self._seconds
        if question not in self._answers:
            self._answers[question] = asyncio.ensure_future(run_in_threadpool(work))
        # One visitor who leaves must not cancel the others' answer.
        return await asyncio.shield(self._answers[question])


class BusyError(OutflankError):
    """Another program holds the database."""


def _give_up_soon(waited: float) -> None:
    if waited > _BUSY_SECONDS:
        raise BusyError("another program holds the database; try again in a moment")


@dataclass(eq=False)
class Snapshot:
    """All that an event's pages show, at one moment. No two have the same `serial`."""

    results: Results
    entrants: list[Entrant]
    games: GameList
    timeline: Timeline
    causes: dict[str, list[Cause]]
    serial: int = field(default_factory=count().__next__)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {entrant.name: entrant.number for entrant in self.entrants}

    @cached_property
    def as_json(self) -> bytes:
        return msgspec.json.encode(as_json(self.results))

    def notices(self, among: Container[int] | None = None) -> list[str]:
        """Who was left out. With `among`, only what concerns those entrants, and whether they have stopped starting."""
        lines = []
        for entrant in self.entrants:
            submission = spec_of(entrant).submission if entrant.status == "left_out" else None
            before = (
                self.entrants[submission.previous] if submission and submission.previous is not None else None
            )
            if entrant.status == "left_out" and (among is None or (before and before.number in among)):
                ranked = f" The rank of {before.name} is that of the earlier code." if before else ""
                lines.append(f"{entrant.name} was left out, because it cannot start.{ranked}")
            elif among and entrant.number in among and entrant.status == "active" and STOPPED in entrant.note:
                lines.append(f"{entrant.name}: {STOPPED}.")
        return lines

    def only(self, *, playing: bool) -> Results:
        """The results of the agents that still play, or of the others."""
        standings = {s.name: s for s in self.results.standings if bool(s.rank) == playing}
        among = [
            met for met in self.results.crosstable if met.agent in standings and met.opponent in standings
        ]
        return replace(self.results, standings=list(standings.values()), crosstable=among)


class _EventReader:
    """Holds one event's mirror and its last snapshot, and makes another only if the event has changed."""

    def __init__(self, path: Path, number: int) -> None:
        self._path, self._number = path, number
        self._mirror: MirroredDatabase | None = None
        self._version: int | None = None
        self._made_from: object = None

    def __call__(self) -> Snapshot:
        if self._mirror is None or not self._mirror.is_in_place():
            with Database(self._path) as database:
                openings = StoredEvent(database, self._number).settings.get("openings")
            # Only the user's own openings can transpose, and finding that out takes the moves.
            self._mirror = MirroredDatabase(self._path, self._number, with_moves=openings not in OPENING_SETS)
            self._version = self._made_from = None
        if (version := self._mirror.data_version()) != self._version:
            self._mirror.catch_up()
            self._read(PublicEvent(self._mirror, self._number))
            self._version = version
        return self._snapshot

    def _read(self, event: PublicEvent) -> None:
        counts = event.games.count(), len(event.pairings()), len(event.incidents())
        made_from = counts, event.settings, event.decided_after(), event.entrants()
        if made_from != self._made_from:
            results, games = public_results(event), GameList(event)
            entrants = event.entrants()  # last, because a runner may be adding agents
            timeline = timeline_of(results, entrants, games)
            self._snapshot = Snapshot(results, entrants, games, timeline, causes_by_agent(results.forfeits))
            self._made_from = made_from


class Snapshots:
    """Holds the list of events as `summaries`, and the snapshots of the events that were last asked for."""

    def __init__(self, path: Path) -> None:
        self.path, self._graded = path, set[str]()
        self._threads = ThreadPoolExecutor(3, "outflank-snapshots")
        self.summaries = Refreshed(self._summaries, self._threads)
        self.of: Callable[[int, str], Refreshed[Snapshot]] = lru_cache(_EVENTS_KEPT)(self._follow)
        """By an event's number and key, since a new event can take a deleted one's number."""

    def open(self) -> Database:
        """For a request's own short queries."""
        return Database(self.path, on_busy=_give_up_soon)

    def served(self, database: Database) -> dict[int, str]:
        """The key of each event that is not graded, by its number. The site knows of no others."""
        keys = database.event_keys()
        self._graded |= {
            key for n, key in keys.items() if key not in self._graded and _is_graded(database, n)
        }
        return {number: key for number, key in keys.items() if key not in self._graded}

    def _follow(self, number: int, key: str) -> Refreshed[Snapshot]:
        return Refreshed(_EventReader(self.path, number), self._threads)

    def _summaries(self) -> list[dict[str, Any]]:
        """The newest first."""
        rows = []
        with Database(self.path) as database:
            for number, key in reversed(self.served(database).items()):
                try:
                    rows.append(summary_of(PublicEvent(database, number)) | {"key": key})
                except OutflankError:
                    rows.append({"event": number, "title": None})
        return rows


def _is_graded(database: Database, number: int) -> bool:
    has_baselines = False
    try:
        event = StoredEvent(database, number)
        # Reading every agent's spec for each request would be slow in a large ladder.
        has_baselines = event.has_baselines()
        settings = stored_settings(event.settings)
        return (
            has_baselines
            and may_have_rubric(settings, event.player_count)
            and is_graded(event.entrants(), settings, event.player_count)
        )
    except BusyError:
        raise
    except OutflankError:  # it is listed as damaged, unless it may be graded
        return has_baselines
