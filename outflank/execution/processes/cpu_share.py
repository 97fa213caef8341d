"""Who may use the processor in a timed event, so that no agent can slow another."""

import os

from outflank.execution.processes import process_tree
from outflank.server.state import Seat


def cores_of_table(table: int, tables: int) -> list[int]:
    """An even share of the runner's cores, for tables that count from 0. With too few cores, tables share one."""
    cores = sorted(os.sched_getaffinity(0))
    return cores[table % len(cores) :: tables]


def has_work(seat: Seat, *, may_think_off_turn: bool) -> bool:
    """Whether the agent in this seat must be running."""
    if seat.moves_owed or seat.starts_owed or seat.ends_owed:
        return True
    return may_think_off_turn and bool(seat.sides)


class CpuShare:
    """Keeps the processes of one agent running or suspended, and on the cores of its table."""

    def __init__(self, root: int, *, is_sandboxed: bool) -> None:
        self._root = root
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
            process_tree.keep_to_cores(self._root, cores)
        self._cores = cores
        if running:
            process_tree.resume(self._suspended)
            self._suspended = []
        elif not self._suspended:
            self._suspended = process_tree.suspend(self._root, skip=self._skip)
        return True

    def include_new_processes(self) -> None:
        """A process that was being started at the moment of suspension may have been missed."""
        if self._suspended:
            self._suspended = list({*self._suspended, *process_tree.suspend(self._root, skip=self._skip)})
