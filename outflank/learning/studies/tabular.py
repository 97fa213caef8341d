"""Dynamic programming, Monte Carlo and TD(lambda) on 4x4 Reversi, where every state has a cell in a table.

A value is the final margin for the side to move, so a successor is worth its negative.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from random import Random
from typing import Any

from outflank.games.reversi import Position
from outflank.learning.findings import Chart, Column, Findings, Reporter, Table

_CURVE_POINTS = 10


@dataclass(frozen=True)
class Graph:
    """The whole game, with each state's `successors` by their numbers. State 0 is the start.

    A state is a position and its side to move, who may have to pass.
    """

    successors: list[list[int]]
    final_margins: dict[int, int]
    """For the side to move, in the states that have no successor."""


@cache
def graph() -> Graph:
    """Every position that can be reached, numbered from the start, with its successors."""
    states = [Position.start(size=4)]
    numbers = {states[0]: 0}
    successors, final_margins = [], {}
    for number, position in enumerate(states):
        children = [position.play(move) for move in position.legal_moves]
        if not (children or position.is_over):
            children = [position.pass_turn()]
        for child in children:
            if child not in numbers:
                numbers[child] = len(states)
                states.append(child)
        successors.append([numbers[child] for child in children])
        if not children:
            final_margins[number] = position.margin(position.to_move)
    return Graph(successors, final_margins)


@dataclass(frozen=True)
class Settings:
    """The options of `study tabular`. `alpha` and `trace_decay`, which is lambda, concern only TD."""

    games: int
    seed: int
    alpha: float
    trace_decay: float
    exploration: float


def _blank(states: Graph) -> list[float]:
    return [states.final_margins.get(state, 0) for state in range(len(states.successors))]


def dynamic_programming(states: Graph) -> list[list[float]]:
    """The table after each sweep, until one changes nothing."""
    tables = [_blank(states)]
    while len(tables) < 2 or tables[-1] != tables[-2]:
        old = tables[-1]
        new = list(old)
        for state, successors in enumerate(states.successors):
            if successors:
                new[state] = -min(old[successor] for successor in successors)
        tables.append(new)
    return tables[:-1]


class _Sampler:
    """Learns `values` by playing against itself. A subclass says how.

    A random move says nothing of the states before it, so they learn nothing from it.
    """

    def __init__(self, states: Graph, settings: Settings) -> None:
        self.values, self.visits = _blank(states), Counter[int]()
        self._states, self._settings, self._rng = states, settings, Random(settings.seed)

    def play(self) -> None:
        path = [0]
        while after := self._states.successors[path[-1]]:
            best = min(after, key=self.values.__getitem__)
            chosen = self._rng.choice(after) if self._rng.random() < self._settings.exploration else best
            if chosen != best:
                self.learn([*path, best])
                path = []
            path.append(chosen)
        self.learn(path)

    def learn(self, path: list[int]) -> None:
        """From a run of best moves."""
        raise NotImplementedError


class MonteCarlo(_Sampler):
    """Learns from the final results of games."""

    def learn(self, path: list[int]) -> None:
        """Each value is the mean of its state's returns, and only a game played out has one."""
        if (result := self._states.final_margins.get(path[-1])) is not None:
            for state in reversed(path[:-1]):
                result = -result
                self.visits[state] += 1
                self.values[state] += (result - self.values[state]) / self.visits[state]


class TemporalDifference(_Sampler):
    """TD(lambda): moves each value towards its successor's, and earlier values too by their eligibility traces."""

    def learn(self, path: list[int]) -> None:
        traces: dict[int, float] = {}
        for state, successor in pairwise(path):
            self.visits[state] += 1
            error = -self.values[successor] - self.values[state]
            # A trace changes sign with the side to move.
            traces = {earlier: -self._settings.trace_decay * trace for earlier, trace in traces.items()}
            traces[state] = 1
            for earlier, trace in traces.items():
                self.values[earlier] += self._settings.alpha * error * trace


def _sample(
    sampler: _Sampler, exact: list[float], games: int, progress: Callable[[int], None]
) -> list[dict[str, Any]]:
    rows, done = [], 0
    for end in sorted({math.ceil(games / 2**halvings) for halvings in range(_CURVE_POINTS)}):
        while done < end:
            sampler.play()
            done += 1
            if done % 1000 == 0:
                progress(done)
        errors = {state: abs(sampler.values[state] - exact[state]) for state in sampler.visits}
        weighted = sum(error * sampler.visits[state] for state, error in errors.items())
        rows.append(
            {
                "games": done,
                "states": len(errors),
                "error": weighted / max(sampler.visits.total(), 1),
                "unweighted_error": sum(errors.values()) / max(len(errors), 1),
                "start_value": sampler.values[0],
            }
        )
    return rows


def study(settings: Settings, report: Reporter) -> Findings:
    states = graph()
    sweeps = dynamic_programming(states)
    exact = sweeps[-1]
    rows = [
        {
            "sweep": sweep,
            "error": sum(abs(a - b) for a, b in zip(table, exact, strict=True)) / len(exact),
            "start_value": table[0],
        }
        for sweep, table in enumerate(sweeps)
    ]
    start = Column("start_value", "Start value", "z.2f")
    title = f"Dynamic programming over {len(exact):,} states"
    tables = [
        Table(
            "dynamic_programming",
            title,
            [Column("sweep", "Sweep", "d"), Column("error", "Mean error", ".3f"), start],
            rows,
        )
    ]
    columns = [
        Column("games", "Games", ","),
        Column("states", "States visited", ","),
        Column("error", "Error by visit", ".3f"),
        Column("unweighted_error", "Error by state", ".3f"),
        start,
    ]
    sampled = {}
    for key, name, kind in (
        ("monte_carlo", "Monte Carlo", MonteCarlo),
        ("td", "TD(lambda)", TemporalDifference),
    ):
        with report.bar(name, settings.games) as progress:
            curve = _sample(kind(states, settings), exact, settings.games, progress)
        tables.append(Table(key, name, columns, curve))
        sampled[name] = [(row["games"], row["error"]) for row in curve]
    charts = [
        Chart.of("Mean error", rows, "sweep", {"dynamic programming": "error"}),
        Chart("Error by visit", "games", sampled),
    ]
    remark = f"Errors are in discs. With perfect play Black's margin is {exact[0]:+.0f}."
    return Findings(tables, charts, {"states": len(exact), "value": exact[0], "seed": settings.seed}, remark)
