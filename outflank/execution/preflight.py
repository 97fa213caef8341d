"""Before any game: every agent must show that it can start."""

from collections import deque
from collections.abc import Callable, Iterator

from outflank.event.entrants import spec_of
from outflank.execution.processes.pool import AgentSlot, Failure, Pool
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError

_OUTPUT_LINES = 5


class CannotStartError(OutflankError):
    """An agent failed before its first game. `cause` says why, without the agent's name."""

    def __init__(self, name: str, failure: Failure, place: str = "") -> None:
        self.cause = _explained(failure)
        super().__init__(f"{name} cannot start{place}: {self.cause}")


def start_failures(
    entrants: list[int], pool: Pool, at_once: int, wait: Callable[[int], None]
) -> Iterator[tuple[int, Failure]]:
    """`wait` lets a moment pass, and is told how many have been tried."""
    waiting = deque(entrant for entrant in entrants if entrant not in pool.remote)
    trying: list[AgentSlot] = list(pool.remote.values())
    while waiting or trying:
        while waiting and sum(slot.key is not None for slot in trying) < at_once:
            trying += pool.acquire([waiting.popleft()])
        wait(len(entrants) - len(waiting) - len(trying))
        for slot in [c for c in trying if c.failure or pool.is_ready(c)]:
            if slot.failure:
                yield slot.entrant, slot.failure
            trying.remove(slot)
            pool.release(slot)


def leave_out_or_refuse(entrant: Entrant, failure: Failure, *, is_new: bool, place: str = "") -> None:
    if not (is_new and spec_of(entrant).from_folder):
        raise CannotStartError(entrant.name, failure, place)
    entrant.status, entrant.note = "left_out", failure.reason


def _explained(failure: Failure) -> str:
    if not failure.output or "Traceback (most recent" in failure.output or "SyntaxError" in failure.reason:
        return failure.reason
    return "\n  ".join([f"{failure.reason}. It printed:", *failure.output.splitlines()[-_OUTPUT_LINES:]])
