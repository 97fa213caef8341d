"""What the network reads from a position. Each feature picks one embedding, which is a row of weights.

The board is seen in eight *views*, one for each symmetry, and every view has the same patterns. Three more
features describe the whole board, and belong to every view.
"""

from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from outflank.agents.reversi.board import count
from outflank.agents.reversi.champion.evaluation.indices import emit_indices, images, row_table, squares_named
from outflank.kernels.jit import helper
from outflank.kernels.vector import typed

VIEWS = 8

# A square is empty (0), the mover's (1) or the opponent's (2).
_DISC_SHAPES = (
    "a1 b1 c1 d1 e1 f1 g1 h1 b2 g2",
    "a1 b1 a2 b2 c1 a3 c2 b3 c3",
    "a2 b2 c2 d2 e2 f2 g2 h2 b1",
    "a3 b3 c3 d3 e3 f3 g3 h3 c1",
    "a4 b4 c4 d4 e4 f4 g4 h4 d1",
    "a1 b2 c3 d4 e5 f6 g7 h8 b1",
    "b1 c2 d3 e4 f5 g6 h7 a1 c1",
    "c1 d2 e3 f4 g5 h6 b1 d1",
)
# A square is a legal move for nobody (0), the mover (1), the opponent (2) or both (3), or it holds the mover's
# disc (4) or the opponent's (5).
_MOVE_SHAPES = ("a1 b1 a2 b2 c1 c2", "b1 c1 d1 e1 f1", "b2 c2 d2 e2 c3 d3", "c1 d1 c2 d2 e2")
_SHAPES = [(squares_named(names), 3) for names in _DISC_SHAPES]
_SHAPES += [(squares_named(names), 6) for names in _MOVE_SHAPES]

SHAPES = len(_SHAPES)
LANES = SHAPES * VIEWS
"""The patterns. That of shape `s` in view `v` is in lane `s * VIEWS + v`."""

# Larger counts share the last embedding. Counts of discs matter only when a side is in danger of losing them all.
_MOBILITIES, _DISC_COUNTS = 24, 12
_SIZES = [*(base ** len(squares) for squares, base in _SHAPES), 64, _MOBILITIES**2, _DISC_COUNTS**2]
*_STARTS, _FOR_EMPTIES, _FOR_MOBILITY, _FOR_DISCS, EMBEDDINGS = accumulate(_SIZES, initial=0)
SHAPE_STARTS = tuple(_STARTS)
"""The first embedding of each shape."""


@cache
def index_table() -> NDArray[np.uint16]:
    return row_table([(image, base) for squares, base in _SHAPES for image in images(squares)], LANES)


def _emit_pattern_indices(
    builder: Any, table: Any, mine: Any, theirs: Any, my_moves: Any, their_moves: Any
) -> Any:
    discs, with_moves = (
        (theirs, mine),
        (builder.or_(mine, theirs), their_moves, builder.or_(my_moves, theirs)),
    )
    return emit_indices(builder, table, LANES, [discs, discs, with_moves])  # four shapes fill a vector


def _typed_pattern_indices(
    typing: Any, table: Any, mine: Any, theirs: Any, mine_to: Any, theirs_to: Any
) -> Any:
    return typed(types.CPointer(types.uint16)(types.int64, *[types.uint64] * 4), _emit_pattern_indices)


pattern_indices: Callable[[int, int, int, int, int], list[int]] = intrinsic(_typed_pattern_indices)
"""From the address of `index_table`, both sides' discs and both sides' moves: each lane's index, on the stack."""


@helper
def board_embeddings(mine: int, theirs: int, my_moves: int, their_moves: int) -> tuple[int, int, int]:
    mobility = min(count(my_moves), _MOBILITIES - 1) * _MOBILITIES + min(count(their_moves), _MOBILITIES - 1)
    discs = min(count(mine), _DISC_COUNTS - 1) * _DISC_COUNTS + min(count(theirs), _DISC_COUNTS - 1)
    return _FOR_EMPTIES + 64 - count(mine | theirs), _FOR_MOBILITY + mobility, _FOR_DISCS + discs
