"""A plot made of characters."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

Points: TypeAlias = Sequence[tuple[float, float]]

_LABEL_WIDTH = 7


def plot(series: Mapping[str, Points], width: int, height: int, levels: Sequence[float] = ()) -> str:
    """Each series is drawn with the character that is its key. `levels` are values to rule a line at."""
    points = [point for drawn in series.values() for point in drawn]
    columns, rows = width - _LABEL_WIDTH - 2, height - 1
    if not points or columns < 8 or rows < 2:
        return ""
    left, right = min(x for x, _ in points), max(x for x, _ in points)
    values = [*(y for _, y in points), *levels]
    low, high = min(values), max(values)

    def row_of(y: float) -> int:
        return round((rows - 1) * ((high - y) / (high - low or 1)))

    cells = [[" "] * columns for _ in range(rows)]
    for level in levels:
        cells[row_of(level)] = ["-"] * columns
    for mark, drawn in series.items():
        for x, y in drawn:
            cells[row_of(y)][round((columns - 1) * (x - left) / (right - left or 1))] = mark
    labels = {row_of(y): _short(y) for y in (low, high, *levels)}
    lines = [f"{labels.get(row, ''):>{_LABEL_WIDTH}} |{''.join(cells[row])}".rstrip() for row in range(rows)]
    first, last = f"{left:,.0f}", f"{right:,.0f}"
    return "\n".join([*lines, f"{'':{_LABEL_WIDTH + 2}}{first}{last:>{max(1, columns - len(first))}}"])


def _short(value: float) -> str:
    return f"{value:z.0f}" if 100 <= abs(value) < 1e6 else f"{value:z.3g}"[:_LABEL_WIDTH]
