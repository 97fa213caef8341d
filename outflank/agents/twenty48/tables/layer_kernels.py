"""The work on one layer of a table. Each kernel does one of `parts` equal parts of it, so threads can share it.

A board has two values. Its *afterstate value* holds just after a slide, and is the mean over the tile that appears
next. Its *state value* holds when the player is to move, and is that of the best move's afterstate.
"""

from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from outflank.agents.twenty48.packed import (
    LINE,
    LINES,
    empty_cells,
    line_of,
    rank_at,
    rows_slid,
    transposed,
    wide,
)
from outflank.agents.twenty48.tables.formation import WALL
from outflank.agents.twenty48.tables.index import (
    INDEX,
    Index,
    block_start,
    bottom_count,
    slot_in,
    slot_of_parts,
    upper_number,
)
from outflank.agents.twenty48.tables.precision import encoded
from outflank.games.twenty48.board import CHANCE_OF_A_TWO
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import float32s, int32s, int64s, uint8s, uint16s
from outflank.kernels.vector import count, first

_single: Any = np.float32
_TWO, _FOUR = _single(CHANCE_OF_A_TWO), _single(1 - CHANCE_OF_A_TWO)
_WORD = types.int64

SCORE_OFFSET = 8.0
"""Added to the values of a table of expected scores, so that all are above 0."""


@helper
def _share(index: Index, layer: int, block: int, part: int, parts: int) -> tuple[int, int, int]:
    """Where this block's upper parts start in `index.uppers`, and the range of their numbers that `part` takes."""
    starts = int32s(index.upper_starts)
    total = starts[layer - block + 1] - starts[layer - block] if bottom_count(index, block) else 0
    return starts[layer - block], total * part // parts, total * (part + 1) // parts


@kernel(types.void(INDEX, *[_WORD] * 7))
def average_tiles(
    index: Index,
    layer: int,
    layers: int,
    afterstates: int,
    with_two: int,
    with_four: int,
    part: int,
    parts: int,
) -> None:
    """Fills `afterstates` from the state values of the next two layers. All three are addresses."""
    for block in range(min(layer + 1, index.blocks)):
        first_upper, start, end = _share(index, layer, block, part, parts)
        width = bottom_count(index, block)
        bottoms = int64s(index.bottoms + 8 * int32s(index.bottom_starts)[block])
        for number in range(start, end):
            upper = int64s(index.uppers)[first_upper + number]
            row = float32s(afterstates + 4 * (block_start(index, layer, block) + number * width))
            for i in range(width):
                row[i] = 0.0
            empties = empty_cells(upper) & ~LINE
            for rank, chance, states in ((1, _TWO, with_two), (2, _FOUR, with_four)):
                if layer + rank >= layers:
                    continue
                # A tile in the upper part leaves the bottoms in the same order.
                left = empties
                while left:
                    with_tile = upper_number(index, upper | rank << first(left))
                    left &= left - 1
                    if with_tile >= 0:
                        source = float32s(
                            states + 4 * (block_start(index, layer + rank, block) + with_tile * width)
                        )
                        for i in range(width):
                            row[i] += chance * source[i]
                if block + rank < index.blocks:
                    row_start = block_start(index, layer + rank, block + rank) + number * bottom_count(
                        index, block + rank
                    )
                    source = float32s(states + 4 * row_start)
                    for i in range(width):
                        left = empty_cells(bottoms[i]) & LINE
                        while left:
                            with_tile = int32s(index.bottom_numbers)[bottoms[i] | rank << first(left)]
                            left &= left - 1
                            if with_tile >= 0:
                                row[i] += chance * source[with_tile & 0xFFFF]
            upper_empties = count(empties)
            for i in range(width):
                row[i] /= _single(max(1, upper_empties + count(empty_cells(bottoms[i]) & LINE)))


@helper
def _final_score(board: int) -> float:
    """What a game that ends here has scored, less what it loses on average to the 4s that appear."""
    score = SCORE_OFFSET
    for cell in range(16):
        rank = rank_at(board, cell)
        if 0 < rank < WALL:
            # A tile built from 2s alone has scored (rank - 1) times its value. A 4 that appears skips a merge
            # worth 4, which costs 0.4 for each new tile, and a new tile adds 2.2 to the sum.
            score += (rank - 1 - 0.4 / 2.2) * (1 << rank)
    return score


