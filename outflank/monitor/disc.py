"""A round disc that fills a square of several characters."""

import math
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

Patch: TypeAlias = tuple[str, bool]
"""A block character, and whether it is drawn with the two colours exchanged."""

_DOTS = 8
_MARGIN = 0.18
"""Around a disc, in lines."""


def _mask(covers: Callable[[int, int], bool]) -> int:
    """A bit for each of a character's 8 by 8 dots."""
    return sum(covers(x, y) << (_DOTS * y + x) for y in range(_DOTS) for x in range(_DOTS))


@cache
def _patches() -> dict[Patch, int]:
    masks = {" ": 0}
    for eighths, (lower, left) in enumerate(zip("▁▂▃▄▅▆▇", "▏▎▍▌▋▊▉", strict=True), 1):
        masks[lower] = _mask(lambda x, y: y >= _DOTS - eighths)  # noqa: B023 - it is called at once
        masks[left] = _mask(lambda x, y: x < eighths)  # noqa: B023
    for quarter, block in enumerate("▘▝▖▗"):
        masks[block] = _mask(lambda x, y: 2 * (y // 4) + x // 4 == quarter)  # noqa: B023
    everything = 2 ** (_DOTS * _DOTS) - 1
    return {(block, False): mask for block, mask in masks.items()} | {
        (block, True): everything ^ mask for block, mask in masks.items()
    }


@cache
def disc(width: int, height: int) -> tuple[tuple[Patch, ...], ...]:
    """For each character of the square, the block that is nearest to its part of a circle.

    A character is taken to be twice as high as it is wide.
    """

    def patch(column: int, line: int) -> Patch:
        def is_inside(x: int, y: int) -> bool:
            across, down = column + (x + 0.5) / _DOTS - width / 2, line + (y + 0.5) / _DOTS - height / 2
            return math.hypot(across / 2, down) <= height / 2 - _MARGIN

        wanted = _mask(is_inside)
        return min(_patches(), key=lambda candidate: (_patches()[candidate] ^ wanted).bit_count())

    return tuple(tuple(patch(column, line) for column in range(width)) for line in range(height))
