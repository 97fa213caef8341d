"""Reading tables: which one covers a board, in which symmetry, and what it says of each move."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from outflank.agents.twenty48.packed import SYMMETRIES, empty_cells, move_after, slid
from outflank.agents.twenty48.rules import Ranks
from outflank.agents.twenty48.tables import cover, index
from outflank.agents.twenty48.tables.catalog import Use
from outflank.agents.twenty48.tables.cover import NO_LAYER, Table, as_in_table
from outflank.agents.twenty48.tables.index import GOAL, OUTSIDE, slot_of
from outflank.agents.twenty48.tables.precision import decoded
from outflank.agents.twenty48.tables.table_file import MappedTable
from outflank.games.twenty48.board import CHANCE_OF_A_TWO
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import int32s, int64s, uint16s
from outflank.kernels.vector import count, first

NO_TABLE = -1
NOT_COVERED = -1.0
"""In place of a chance: the move is illegal, or leaves the table's boards."""

_REACHED = 2.0
_RECORD = np.dtype(
    [("index", index.RECORD), ("address", np.int64), ("layer_offsets", np.int64), *cover.FIELDS], align=True
)
TABLES = numba.from_dtype(_RECORD)[::1]


class Tables(NamedTuple):
    """Tables in the order in which they are asked: their `records` for the kernels, and the `files` behind those."""

    records: NDArray[Any]
    files: Sequence[MappedTable]

    @classmethod
    def of(cls, uses: Sequence[Use], files: Sequence[MappedTable]) -> "Tables":
        records = np.zeros(len(uses), _RECORD)
        for record, use, file in zip(records, uses, files, strict=True):
            record["index"], record["address"] = index.index_record(file.arrays), file.address
            record["layer_offsets"] = file.arrays["layer_offsets"].ctypes.data
            cover.fill_in(record, use)
        return cls(records, files)


NO_TABLES = Tables.of([], [])


@helper
def _stored_chance(table: Table, layer: int, board: int, move: int) -> float:
    """0 for a move that is no board's best, since those are not stored."""
    after = slid(table.index.slides, board, move)
    slot = slot_of(table.index, layer, after) if after != board and layer < table.layers else OUTSIDE
    if slot < 0:
        return _REACHED if slot == GOAL else NOT_COVERED
    offsets = int64s(table.layer_offsets + 32 * layer)
    word = int64s(table.address + offsets[0])[slot >> 6]
    if not word >> (slot & 63) & 1:
        return 0.0
    number = int32s(table.address + offsets[1])[slot >> 6] + count(word & (1 << (slot & 63)) - 1)
    # Only the index has checksums, so a damaged count must not lead outside the file.
    return decoded(uint16s(table.address + offsets[2])[max(0, min(number, offsets[3] - 1))])


@helper
def _chance_from_replies(table: Table, layer: int, afterstate: int) -> float:
    """Every board's best move is stored, so looking one tile ahead gives the chance of any move."""
    cells, total = empty_cells(afterstate), 0.0
    while cells:
        for rank, likelihood in ((1, CHANCE_OF_A_TWO), (2, 1 - CHANCE_OF_A_TWO)):
            board, best = afterstate | rank << first(cells), 0.0
            for move in range(4):
                best = max(best, _stored_chance(table, layer + rank, board, move))
            total += likelihood * min(best, 1.0)
        cells &= cells - 1
    return total / count(empty_cells(afterstate))


@helper
def chance_of_move(table: Table, layer: int, board: int, move: int) -> float:
    """`NOT_COVERED` for a move that leaves the table, and above 1 for one that reaches the goal."""
    chance = _stored_chance(table, layer, board, move)
    return chance if chance else _chance_from_replies(table, layer, slid(table.index.slides, board, move))


@kernel(types.int64(TABLES, types.uint8[::1], types.boolean, types.float64[::1]))
def look_up(tables: NDArray[Any], ranks: Ranks, is_for_advice: bool, chances: NDArray[np.float64]) -> int:
    """Gives the number of the first table that covers the board, or `NO_TABLE`, and writes each move's chance.

    Without `is_for_advice`, only the highest chance is sure to be right, and a board that is one move from the goal
    is not covered. A table sees nothing beyond its goal, where the only slide may be one that breaks the order.
    """
    for number in range(len(tables)):
        table, best = tables[number], 0.0
        for symmetry in range(SYMMETRIES):
            board, layer = as_in_table(table, ranks, symmetry)
            if layer == NO_LAYER or slot_of(table.index, layer, board) == GOAL:
                continue
            is_first = best == 0
            for move in range(4):
                turned = move_after(symmetry, move)
                chance = _stored_chance(table, layer, board, turned)
                if is_for_advice:
                    chance = min(chance_of_move(table, layer, board, turned), 1.0)
                elif chance == _REACHED:
                    return NO_TABLE
                chances[move] = chance if is_first else max(chance, chances[move])
                best = max(best, chance)
        if best > table.least_chance:
            return number
    return NO_TABLE
