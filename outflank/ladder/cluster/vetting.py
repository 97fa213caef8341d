"""Getting workers ready: the same Outflank, the agents' files, and a trial start of every agent."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from outflank.errors import OutflankError
from outflank.ladder.cluster import tasks
from outflank.ladder.cluster.connection import Cluster, WorkerGoneError
from outflank.ladder.processes.pool import Failure


class Verdict(NamedTuple):
    problem: str | None
    """Why the worker is of no use at all."""
    failures: dict[int, Failure]


_Steps: TypeAlias = Generator[None, None, Verdict]


class Vetting:
    def __init__(self, cluster: Cluster, field: tasks.Field, contents: dict[str, bytes]) -> None:
        self.field = field
        self._cluster, self._contents = cluster, contents
        self._under_way: dict[str, _Steps] = {}
        self._seen: set[str] = set()

    @property
    def is_busy(self) -> bool:
        return bool(self._under_way)

    def leave_out(self, entrant: int) -> None:
        self.field = replace(
            self.field, specs={n: spec for n, spec in self.field.specs.items() if n != entrant}
        )

    def forget(self, worker: str) -> None:
        """If it comes back at the same address, it is a new worker."""
        self._seen.discard(worker)

    def verdicts(self) -> dict[str, Verdict]:
        """Takes up any new workers, and returns those that have just been judged. It never waits for one."""
        for worker in self._cluster.workers().keys() - self._seen:
            self._seen.add(worker)
            self._under_way[worker] = self._vet(worker)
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

    def _vet(self, worker: str) -> _Steps:
        if problem := self._cluster.version_problem(worker):
            return Verdict(f"the worker {worker} {problem}", {})
        try:
            missing = yield from self._call(worker, tasks.missing_files, self.field.manifest)
            contents = {digest: self._contents[digest] for digest in missing}
            return Verdict(None, (yield from self._call(worker, tasks.try_field, self.field, contents)))
        except OutflankError as error:
            return Verdict(str(error), {})

    def _call(self, worker: str, *call: Any) -> Generator[None, None, Any]:
        future = self._cluster.submit(worker, *call)
        while (result := self._cluster.outcome(worker, future)) is None:
            yield
        return result
