"""Getting workers ready: the same Outflank, the agents' files, and a trial start of every agent."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from outflank.execution.cluster import tasks
from outflank.execution.cluster.connection import Cluster, WorkerGoneError
from outflank.execution.processes.pool import Failure
from outflank.support.errors import OutflankError


class Verdict(NamedTuple):
    """How one worker's check came out. `failures` holds the agents that cannot start there."""

    problem: str | None
    """Why the worker is of no use at all."""
    failures: dict[int, Failure]


_Steps: TypeAlias = Generator[None, None, Verdict]


class WorkerChecks:
    """Holds the check that is under way on each new worker. Call `verdicts` often to move them on."""

    def __init__(self, cluster: Cluster, setup: tasks.Setup, contents: dict[str, bytes]) -> None:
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
            missing = yield from self._call(worker, tasks.missing_files, self.setup.manifest)
            contents = {digest: self._contents[digest] for digest in missing}
            return Verdict(None, (yield from self._call(worker, tasks.try_agents, self.setup, contents)))
        except OutflankError as error:
            return Verdict(str(error), {})

    def _call(self, worker: str, *call: Any) -> Generator[None, None, Any]:
        future = self._cluster.submit(worker, *call)
        while (result := self._cluster.outcome(worker, future)) is None:
            yield
        return result
