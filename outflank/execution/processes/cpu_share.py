"""Who may use the processor in a timed event, so that no agent can slow another."""

from outflank.server.state import Seat
from outflank.support import system


def cores_of_table(table: int, tables: int) -> list[int]:
    """An even share of the runner's cores, for tables that count from 0. With too few cores, tables share one."""
    cores = system.own_cores()
    return cores[table % len(cores) :: tables]


def has_work(seat: Seat, *, may_think_off_turn: bool) -> bool:
    """Whether the agent in this seat must be running."""
    if seat.moves_owed or seat.starts_owed or seat.ends_owed:
        return True
    return may_think_off_turn and bool(seat.sides)


class CpuShare:
    """Keeps the processes of one agent running or suspended, and on the cores of its table."""

    def __init__(self, pids: list[int], *, is_sandboxed: bool) -> None:
        self._pids = pids
        # Bubblewrap's own two processes only wait, and signalling them would slow every move.
        self._skip = 2 if is_sandboxed else 0
        self._suspended: list[int] = []
        self._cores: list[int] | None = None

    def set(self, *, running: bool, cores: list[int] | None) -> bool:
        """Returns whether anything had to be done."""
        is_running = not self._suspended
        if running == is_running and cores == self._cores:
            return False
        if cores and cores != self._cores:
            system.keep_to_cores(self._pids[0], cores)
        self._cores = cores
        if running:
            system.resume(self._suspended)
            self._suspended = []
        elif not self._suspended:
            self._suspended = system.suspend(self._pids, skip=self._skip)
        return True

    def include(self, pids: list[int]) -> None:
        """Its processes have changed. One that was being started at the moment of suspension may have been missed."""
        self._pids = pids
        if self._suspended:
            self._suspended += system.suspend(pids, skip=self._skip, already=self._suspended)
