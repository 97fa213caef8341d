"""Before any game: every agent must show that it can start."""

from collections import deque
from collections.abc import Callable, Container, Iterator, Mapping

from outflank.agents.outside.process import java_cause
from outflank.event.entrants import spec_of
from outflank.event.settings import Settings
from outflank.execution.processes.pool import AgentSlot, Failure, Pool
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError
from outflank.support.text import shorten

_OUTPUT_LINES = 5


class CannotStartError(OutflankError):
    """Some agents failed before their first games. `cause` says why the first did, without its name."""

    def __init__(self, failures: Mapping[str, Failure]) -> None:
        """`failures` are by name."""
        self.cause = _explained(next(iter(failures.values())))
        lines = (
            f"{name} cannot start{failure.place}: {_explained(failure)}" for name, failure in failures.items()
        )
        super().__init__("\n".join(lines))


def start_failures(
    entrants: list[int], pool: Pool, at_once: int, wait: Callable[[int], None]
) -> Iterator[tuple[int, Failure]]:
    """`wait` lets a moment pass, and is told how many have been tried."""
    waiting = deque(entrant for entrant in entrants if entrant not in pool.remote)
    trying: list[AgentSlot] = [pool.remote[entrant] for entrant in entrants if entrant in pool.remote]
    while waiting or trying:
        while waiting and sum(slot.key is not None for slot in trying) < at_once:
            trying += pool.acquire([waiting.popleft()])
        wait(len(entrants) - len(waiting) - len(trying))
        for slot in [c for c in trying if c.failure or pool.is_ready(c)]:
            if slot.failure:
                yield slot.entrant, slot.failure
            trying.remove(slot)
            pool.release(slot)


def sort_out(
    entrants: list[Entrant], failures: Mapping[int, Failure], newcomers: Container[int], settings: Settings
) -> dict[int, Failure]:
    """Leaves out the newcomers that may be left out, and returns the earlier submissions, whose games must wait.

    Any other failure stops the event, with one error for them all.
    """
    absent, fatal = {}, {}
    for number, failure in sorted(failures.items()):
        entrant, spec = entrants[number], spec_of(entrants[number])
        may_be_left_out = (spec.from_folder or settings.leave_out_broken) and not spec.baseline
        if may_be_left_out and failure.is_everywhere and number in newcomers:
            entrant.status, entrant.note = "left_out", _in_one_line(failure)
        elif may_be_left_out and failure.is_everywhere and (spec.submission or settings.leave_out_broken):
            absent[number] = failure
        else:
            fatal[entrant.name] = failure
    if fatal:
        raise CannotStartError(fatal)
    return absent


def _last_lines(failure: Failure) -> list[str]:
    """What it printed, unless the reason already tells that."""
    is_told = "Traceback (most recent" in failure.output or "SyntaxError" in failure.reason
    return [] if is_told or java_cause(failure.output) else failure.output.splitlines()[-_OUTPUT_LINES:]


def _explained(failure: Failure) -> str:
    lines = _last_lines(failure)
    return "\n  ".join([f"{failure.reason}. It printed:", *lines]) if lines else failure.reason


def _in_one_line(failure: Failure) -> str:
    printed = " | ".join(filter(None, map(str.strip, _last_lines(failure))))
    return f"{failure.reason}. It printed: {shorten(printed, 400)}" if printed else failure.reason
