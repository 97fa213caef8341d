"""Getting workers ready: the same Outflank, the agents' files, and a trial start of every agent."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from outflank.execution.cluster import tasks
from outflank.execution.cluster.connection import Cluster, WorkerGoneError
from outflank.execution.processes.pool import Failure
from outflank.support.errors import OutflankError

_BYTES_AT_A_TIME = 16 << 20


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
