"""Where things go in the page's plots. Places are in percent, so that a plot fits any screen."""

import math
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from outflank.reports.columns import elo_of, name_of, with_error
from outflank.reports.figures import EventFigures
from outflank.reports.timeline import Timeline

LINES_SHOWN = 8
_MOST_INTERVALS = 5


class Axis:
    """Holds round values, the `ticks`, that enclose all the given ones."""

    def __init__(self, values: Iterable[float]) -> None:
        known = [value for value in values if math.isfinite(value)] or [0]
        low, high = min(known), max(known)
        span = (high - low) or 2
        power = 10.0 ** math.floor(math.log10(span / _MOST_INTERVALS))
        step = next(power * digit for digit in (1, 2, 5, 10) if _MOST_INTERVALS * power * digit >= span)
        first = math.floor(low / step)
        self.ticks = [step * at for at in range(first, max(first + 1, math.ceil(high / step)) + 1)]

    def percent(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)

    @property
    def labels(self) -> list[tuple[float, str]]:
        is_large = self.ticks[1] - self.ticks[0] >= 10_000
        return [(self.percent(t), f"{t / 1000:z,g}k" if is_large else f"{t:z,g}") for t in self.ticks]


class Interval(NamedTuple):
    """One agent's row in the plot of ratings."""

    name: str
    label: str
    low: float
    middle: float
    high: float
    text: str


def intervals(results: EventFigures) -> tuple[Axis, list[Interval]]:
    """Each agent's Elo, or its mean score, with its 95% interval. Agents without games are left out."""
    figures = []
    for standing in results.standings:
        if standing.elo is not None:
            error = standing.elo_error or 0
            figures.append((standing, standing.elo, error, f"{elo_of(standing)} ± {error:.0f}"))
        elif results.is_by_score and standing.mean_score is not None:
            error = standing.mean_score_error or 0
            figures.append(
                (standing, standing.mean_score, error, with_error(standing.mean_score, error, "±"))
            )
    axis = Axis(value + sign * error for _, value, error, _ in figures for sign in (-1, 1))
    return axis, [
        Interval(
            s.name,
            name_of(s),
            axis.percent(value - error),
            axis.percent(value),
            axis.percent(value + error),
            text,
        )
        for s, value, error, text in figures
    ]


class History(NamedTuple):
    """The plot of ratings over time: its vertical axis, each agent's points for SVG, and its first and last label."""

    axis: Axis
    lines: dict[str, str]
    first: str
    last: str


def history(timeline: Timeline, names: Sequence[str]) -> History | None:
    """Of the first of `names` that have a line."""
    known = {
        name: [
            (games, value)
            for games, value in zip(timeline.games, values, strict=True)
            if not math.isnan(value)
        ]
        for name in names
        if (values := timeline.values.get(name))
    }
    shown = dict([(name, points) for name, points in known.items() if len(points) > 1][:LINES_SHOWN])
    if not shown:
        return None
    axis = Axis(value for points in shown.values() for _, value in points)
    first, last = min(points[0][0] for points in shown.values()), timeline.games[-1]
    lines = {
        name: " ".join(
            f"{100 * (x - first) / (last - first):.1f},{100 - axis.percent(y):.1f}" for x, y in points
        )
        for name, points in shown.items()
    }

    def label(games: int) -> str:
        ended = time.gmtime(timeline.times[timeline.games.index(games)])
        return f"After game {games:,}, {time.strftime('%Y-%m-%d %H:%M', ended)} UTC"

    return History(axis, lines, label(first), label(last))
