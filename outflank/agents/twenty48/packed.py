"""A board in one 64-bit word, for the search and the tables.

Cell `4y + x` takes four bits, which hold the rank r of the tile 2^r, or 0 if it is empty. Cell 0 has the highest bits.
The large tiles stand there and seldom change, so boards that follow each other use neighbouring entries of a look-up
table. A *line* is the 16 bits of one row or column, and slides by such a look-up. Two tiles of rank `LARGE` never
merge, so callers pack boards with larger tiles in a way that suits them.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.games.twenty48.board import DOWN, LEFT, RIGHT, UP
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import uint16s

LINES = 1 << 16
LINE = LINES - 1
LARGE = 15
LINE_RANKS = np.arange(LINES)[:, None] >> np.array([12, 8, 4, 0]) & 15
"""For each line, the ranks of its four cells."""
NO_WALL = -1
SYMMETRIES = 8
EACH_CELL = 0x1111111111111111
MULTIPLIER = 0x2545F4914F6CDD1D
"""For hashing a board: the highest bits of the product depend on all its cells."""

wide: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""In a kernel, `int` would keep a small unsigned type, whose shifts lose bits."""


def packed_board(ranks: Sequence[int]) -> int:
    """As the signed word that kernels take."""
    return int.from_bytes(bytes.fromhex("".join(f"{rank:x}" for rank in ranks)), "big", signed=True)


@helper
def _reversed(line: int) -> int:
    return (line & 15) << 12 | (line & 0xF0) << 4 | line >> 4 & 0xF0 | line >> 12 & 15


@helper
def _slid_to_low_bits(line: int, wall: int) -> int:
    result, free, waiting = 0, 0, 0  # `waiting` is the last tile placed, if it may still merge
    for cell in range(4):
        rank = line >> 4 * cell & 15
        if rank == wall:
            result, free, waiting = result | rank << 4 * cell, cell + 1, 0
        elif rank and rank == waiting and rank != LARGE:
            result, waiting = result + (1 << 4 * (free - 1)), 0
        elif rank:
            result, free, waiting = result | rank << 4 * free, free + 1, rank
    return result


@kernel("void(uint16[::1], int64)")
def _fill_slides(slides: NDArray[np.uint16], wall: int) -> None:
    for line in range(LINES):
        slides[line] = _reversed(_slid_to_low_bits(_reversed(line), wall))
        slides[LINES + line] = _slid_to_low_bits(line, wall)


def slide_table(wall: int = NO_WALL) -> NDArray[np.uint16]:
    """Each line slid toward its first cell, then each slid toward its last. A cell of rank `wall` never moves."""
    slides = np.empty(2 * LINES, np.uint16)
    _fill_slides(slides, wall)
    return slides


@helper
def line_of(board: int, row: int) -> int:
    return board >> 48 - 16 * row & LINE


@helper
def rank_at(board: int, cell: int) -> int:
    return board >> 60 - 4 * cell & 15


@helper
def empty_cells(board: int) -> int:
    """The lowest of the four bits of each empty cell."""
    board |= board >> 2
    return ~(board | board >> 1) & EACH_CELL


@helper
def transposed(board: int) -> int:
    swapped = (board ^ board >> 12) & 0x0000F0F00000F0F0
    board ^= swapped | swapped << 12
    swapped = (board ^ board >> 24) & 0x00000000FF00FF00
    return board ^ (swapped | swapped << 24)


@helper
def rows_slid(slides: int, board: int, toward_last: int) -> int:
    """`slides` is the address of a `slide_table`, and `toward_last` is 0 or 1."""
    table = uint16s(slides + 2 * LINES * toward_last)
    top = wide(table[line_of(board, 0)]) << 48 | wide(table[line_of(board, 1)]) << 32
    return top | wide(table[line_of(board, 2)]) << 16 | wide(table[line_of(board, 3)])


@helper
def _is_horizontal(move: int) -> bool:
    return LEFT <= move <= RIGHT


@helper
def slid(slides: int, board: int, move: int) -> int:
    if _is_horizontal(move):
        return rows_slid(slides, board, move == RIGHT)
    return transposed(rows_slid(slides, transposed(board), move == DOWN))


@helper
def cell_before(symmetry: int, cell: int) -> int:
    """The cell that a symmetry takes to `cell`. Its three bits mirror x, mirror y, and swap the two."""
    x, y = cell & 3, cell >> 2
    if symmetry & 4:
        x, y = y, x
    return (y ^ 3 * (symmetry >> 1 & 1)) << 2 | x ^ 3 * (symmetry & 1)


@helper
def move_after(symmetry: int, move: int) -> int:
    """What a move becomes on the board that a symmetry has turned."""
    is_horizontal = _is_horizontal(move)
    toward_last = (move >= RIGHT) != bool(symmetry & (1 if is_horizontal else 2))
    if is_horizontal != bool(symmetry & 4):
        return RIGHT if toward_last else LEFT
    return DOWN if toward_last else UP
