"""Whether a table covers a board. The solved tables and the network that estimates them both ask this."""

from typing import Any, TypeAlias

import numpy as np

from outflank.agents.twenty48.packed import LARGE, cell_before, wide
from outflank.agents.twenty48.rules import Ranks
from outflank.agents.twenty48.tables.catalog import Use
from outflank.kernels.jit import helper
from outflank.kernels.vector import first

Table: TypeAlias = Any
"""A record that has the `FIELDS`."""

NO_LAYER = -1

_FLAGS = ("takes_larger", "must_descend", "must_differ")
FIELDS = [
    *((name, np.int64) for name in ("layers", "goal", "large_cells", "anchor_cells", *_FLAGS)),
    ("least_chance", np.float64),
]


def fill_in(table: Table, use: Use) -> None:
    table["layers"], table["goal"] = use.formation.layers, use.formation.goal
    table["large_cells"] = sum(1 << cell for cell in use.formation.layouts[use.layout].large_cells)
    table["anchor_cells"] = sum(1 << cell for cell in use.anchor_cells)
    for name in (*_FLAGS, "least_chance"):
        table[name] = getattr(use, name)


@helper
def _large_tiles_suit(table: Table, ranks: Ranks, symmetry: int) -> bool:
    seen, is_anchored, cells = 0, False, table.large_cells
    while cells:
        cell = first(cells)
        cells &= cells - 1
        rank = wide(ranks[cell_before(symmetry, cell)])
        if rank < table.goal or (table.must_differ and seen >> rank & 1):
            return False
        for step, has_neighbour in ((1, cell & 3 > 0), (4, cell > 3)):
            if has_neighbour and table.large_cells >> cell - step & 1:
                before = ranks[cell_before(symmetry, cell - step)]
                if before == rank or (table.must_descend and before < rank):
                    return False
        seen |= 1 << rank
        is_anchored |= rank == table.goal and table.anchor_cells >> cell & 1 == 1
    return bool(is_anchored or (table.takes_larger and not seen >> table.goal & 1))


@helper
def as_in_table(table: Table, ranks: Ranks, symmetry: int) -> tuple[int, int]:
    """The turned board with its large tiles masked, and its layer. That is `NO_LAYER` if the table has none."""
    if not _large_tiles_suit(table, ranks, symmetry):
        return 0, NO_LAYER
    board, layer = 0, 0
    for cell in range(16):
        rank = wide(ranks[cell_before(symmetry, cell)])
        if table.large_cells >> cell & 1:
            board = board << 4 | LARGE
        elif rank <= table.goal:
            board, layer = board << 4 | rank, layer + (1 << rank >> 1)
        else:
            return 0, NO_LAYER
    return board, layer if layer < table.layers else NO_LAYER
