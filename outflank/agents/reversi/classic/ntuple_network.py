"""The n-tuple network: each tuple of squares picks one weight by its contents, and the weights are summed.

A tuple is read in all eight orientations, which share its table. There is a set of tables for each stage of the game.
One more weight is picked by the two disc counts, because no tuple can see that a side is nearly wiped out.
"""

import math
from typing import TypeAlias

import numpy as np
from numba import int64, uint64
from numpy.typing import NDArray

from outflank.agents.reversi.board import ONE, count
from outflank.games.reversi import Square
from outflank.games.reversi.symmetry import SYMMETRIES
from outflank.kernels.jit import helper

Tables: TypeAlias = NDArray[np.float32]

_TUPLES = (
    "a1 b1 c1 d1 e1 f1 g1 h1",
    "a2 b2 c2 d2 e2 f2 g2 h2",
    "a3 b3 c3 d3 e3 f3 g3 h3",
    "a1 b2 c3 d4 e5 f6 g7 h8",
    "a1 b1 c1 d1 a2 b2 c2 d2",
    "a1 b1 c1 a2 b2 c2 a3 b3",
    "c1 d1 e1 f1 c2 d2 e2 f2",
    "b2 c2 d2 b3 c3 d3 b4 c4",
    "c3 d3 e3 f3 c4 d4 e4 f4",
)
_LENGTH, _STAGES = 8, 4
_SQUARES = np.array(
    [[symmetry[Square(name)] for name in names.split()] for names in _TUPLES for symmetry in SYMMETRIES],
    np.uint8,
)
READINGS = len(_SQUARES) + 1
_CONTENTS, _TABLES = 3**_LENGTH, len(_TUPLES)
_DISC_COUNTS: int = _STAGES * _TABLES * _CONTENTS
WEIGHTS = _DISC_COUNTS + 65 * 65


@helper
def weight_index(reading: int, mine: int, theirs: int) -> int:
    if reading == READINGS - 1:
        return _DISC_COUNTS + 65 * count(mine) + count(theirs)
    # The number of the stage's table for this tuple. Each square's contents then add a digit in base 3.
    index = (count(mine | theirs) - 1) * _STAGES // 64 * _TABLES + reading // 8
    for place in range(_LENGTH):
        square = uint64(_SQUARES[reading, place])
        index = 3 * index + int64(mine >> square & ONE) + 2 * int64(theirs >> square & ONE)
    return index


@helper
def tuple_value(weights: Tables, mine: int, theirs: int) -> float:
    """From -1 to 1, for the side to move."""
    total = 0.0
    for reading in range(READINGS):
        total += weights[weight_index(reading, mine, theirs)]
    return math.tanh(total)
