"""Line graphs in a terminal."""

from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TypeAlias

from plotille import Canvas
from rich.text import Text

from outflank.monitor.terminal import PLAIN, Terminal
from outflank.views.text_lines import Lines

Points: TypeAlias = Sequence[tuple[float, float]]

# They can be read on a dark terminal and on a light one, and told apart by the colour-blind.
_COLORS = ("#0087d7", "#d75f00")
_LABEL_WIDTH = 7
_NO_DOTS = "\N{BRAILLE PATTERN BLANK}"


def sample(mark: str, number: int, terminal: Terminal) -> Text:
    """How the series of this number is drawn, for a legend."""
    return Text("⠒⠒", f"bold {_COLORS[number % len(_COLORS)]}") if terminal.draws_discs else Text(2 * mark)


def plot(
    series: Mapping[str, Points],
    width: int,
    height: int,
    levels: Sequence[float] = (),
    terminal: Terminal = PLAIN,
    names: Mapping[float, str] | None = None,
) -> Lines:
    """Without colour, each series is drawn with the character that is its key. `levels` are values to rule a line at.

    `names` replace the numbers on the vertical axis, which then takes in all of their values.
    """
    points = [point for drawn in series.values() for point in drawn]
    if not points:
        return []
    left, right = min(x for x, _ in points), max(x for x, _ in points)
    values = [*(y for _, y in points), *levels, *(names or ())]
    low, high = min(values), max(values)
    names = names or {y: _short(y) for y in (low, high, *levels)}
    margin = max(map(len, names.values()))
    columns, rows = width - margin - 2, height - 1
    if columns < 8 or rows < 2:
        return []

    def dot(x: float, y: float) -> tuple[int, int]:
        """A character has two dots across and four up."""
        across, up = (x - left) / (right - left or 1), (y - low) / (high - low or 1)
        return round((2 * columns - 1) * across), round((4 * rows - 1) * up)

    def row_of(y: float) -> int:
        return rows - 1 - dot(left, y)[1] // 4

    axis, tick, rule = "||-" if terminal.ascii else "│┤╌"
    ruled = set(map(row_of, levels))
    cells = [[(rule if row in ruled else " ", "dim")] * columns for row in range(rows)]
    for number, (mark, drawn) in enumerate(series.items()):
        style = f"bold {_COLORS[number % len(_COLORS)]}" if terminal.color else ""
        for row, line in enumerate(_dotted([dot(*point) for point in drawn], columns, rows)):
            for column, dots in enumerate(line):
                if dots != _NO_DOTS:
                    cells[row][column] = (dots if terminal.draws_discs else mark, style)
    labels = {row_of(y): name for y, name in names.items()}
    lines = [
        Text.assemble(
            (f"{labels.get(row, ''):>{margin}} {tick if row in labels else axis}", "dim"), *_runs(cells[row])
        )
        for row in range(rows)
    ]
    first, last = f"{left:,.0f}", f"{right:,.0f}"
    return [*lines, Text(f"{'':{margin + 2}}{first}{last:>{max(1, columns - len(first))}}", "dim")]


def _dotted(dots: list[tuple[int, int]], columns: int, rows: int) -> list[str]:
    canvas = Canvas(columns, rows, xmax=2 * columns, ymax=4 * rows)
    for start, end in pairwise([*dots[:1], *dots]):
        canvas.line(*start, *end)
    return list(canvas.plot("\n").split("\n"))


def _runs(cells: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [("".join(text for text, _ in run), style) for style, run in groupby(cells, itemgetter(1))]


def _short(value: float) -> str:
    return f"{value:z.0f}" if 100 <= abs(value) < 1e6 else f"{value:z.3g}"[:_LABEL_WIDTH]
