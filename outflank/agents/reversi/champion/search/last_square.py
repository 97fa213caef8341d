"""The final margin when one square is empty, read from a table of lines.

Every other square is taken, so the mover's discs on a line are enough to say what a move there flips.
"""

import numpy as np
from numba import int64, uint64

from outflank.agents.reversi.board import count
from outflank.games.reversi.bitboard import ray
from outflank.kernels.jit import helper


def _flipped_in_line(column: int, own: int) -> int:
    """The squares between the move and the mover's nearest disc on each side. `own` has a bit for each column."""
    total = 0
    for line in (range(column + 1, 8), range(column - 1, -1, -1)):
        total += next((passed for passed, at in enumerate(line) if own >> at & 1), 0)
    return total


_FLIPPED = np.array([[_flipped_in_line(column, own) for own in range(256)] for column in range(8)], np.uint8)
_DIAGONALS = np.array(
    [[sum(ray(at, 1, right)) + sum(ray(at, -1, -right)) for right in (1, -1)] for at in range(64)], np.uint64
)
_COLUMN_A, _COLUMN_TO_TOP_ROW = uint64(0x0101010101010101), uint64(0x0102040810204080)
_TOP_ROW, _BYTE, _SEVEN, _THREE = uint64(56), uint64(255), uint64(7), uint64(3)


@helper
def _flip_count(own: int, square: int) -> int:
    """Each product gathers a line's squares in the top byte."""
    at = uint64(square)
    row, column = at >> _THREE, at & _SEVEN
    flipped: int = int64(
        _FLIPPED[column, own >> (at & _TOP_ROW) & _BYTE]
        + _FLIPPED[row, (own >> column & _COLUMN_A) * _COLUMN_TO_TOP_ROW >> _TOP_ROW]
        + _FLIPPED[column, (own & _DIAGONALS[at, 0]) * _COLUMN_A >> _TOP_ROW]
        + _FLIPPED[column, (own & _DIAGONALS[at, 1]) * _COLUMN_A >> _TOP_ROW]
    )
    return flipped


@helper
def last_margin(mine: int, theirs: int, square: int) -> int:
    """If neither side can take the square, it goes to the winner."""
    lead, won = 2 * count(mine) - 63, _flip_count(mine, square)
    if won:
        return lead + 2 * won + 1
    lost = _flip_count(theirs, square)
    return lead - 2 * lost + (1 if lead > 0 and not lost else -1)
