"""What a position is worth to the side to move: weighted squares plus mobility."""

import numpy as np

from outflank.agents.reversi.board import count
from outflank.agents.reversi.variants import BOARDS, margin_in, moves_in, widened
from outflank.games.reversi.board import MOBILITY, USUAL
from outflank.kernels.jit import helper

SQUARE_WEIGHTS = USUAL.weights

# Squares of equal weight are counted together, as one bitboard. A small board has fewer such groups.
_GROUPS = len(USUAL.squares_by_weight)
_WEIGHTS, _SQUARES = np.zeros((len(BOARDS), _GROUPS), np.int64), np.zeros((len(BOARDS), _GROUPS), np.uint64)
for _variant, _board in enumerate(BOARDS):
    for _group, (_weight, _squares) in enumerate(_board.squares_by_weight.items()):
        _WEIGHTS[_variant, _group], _SQUARES[_variant, _group] = _weight, widened(_squares, _board)

WIN = 10_000  # above every estimate
INFINITY = 2 * WIN


@helper
def final_value(variant: int, mine: int, theirs: int) -> int:
    margin = margin_in(variant, mine, theirs)
    if margin > 0:
        value = margin + WIN
    elif margin < 0:
        value = margin - WIN
    else:
        value = 0
    return value


@helper
def _weighted(variant: int, mine: int, theirs: int) -> int:
    value = 0
    for group in range(_GROUPS):
        squares = _SQUARES[variant, group]
        value += _WEIGHTS[variant, group] * (count(mine & squares) - count(theirs & squares))
    return value


@helper
def evaluate(variant: int, mine: int, theirs: int) -> int:
    moves = count(moves_in(variant, mine, theirs))
    if moves == 0 and not moves_in(variant, theirs, mine):
        return final_value(variant, mine, theirs)
    if variant:
        return MOBILITY * (moves - count(moves_in(variant, theirs, mine))) + _weighted(variant, mine, theirs)
    return moves + _weighted(0, mine, theirs)  # with a constant, the usual game's weights are compiled in
