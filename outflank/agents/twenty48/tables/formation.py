"""What a table covers: where the large tiles stand, how large the others may be, and what is to be built."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from outflank.agents.twenty48.packed import LARGE

WALL = LARGE - 1
"""In place of a rank: a cell that a smaller board does not have."""
_LOWEST_CAP = 2  # any free cell must be able to take a new 4


class Layout(Struct, frozen=True):
    """One way that the large tiles may stand.

    `caps` has an entry for each cell, row by row: `LARGE`, `WALL`, or the highest rank allowed there. The goal is
    reached when its tile stands on one of `goal_cells`.
    """

    caps: tuple[int, ...]
    goal_cells: tuple[int, ...] = ()

    @classmethod
    def drawn(cls, drawing: str, goal: int) -> "Layout":
        """From a sign for each cell: `#` is large, `*` is for the goal, and a digit caps it that far below the goal."""
        signs = drawing.replace(" ", "")
        caps = {"#": LARGE, "*": goal} | {str(below): max(_LOWEST_CAP, goal - below) for below in range(10)}
        return cls(
            tuple(caps[sign] for sign in signs), tuple(i for i, sign in enumerate(signs) if sign == "*")
        )

    @property
    def large_cells(self) -> list[int]:
        return [cell for cell, cap in enumerate(self.caps) if cap == LARGE]


class Formation(Struct, frozen=True):
    """The boards of one table. A move that leaves them is worth 0.

    `goal` is the rank of the tile to build, or 0 to solve for the expected score. The tiles that are not large add
    up to at most `largest_sum`. A move whose chance is under `floor` is solved, but not stored.
    """

    name: str
    layouts: tuple[Layout, ...]
    goal: int
    largest_sum: int
    floor: float = 0.0

    @property
    def layers(self) -> int:
        return self.largest_sum // 2 + 1

    def boards_by_layer(self, cells: int = 16) -> NDArray[np.float64]:
        """The ways to fill the first `cells` cells, for each half sum. It is quick, and needs no index."""
        total = np.zeros(self.layers)
        for layout in self.layouts:
            counts = np.eye(1, self.layers)[0]
            for cell, cap in enumerate(layout.caps[:cells]):
                highest = 0 if cap >= WALL else cap - (cell in layout.goal_cells)
                ways = np.bincount([1 << rank >> 1 for rank in range(highest + 1)])
                counts = np.convolve(counts, ways)[: self.layers]
            total += counts
        return total
