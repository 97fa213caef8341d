"""Before any game: every agent must show that it can start."""

from collections import deque
from collections.abc import Callable, Iterator

from outflank.errors import OutflankError
from outflank.ladder.entrants import spec_of
from outflank.ladder.processes.pool import Contestant, Failure, Pool
from outflank.store.rows import Entrant

_OUTPUT_LINES = 5


class CannotStartError(OutflankError):
    def __init__(self, name: str, failure: Failure, place: str = "") -> None:
        self.cause = _explained(failure)
        super().__init__(f"{name} cannot start{place}: {self.cause}")


def start_failures(
    entrants: list[int], pool: Pool, at_once: int, wait: Callable[[int], None]
) -> Iterator[tuple[int, Failure]]:
    """`wait` lets a moment pass, and is told how many have been tried."""
    waiting = deque(entrant for entrant in entrants if entrant not in pool.remote)
    trying: list[Contestant] = list(pool.remote.values())
    while waiting or trying:
        while waiting and sum(contestant.key is not None for contestant in trying) < at_once:
            trying += pool.acquire([waiting.popleft()])
        wait(len(entrants) - len(waiting) - len(trying))
        for contestant in [c for c in trying if c.failure or pool.is_ready(c)]:
            if contestant.failure:
                yield contestant.entrant, contestant.failure
            trying.remove(contestant)
            pool.release(contestant)


def leave_out_or_refuse(entrant: Entrant, failure: Failure, *, is_new: bool, place: str = "") -> None:
    if not (is_new and spec_of(entrant).from_folder):
        raise CannotStartError(entrant.name, failure, place)
    entrant.status, entrant.note = "left_out", failure.reason


def _explained(failure: Failure) -> str:
    if not failure.output or "Traceback (most recent" in failure.output or "SyntaxError" in failure.reason:
        return failure.reason
    return "\n  ".join([f"{failure.reason}. It printed:", *failure.output.splitlines()[-_OUTPUT_LINES:]])
