"""The rules as kernels. They hold a board as 16 ranks, so they are exact for every tile."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.agents.twenty48.packed import wide
from outflank.games.twenty48.board import CHANCE_OF_A_TWO, LINES_OF_MOVE
from outflank.kernels.jit import helper, kernel

Ranks: TypeAlias = NDArray[np.uint8]

ILLEGAL = -1
_LINES_OF_MOVE = np.array(LINES_OF_MOVE)


@kernel("int64(uint8[::1], int64, uint8[::1])")
def slide(ranks: Ranks, move: int, after: Ranks) -> int:
    """Writes the slid board to `after`. Gives the points scored, or `ILLEGAL` if nothing moved."""
    points, has_moved = 0, False
    for line in range(4):
        free, waiting = 0, 0  # `waiting` is the last tile placed, if it may still merge
        for i in range(4):
            after[_LINES_OF_MOVE[move, line, i]] = 0
        for i in range(4):
            rank = wide(ranks[_LINES_OF_MOVE[move, line, i]])
            if rank and rank == waiting:
                after[_LINES_OF_MOVE[move, line, free - 1]] = rank + 1
                points, waiting, has_moved = points + (2 << rank), 0, True
            elif rank:
                after[_LINES_OF_MOVE[move, line, free]] = rank
                free, waiting, has_moved = free + 1, rank, has_moved or free != i
    return points if has_moved else ILLEGAL


@helper
def can_slide(ranks: Ranks, move: int) -> bool:
    for line in range(4):
        for i in range(3):
            nearer, farther = ranks[_LINES_OF_MOVE[move, line, i]], ranks[_LINES_OF_MOVE[move, line, i + 1]]
            if farther and (nearer == 0 or nearer == farther):
                return True
    return False


@kernel("int64(uint8[::1], float64)")
def add_tile(ranks: Ranks, draw: float) -> int:
    """Places the tile that `Position.drawn` gives for a number from 0 to 1, and says on which cell."""
    empty = 0
    for rank in ranks:
        empty += rank == 0
    place = draw * empty
    skipped = int(place)
    for cell in range(16):
        if ranks[cell] == 0:
            if skipped == 0:
                ranks[cell] = 1 if place - int(place) < CHANCE_OF_A_TWO else 2
                return cell
            skipped -= 1
    return ILLEGAL
