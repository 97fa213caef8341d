"""Expectimax. Depth d is d + 1 slides with d new tiles between them, and only boards after a slide are evaluated.

Values are measured from the root's evaluation, in units of the weight of its largest tile:

    below -`_CUT`      the large tiles have lost their order, and the board is not searched further
    -`_WORST_BOARD`    the least that any board with a move is worth, since order can often be restored
    -`_DEAD_END`       the end of the game

A path whose chance is under 2^-(depth + 4) ends with its next slide. The evaluation is the same for a board and its
transpose, so a board whose columns have slid stays transposed.
"""

from typing import Any, TypeAlias

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from outflank.agents.twenty48.packed import (
    LARGE,
    LINE,
    LINES,
    MULTIPLIER,
    cell_before,
    empty_cells,
    line_of,
    move_after,
    rows_slid,
    slid,
    transposed,
    wide,
)
from outflank.agents.twenty48.rules import Ranks, can_slide
from outflank.games.twenty48.board import CHANCE_OF_A_TWO
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import number_for_each_square, uint16s
from outflank.kernels.vector import count, first

Search: TypeAlias = Any
"""A record of type `RECORD`. `Searcher` makes one."""

NO_MOVE = -1
NO_VALUE = -(1 << 40)
"""For an illegal move."""
MOST_DEPTH = 15

_CUT, _WORST_BOARD, _DEAD_END = 30, 40, 70
_LEAST_UNIT = 4000
_MOST_CACHE_BITS = 18
_CORNERS = 4

# An entry's stamp is its search's plus its depth, so one comparison rules out both old and shallow entries.
_ENTRY = np.dtype([("board", np.int64), ("value", np.float32), ("stamp", np.int32)], align=True)
_LAST_STAMP = 2**31 - 2 * (MOST_DEPTH + 1)
_NUMBERS = (
    "slides",
    "nodes",
    "node_limit",
    "stamp",
    "cache_shift",
    "root",
    "unit",
    "cut",
    "worst_board",
    "dead_end",
)
RECORD = np.dtype(
    [
        *((name, np.int64) for name in _NUMBERS),
        ("least_chance", np.float64),
        ("weights", np.int64, LARGE + 1),
        ("line_values", np.int32, LINES),
        ("cache", _ENTRY, 1 << _MOST_CACHE_BITS),
    ],
    align=True,
)
SEARCH = numba.from_dtype(RECORD)


@helper
def entry_for(search: Search, board: int) -> Any:
    return search.cache[np.uint64(board * MULTIPLIER) >> np.uint64(search.cache_shift)]


@helper
def _rows_value(search: Search, board: int) -> int:
    values = search.line_values
    top = wide(values[line_of(board, 0)]) + values[line_of(board, 1)]
    return int(top + values[line_of(board, 2)] + values[line_of(board, 3)])


@helper
def _evaluate(search: Search, board: int) -> int:
    return _rows_value(search, board) + _rows_value(search, transposed(board))


@helper
def _best_row_slide(search: Search, board: int, shift: int, rank: int, left: int, right: int) -> int:
    """After a new tile at bit `shift`. `left` and `right` are the board slid without it: only its row differs."""
    slides, row = uint16s(search.slides), shift & 48
    board |= rank << shift
    line, other_rows = board >> row & LINE, ~(LINE << row)
    left = left & other_rows | wide(slides[line]) << row
    right = right & other_rows | wide(slides[LINES + line]) << row
    return max(
        _evaluate(search, left) if left != board else NO_VALUE,
        _evaluate(search, right) if right != board else NO_VALUE,
    )


@kernel(types.float64(SEARCH, types.int64, types.int64, types.float64))
def _expect(search: Search, board: int, depth: int, chance: float) -> float:
    """The mean over the next tile, for a board just after a slide. `chance` is that of the path to it."""
    columns = transposed(board)
    key = min(board, columns)
    entry = entry_for(search, key)
    if entry.board == key and entry.stamp >= search.stamp + depth:
        return float(search.root + np.float64(entry.value))
    search.nodes += 1
    if search.nodes > search.node_limit:
        return 0.0
    empties, total = empty_cells(board), 0.0
    left, right = rows_slid(search.slides, board, 0), rows_slid(search.slides, board, 1)
    up, down = rows_slid(search.slides, columns, 0), rows_slid(search.slides, columns, 1)
    for rank, likelihood in ((2, 1 - CHANCE_OF_A_TWO), (1, CHANCE_OF_A_TWO)):
        share, cells = likelihood / count(empties), empties
        is_last_tile = depth == 1 or chance * share < search.least_chance
        while cells:
            shift = first(cells)
            cells &= cells - 1
            column_shift = (shift & 12) << 2 | shift >> 2 & 12
            best = float(NO_VALUE)
            if is_last_tile:
                across = _best_row_slide(search, board, shift, rank, left, right)
                best = max(across, _best_row_slide(search, columns, column_shift, rank, up, down))
            else:
                for move in range(4):
                    before = board | rank << shift if move < 2 else columns | rank << column_shift
                    after = rows_slid(search.slides, before, move & 1)
                    if after != before:
                        value = float(_evaluate(search, after))
                        if value >= search.cut:
                            value = _expect(search, after, depth - 1, chance * share)
                        else:
                            value = max(value, search.worst_board)
                        best = max(best, value)
            if best == NO_VALUE:
                best = search.dead_end
            elif is_last_tile:
                best = max(best, search.worst_board)
            total += share * (best - search.root)
    # Stored as a difference from the root, so that 32 bits are enough.
    entry.board, entry.value, entry.stamp = key, total, search.stamp + depth
    return float(search.root + total)


