"""Work that is slow, and that many requests want at once."""

import asyncio
import threading
import time
from collections.abc import Callable, Hashable
from concurrent import futures
from typing import Generic, NamedTuple, TypeVar

from starlette.concurrency import run_in_threadpool

Answer = TypeVar("Answer")
Value = TypeVar("Value")

_PATIENCE_SECONDS, _FIRST_PATIENCE_SECONDS = 0.4, 0.7
# While games are played, reading takes at most a tenth of the time.
_REST_FOR_EACH_SECOND_OF_WORK, _SHORTEST_REST_SECONDS = 9, 0.5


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
