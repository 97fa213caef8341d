"""Numbering the boards of a formation without gaps, so that a table needs no keys.

The tiles that are not large add up to 2 or 4 more after each move. The boards with one sum are a *layer*, whose number
is half that sum, and a board's *slot* is its number within its layer. A board is an *upper part* of three rows and a
*bottom* row. A layer has one *block* for each sum of the bottom row, which pairs every bottom of that sum with
every upper part of the remaining sum. The bottom changes fastest.
"""

from typing import Any, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from outflank.agents.twenty48.packed import LINE, LINE_RANKS, LINES, line_of, slide_table, transposed
from outflank.agents.twenty48.tables.formation import WALL, Formation, Layout
from outflank.kernels.jit import helper
from outflank.kernels.memory import int32s, int64s

Arrays: TypeAlias = dict[str, NDArray[Any]]
Index: TypeAlias = Any
"""A record with the address of each array of `index_arrays`."""

OUTSIDE = -1
"""In place of a slot: the board is not in the formation."""
GOAL = -2
"""In place of a slot: the board has reached the goal."""

LOOKUP_ARRAYS = ("slides", "column_codes", "upper_numbers", "bottom_numbers", "bottom_starts", "block_starts")
"""What `slot_of` needs. The other arrays list the boards, for the solver."""
_NOT_ALLOWED = -(1 << 28)  # four of them still fit in 32 bits, and one makes any sum of codes negative
_COLUMN_TOPS = LINES >> 4
_FIELDS = (*LOOKUP_ARRAYS, "uppers", "upper_starts", "bottoms", "column_moves", "blocks")
RECORD = np.dtype([(name, np.int64) for name in _FIELDS], align=True)
INDEX = numba.from_dtype(RECORD)

_HALF_SUMS = np.where(LINE_RANKS < WALL, 1 << LINE_RANKS >> 1, 0).sum(axis=1)


@helper
def upper_number(index: Index, board: int) -> int:
    """The upper part's number among those of its sum, or `OUTSIDE` or `GOAL`."""
    columns, code = transposed(board), 0
    for x in range(4):
        code += int32s(index.column_codes)[x * _COLUMN_TOPS + (line_of(columns, x) >> 4)]
    return int32s(index.upper_numbers)[max(code, 0)]


@helper
def block_start(index: Index, layer: int, block: int) -> int:
    blocks: int = index.blocks
    return int64s(index.block_starts)[layer * (blocks + 1) + block]


@helper
def bottom_count(index: Index, block: int) -> int:
    return int32s(index.bottom_starts)[block + 1] - int32s(index.bottom_starts)[block]


@helper
def slot_of(index: Index, layer: int, board: int) -> int:
    """The slot of a board of this layer, or `OUTSIDE` or `GOAL`."""
    return slot_of_parts(index, layer, upper_number(index, board), board & LINE)


@helper
def slot_of_parts(index: Index, layer: int, upper: int, bottom_row: int) -> int:
    bottom = int32s(index.bottom_numbers)[bottom_row]
    block = max(bottom >> 16, 0)
    return slot_in(block_start(index, layer, block), bottom_count(index, block), upper, bottom)


@helper
def slot_in(start: int, width: int, upper: int, bottom: int) -> int:
    """The slot in a block, from the numbers of the two parts. It has no branch, since none could be predicted."""
    return _unless_negative(upper, _unless_negative(bottom, start + upper * width + (bottom & 0xFFFF)))


@helper
def _unless_negative(number: int, slot: int) -> int:
    is_negative = number >> 63
    return number & is_negative | slot & ~is_negative


def index_arrays(formation: Formation) -> Arrays:
    bottoms = np.unique(np.concatenate([_lines(layout.caps[12:], formation) for layout in formation.layouts]))
    bottom_numbers = np.full(LINES, OUTSIDE, np.int32)
    for layout in formation.layouts:
        bottom_numbers[bottoms[_are_goals(bottoms, layout, formation)]] = GOAL
    bottoms = bottoms[bottom_numbers[bottoms] != GOAL]
    bottoms, bottom_starts, numbers = _by_sum(bottoms, _HALF_SUMS[bottoms], _HALF_SUMS[bottoms].max() + 1)
    bottom_numbers[bottoms] = _HALF_SUMS[bottoms] << 16 | numbers
    arrays = _upper_arrays(formation)
    arrays |= {"bottoms": bottoms, "bottom_starts": bottom_starts, "bottom_numbers": bottom_numbers}
    arrays["block_starts"] = _block_starts(np.diff(arrays["upper_starts"]), np.diff(bottom_starts))
    arrays["slides"] = slide_table(WALL)
    arrays["column_moves"] = _column_moves(arrays["column_codes"], arrays["slides"])
    return arrays


