"""The history heuristic's memory: an ordered list of squares for each colour and number of discs."""

from typing import TypeAlias

import numpy as np
from numba import uint8
from numpy.typing import NDArray

from outflank.agents.reversi.classic.evaluation import SQUARE_WEIGHTS
from outflank.kernels.jit import helper

MOVE_LISTS = uint8[:, :, ::1]
Squares: TypeAlias = NDArray[np.uint8]


def new_move_lists() -> Squares:
    """Every list starts with the corners and ends with their neighbours."""
    by_weight = sorted(range(64), key=lambda square: -SQUARE_WEIGHTS[square])
    return np.tile(np.array(by_weight, np.uint8), (2, 64, 1))


@helper
def reward(squares: Squares, square: int, caused_cutoff: bool) -> None:
    """A cutoff floats the move to the front; raising alpha takes it to second place.

    Later squares keep their places, so a loop over the list may go on.
    """
    place = 0
    while squares[place] != square:
        place += 1
    new_place = 0 if caused_cutoff else min(place, 1)
    for index in range(place, new_place, -1):
        squares[index] = squares[index - 1]
    squares[new_place] = square
