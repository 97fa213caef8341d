"""One answer for a crowd that asks the same thing at the same time."""

import asyncio
import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from starlette.concurrency import run_in_threadpool

Answer = TypeVar("Answer")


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