@helper
def _slot_after_columns_slide(index: Index, layer: int, upper_columns: int, bottom: int, is_down: int) -> int:
    slid = 0
    for x in range(4):
        column = int64s(index.column_moves + 8 * ((2 * x + is_down) * LINES + line_of(upper_columns, x)))
        slid += column[bottom >> 12 - 4 * x & 15]
    return slot_of_parts(index, layer, int32s(index.upper_numbers)[max(slid >> 16, 0)], slid & LINE)


@helper
def _candidate(afterstates: int, slot: int, own_slot: int) -> int:
    """A move's value above its slot. Floats that are not negative compare as their bits do, so `max` finds the best."""
    slot |= -wide(slot == own_slot)  # a move that changes nothing is OUTSIDE
    return wide(int32s(afterstates)[slot]) << 32 | slot & 0xFFFFFFFF


@kernel(types.void(INDEX, _WORD, types.boolean, *[_WORD] * 5), allocates=True)
def choose_moves(
    index: Index,
    layer: int,
    is_for_score: bool,
    afterstates: int,
    states: int,
    chosen: int,
    part: int,
    parts: int,
) -> None:
    """Fills `states` from `afterstates`, and sets the byte in `chosen` of each afterstate that is a best move.

    `afterstates` also has entries at the negative indexes `OUTSIDE` and `GOAL`.
    """
    slides, bottom_numbers = uint16s(index.slides), int32s(index.bottom_numbers)
    bests = np.empty(LINES, np.int64)
    for block in range(min(layer + 1, index.blocks)):
        first_upper, start, end = _share(index, layer, block, part, parts)
        width, block_slot = bottom_count(index, block), block_start(index, layer, block)
        bottoms = int64s(index.bottoms + 8 * int32s(index.bottom_starts)[block])
        for number in range(start, end):
            upper, row_slot = int64s(index.uppers)[first_upper + number], block_slot + number * width
            # Rows slide by themselves and keep their sums, so the upper part is slid once for all the bottoms.
            left_upper = upper_number(index, rows_slid(index.slides, upper, 0))
            right_upper = upper_number(index, rows_slid(index.slides, upper, 1))
            columns = transposed(upper)
            for i in range(width):
                own_slot, bottom = row_slot + i, bottoms[i]
                left = slot_in(block_slot, width, left_upper, bottom_numbers[slides[bottom]])
                right = slot_in(block_slot, width, right_upper, bottom_numbers[slides[LINES + bottom]])
                up = _slot_after_columns_slide(index, layer, columns, bottom, 0)
                down = _slot_after_columns_slide(index, layer, columns, bottom, 1)
                bests[i] = max(
                    max(_candidate(afterstates, left, own_slot), _candidate(afterstates, right, own_slot)),
                    max(_candidate(afterstates, up, own_slot), _candidate(afterstates, down, own_slot)),
                )
            for i in range(width):  # a loop of its own, since its branches would hold up the look-ups above
                best_slot = np.int32(bests[i])
                int32s(states)[row_slot + i] = bests[i] >> 32
                if best_slot >= 0:
                    uint8s(chosen)[best_slot] = 1
                elif is_for_score:
                    float32s(states)[row_slot + i] = _final_score(upper | bottoms[i])


@kernel(_WORD(types.float32[::1], types.uint8[::1], types.float32, types.uint64[::1], types.uint16[::1]))
def pack(
    afterstates: NDArray[np.float32],
    chosen: NDArray[np.uint8],
    floor: float,
    kept: NDArray[np.uint64],
    codes: NDArray[np.uint16],
) -> int:
    """Sets a bit in `kept` for each chosen afterstate, lists their values in `codes`, and says how many there are."""
    total = 0
    for word in range(len(kept)):
        bits: Any = np.uint64(0)
        for bit in range(64):
            is_kept = (chosen[64 * word + bit] != 0) & (afterstates[64 * word + bit] >= floor)
            bits |= np.uint64(is_kept) << np.uint64(bit)
        kept[word] = bits
        while bits:
            codes[total] = encoded(afterstates[64 * word + first(bits)])
            bits &= bits - np.uint64(1)
            total += 1
    return total


@kernel(types.uint32[::1](types.uint64[::1]), allocates=True)
def counts_before(kept: NDArray[np.uint64]) -> NDArray[np.uint32]:
    counts, total = np.empty(len(kept), np.uint32), 0
    for word in range(len(kept)):
        counts[word] = total
        total += count(kept[word])
    return counts