@helper
def _packed_ranks(ranks: Ranks) -> list[int]:
    """For each rank, what stands for it in four bits. The highest unused ranks are closed up to make room."""
    packed = number_for_each_square()
    present, twins, largest = 0, 0, 0
    for rank in ranks:
        twins |= present & 1 << rank
        present |= 1 << rank
        largest = max(largest, wide(rank))
    excess = largest + (twins >> largest & 1) - LARGE
    for rank in range(largest + 1):
        packed[rank] = rank
    for gap in range(largest - 1, 0, -1):
        if excess > 0 and not present >> gap & 1:
            excess -= 1
            for rank in range(gap + 1, largest + 1):
                packed[rank] -= 1
    for rank in range(largest + 1):
        packed[rank] = min(packed[rank], LARGE)
    return packed


@helper
def _in_best_corner(search: Search, ranks: Ranks) -> tuple[int, int, int]:
    """The board, mirrored so that it is worth the most; that symmetry; and the weight of its largest tile."""
    packed = _packed_ranks(ranks)
    best, best_symmetry, weight = 0, 0, 0
    for symmetry in range(_CORNERS):
        board = 0
        for cell in range(16):
            rank = packed[ranks[cell_before(symmetry, cell)]]
            board, weight = board << 4 | rank, max(weight, search.weights[rank])
        if symmetry == 0 or _evaluate(search, board) > _evaluate(search, best):
            best, best_symmetry = board, symmetry
    return best, best_symmetry, weight


@helper
def begin_search(search: Search, depth: int) -> None:
    """No search uses an earlier one's entries, so a move depends on nothing but its board."""
    search.least_chance = 1.0 / (1 << depth + 4)
    # A small cache stays in the processor's own.
    search.cache_shift = 64 - min(2 * depth + 7, _MOST_CACHE_BITS)
    search.stamp += MOST_DEPTH + 1
    if search.stamp > _LAST_STAMP:
        for entry in search.cache:
            entry.stamp = 0
        search.stamp = MOST_DEPTH + 1


@kernel(types.int64(SEARCH, types.uint8[::1], types.int64, types.float64[::1]))
def search_moves(search: Search, ranks: Ranks, depth: int, values: NDArray[np.float64]) -> int:
    """Gives the best move or `NO_MOVE`, and writes each move's value. They mean nothing once `node_limit` is passed."""
    board, symmetry, weight = _in_best_corner(search, ranks)
    search.root, unit = _evaluate(search, board), max(weight, _LEAST_UNIT)
    search.unit = unit
    search.cut = search.root - _CUT * unit
    search.worst_board, search.dead_end = search.root - _WORST_BOARD * unit, search.root - _DEAD_END * unit
    best = NO_MOVE
    for attempt in range(2):
        begin_search(search, depth)
        for move in range(4):
            after = slid(search.slides, board, move_after(symmetry, move))
            if not can_slide(ranks, move):
                values[move] = NO_VALUE
            elif after == board:  # it merges two tiles that four bits cannot tell from others
                values[move] = -NO_VALUE
            elif depth == 0 or _evaluate(search, after) < search.cut:
                values[move] = _evaluate(search, after)
            else:
                values[move] = _expect(search, after, depth, 1.0)
            if values[move] > NO_VALUE and (best == NO_MOVE or values[move] > values[best]):
                best = move
        if attempt or best == NO_MOVE or values[best] >= search.cut:
            break
        # Every move loses the order or the game, so the way out lies among the boards that were cut.
        search.dead_end -= _DEAD_END * unit
        search.cut, search.worst_board, best = NO_VALUE, search.dead_end + _DEAD_END * unit // 2, NO_MOVE
    return best
