"""Before any game: every agent must show that it can start."""

from collections import deque
from collections.abc import Callable

from outflank.errors import OutflankError
from outflank.ladder.entrants import active, spec_of
from outflank.ladder.processes.pool import Contestant, Failure, Pool
from outflank.store.rows import Entrant

_OUTPUT_LINES = 5


class CannotStartError(OutflankError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"{name} cannot start: {cause}")
        self.cause = cause


def try_agents(
    entrants: list[Entrant], newcomers: set[int], pool: Pool, at_once: int, wait: Callable[[], None]
) -> None:
    """Marks the newcomers from folders that cannot start as left out. Any other failure is an error."""
    waiting = deque(entrant.number for entrant in active(entrants) if entrant.number not in pool.remote)
    trying: list[Contestant] = list(pool.remote.values())
    while waiting or trying:
        while waiting and sum(contestant.key is not None for contestant in trying) < at_once:
            trying += pool.acquire([waiting.popleft()])
        wait()
        for contestant in [c for c in trying if c.failure or pool.is_ready(c)]:
            entrant = entrants[contestant.entrant]
            if failure := contestant.failure:
                if entrant.number not in newcomers or not spec_of(entrant).from_folder:
                    raise CannotStartError(entrant.name, _explained(failure))
                entrant.status, entrant.note = "left_out", failure.reason
            trying.remove(contestant)
            pool.release(contestant)


def _explained(failure: Failure) -> str:
    if not failure.output or "Traceback (most recent" in failure.output or "SyntaxError" in failure.reason:
        return failure.reason
    return "\n  ".join([f"{failure.reason}. It printed:", *failure.output.splitlines()[-_OUTPUT_LINES:]])