def index_record(arrays: Arrays) -> Index:
    """Keep the arrays alive while kernels use it."""
    record = np.zeros(1, RECORD)[0]
    for name in arrays.keys() & set(_FIELDS):
        record[name] = arrays[name].ctypes.data
    record["blocks"] = len(arrays["bottom_starts"]) - 1
    return record


def layer_sizes(arrays: Arrays) -> NDArray[np.int64]:
    sizes: NDArray[np.int64] = arrays["block_starts"].reshape(-1, len(arrays["bottom_starts"]))[:, -1]
    return sizes


def _lines(caps: tuple[int, ...], formation: Formation) -> NDArray[np.int64]:
    """The lines that keep within these four caps."""
    limits = np.array(caps)
    fits = np.where(limits >= WALL, limits == LINE_RANKS, limits >= LINE_RANKS).all(axis=1)
    return np.flatnonzero(fits & (formation.layers > _HALF_SUMS))


def _are_goals(boards: NDArray[np.int64], layout: Layout, formation: Formation) -> NDArray[np.bool_]:
    are_goals = np.zeros(boards.shape, bool)
    for cell in layout.goal_cells:
        are_goals |= boards >> 60 - 4 * cell & 15 == formation.goal
    return are_goals


def _upper_arrays(formation: Formation) -> Arrays:
    """An upper part's *code* is the sum of a code for each column, and indexes `upper_numbers`. None has code 0."""
    columns = [
        [_lines((*layout.caps[x:12:4], 0), formation) for x in range(4)] for layout in formation.layouts
    ]
    column_codes = np.full((4, _COLUMN_TOPS), _NOT_ALLOWED, np.int32)
    code_count = 1
    for x in (3, 2, 1, 0):
        allowed = np.unique(np.concatenate([of_layout[x] for of_layout in columns]))
        column_codes[x, allowed >> 4] = np.arange(len(allowed)) * code_count + (x == 3)
        code_count *= len(allowed)
    assert code_count < -_NOT_ALLOWED, "too many layouts"
    upper_numbers = np.full(code_count + 1, OUTSIDE, np.int32)
    found = []
    for layout, of_layout in zip(formation.layouts, columns, strict=True):
        grid = list(enumerate(np.ix_(*of_layout)))
        half_sums = np.asarray(sum(_HALF_SUMS[lines] for _, lines in grid))
        codes = np.asarray(sum(column_codes[x, lines >> 4] for x, lines in grid))
        uppers = np.asarray(sum(_as_column(lines, x) for x, lines in grid))
        is_goal = _are_goals(uppers, layout, formation)
        upper_numbers[codes[is_goal]] = GOAL
        is_open = ~is_goal & (half_sums < formation.layers)
        found.append(np.stack([uppers[is_open], codes[is_open], half_sums[is_open]], axis=1))
    parts = np.concatenate(found)
    parts, upper_starts, numbers = _by_sum(parts, parts[:, 2], formation.layers)
    upper_numbers[parts[:, 1]] = numbers
    return {
        "column_codes": column_codes.ravel(),
        "upper_numbers": upper_numbers,
        "uppers": parts[:, 0].copy(),
        "upper_starts": upper_starts,
    }


def _as_column(lines: NDArray[np.int64], x: int) -> NDArray[np.int64]:
    """Boards that hold only these lines, as column x."""
    return np.asarray(sum(LINE_RANKS[lines, y] << 60 - 16 * y - 4 * x for y in range(4)))


def _column_moves(column_codes: NDArray[np.int32], slides: NDArray[np.uint16]) -> NDArray[np.int64]:
    """By column, up or down, and line: the slid column's code, above its part of the bottom row."""
    slid = slides.astype(np.int64)
    codes = column_codes.reshape(4, _COLUMN_TOPS).astype(np.int64)
    return np.stack([codes[x, slid >> 4] << 16 | (slid & 15) << 12 - 4 * x for x in range(4)]).ravel()


def _by_sum(parts: NDArray[np.int64], sums: NDArray[np.int64], sum_count: int) -> tuple[NDArray[Any], ...]:
    """The parts in order of their sums, where each sum starts, and each part's number within its sum."""
    order = np.argsort(sums.astype(np.int16), kind="stable")
    starts = np.searchsorted(sums[order], np.arange(sum_count + 1)).astype(np.int32)
    return parts[order], starts, np.arange(len(parts)) - starts[sums[order]]


def _block_starts(upper_counts: NDArray[np.int32], bottom_counts: NDArray[np.int32]) -> NDArray[np.int64]:
    """For each layer, where each block starts, and last the layer's size."""
    upper_sums = np.arange(len(upper_counts))[:, None] - np.arange(len(bottom_counts))
    uppers = np.where(upper_sums >= 0, upper_counts[np.maximum(upper_sums, 0)], 0).astype(np.int64)
    return np.pad((uppers * bottom_counts).cumsum(axis=1), ((0, 0), (1, 0))).ravel()
