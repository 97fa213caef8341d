"""Lines as Textual draws them, and putting blocks of them on a screen."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import TypeAlias

from rich.console import Console
from rich.segment import Segment
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip

Block: TypeAlias = Sequence[Text | Strip]

_STYLES = Console()


def as_strip(line: Text | Strip) -> Strip:
    if isinstance(line, Strip):
        return line
    return Strip(
        Segment.apply_style(line.render(_STYLES), _STYLES.get_style(line.style) if line.style else None)
    )


def placed(blocks: Iterable[tuple[Region, Block]]) -> list[Strip]:
    """Each block is cut to its region. No two regions may overlap."""
    rows: dict[int, list[Segment]] = defaultdict(list)
    ends: dict[int, int] = defaultdict(int)
    for region, block in sorted(blocks, key=lambda item: item[0].x):
        for y, line in enumerate(block[: region.height], region.y):
            strip = as_strip(line)
            if strip.cell_length > region.width:
                strip = strip.crop(0, region.width)
            rows[y] += [Segment(" " * (region.x - ends[y])), *strip]
            ends[y] = region.x + strip.cell_length
    return [Strip(rows[y], ends[y]) for y in range(max(rows, default=-1) + 1)]


def changed_part(before: Strip, after: Strip) -> range:
    """The columns outside which two lines of one length are the same."""
    old, new = list(before), list(after)

    def same_cells(pairs: Iterable[tuple[Segment, Segment]]) -> int:
        return sum(one.cell_length for one, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    if old == new:
        return range(0)
    first = same_cells(zip(old, new, strict=False))
    return range(
        first, max(first + 1, after.cell_length - same_cells(zip(old[::-1], new[::-1], strict=False)))
    )
