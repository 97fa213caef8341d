"""Measuring the CPU that agents use while it is not their turn."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import psutil

from outflank.execution.processes.pool import AgentSlot

_SECONDS_PER_PROCESS = 0.005


class _Reading(NamedTuple):
    at: float
    answers: int
    pids: list[int]
    cpu: float


class IdleMeter:
    """Counts the stretches between two readings in which an agent had a game and was asked nothing."""

    def __init__(self, report: Callable[[int, float, float], None]) -> None:
        """`report` is given the entrant, the CPU seconds that it used, and the seconds that it was watched."""
        self._report = report
        self._readings: dict[AgentSlot, _Reading] = {}
        self._due = 0.0

    def tick(self, processes: Iterable[AgentSlot], now: float) -> None:
        if now < self._due:
            return
        readings = {}
        for process in processes:
            seat = process.seat
            if seat.sides and seat.since is None and (cpu := _cpu_seconds(process.pids)) is not None:
                readings[process] = reading = _Reading(now, seat.answers, process.pids, cpu)
                last = self._readings.get(process)
                if last and (last.answers, last.pids) == (reading.answers, reading.pids):
                    self._report(process.entrant, cpu - last.cpu, now - last.at)
        self._readings, self._due = readings, now + _SECONDS_PER_PROCESS * len(readings)


def _cpu_seconds(pids: list[int]) -> float | None:
    try:
        return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids) if pids else None
    except (psutil.Error, OSError):  # it has ended, or a burst of connections has left no descriptor
        return None
