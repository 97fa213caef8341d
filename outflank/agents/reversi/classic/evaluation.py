"""What a position is worth to the side to move: weighted squares plus mobility."""

import numpy as np

from outflank.agents.reversi.board import count, final_margin, legal_moves
from outflank.kernels.jit import helper

# The weighted piece counter (WPC) of the Othello learning literature, times 100.
_UPPER_HALF = [
    [100, -25, 10, 5, 5, 10, -25, 100],
    [-25, -25, 1, 1, 1, 1, -25, -25],
    [10, 1, 5, 2, 2, 5, 1, 10],
    [5, 1, 2, 1, 1, 2, 1, 5],
]
SQUARE_WEIGHTS = [weight for row in _UPPER_HALF + _UPPER_HALF[::-1] for weight in row]


def _squares_of_weight(weight: int) -> int:
    return sum(1 << square for square in range(64) if SQUARE_WEIGHTS[square] == weight)


# Squares of equal weight are counted together, as one bitboard.
_WEIGHTS = np.array(sorted(set(SQUARE_WEIGHTS)), np.int64)
_SQUARES = np.array([_squares_of_weight(weight) for weight in _WEIGHTS], np.uint64)

WIN = 10_000  # above every estimate
INFINITY = 2 * WIN


@helper
def final_value(mine: int, theirs: int) -> int:
    margin = final_margin(mine, theirs)
    if margin > 0:
        value = margin + WIN
    elif margin < 0:
        value = margin - WIN
    else:
        value = 0
    return value


@helper
def evaluate(mine: int, theirs: int) -> int:
    value = count(legal_moves(mine, theirs))
    if value == 0 and not legal_moves(theirs, mine):
        return final_value(mine, theirs)
    for group in range(len(_WEIGHTS)):
        value += _WEIGHTS[group] * (count(mine & _SQUARES[group]) - count(theirs & _SQUARES[group]))
    return value
