"""A cheap evaluation of endgame moves. It ranks first the move that is likely to settle a question in fewest nodes.

A rank is a sum of weights for the edges and corners after the move, the opponent's replies, and the move's square.
There is one set of weights for an even number of empty squares, and one for an odd number.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from outflank.agents.reversi.board import CORNERS, count
from outflank.agents.reversi.champion.evaluation.indices import (
    SHORT,
    TABLE_BYTES_PER_LANE,
    emit_digits,
    lowest_mirrors,
    placements,
    row_table,
    squares_named,
)
from outflank.agents.reversi.champion.search.ordering import frontier
from outflank.games.reversi.symmetry import SYMMETRIES
from outflank.kernels.jit import helper
from outflank.kernels.memory import keep_in_memory, load_short, packed
from outflank.kernels.vector import typed

_SHAPES = [squares_named(names) for names in ("a1 b1 c1 d1 e1 f1 g1 h1", "a1 b1 a2 b2 c1 a3 c2 b3")]
PATTERNS, _CONFIGURATIONS = 8, 3**8
_ROW_TABLE_BYTES = TABLE_BYTES_PER_LANE * PATTERNS
_REPLIES, _CORNER_REPLIES, _FRONTIER, _SQUARE, WEIGHTS = accumulate(
    (64, 5, 64, 2 * 64), initial=len(_SHAPES) * _CONFIGURATIONS
)
REPLY = 64
"""About what one more reply takes from a rank."""


def plain_weights() -> NDArray[np.int16]:
    """Fastest first, with a bonus for a corner and for an odd quadrant. Training starts from these."""
    weights = np.zeros((2, WEIGHTS), np.int16)
    weights[:, _REPLIES:_CORNER_REPLIES] = -REPLY * np.arange(64)
    weights[:, _CORNER_REPLIES:_FRONTIER] = -REPLY * np.arange(5)
    weights[:, _FRONTIER:_SQUARE] = -REPLY // 4 * np.arange(64)
    bonuses = np.isin(np.arange(64), (0, 7, 56, 63))[:, None] + np.arange(2)
    weights[:, _SQUARE:] = REPLY * 3 // 4 * bonuses.ravel()
    return weights


def shared_weights() -> NDArray[np.int64]:
    """For each weight, the first one that must equal it because the board is symmetric."""
    shared = np.arange(WEIGHTS)
    shared[:_REPLIES] = np.concatenate(
        [n * _CONFIGURATIONS + lowest_mirrors(s) for n, s in enumerate(_SHAPES)]
    )
    for square in range(64):
        shared[_SQUARE + 2 * square :][:2] = _SQUARE + 2 * min(s[square] for s in SYMMETRIES) + np.arange(2)
    return shared


def laid_out(weights: NDArray[Any]) -> NDArray[np.uint8]:
    """The memory that `move_rank` reads."""
    patterns = [(squares, 3) for shape in _SHAPES for squares in placements(shape)]
    return packed([row_table(patterns, PATTERNS), weights.astype(np.int16)])


def _emit_pattern_weights(builder: Any, table: Any, mine: Any, theirs: Any) -> Any:
    vector = ir.VectorType(SHORT, PATTERNS)
    starts = vector([lane // 4 * _CONFIGURATIONS for lane in range(PATTERNS)])
    on_stack = cgutils.alloca_once(builder, vector)
    indices = emit_digits(builder, table, PATTERNS, range(PATTERNS), (theirs, mine))
    builder.store(builder.add(indices, starts), on_stack)
    return keep_in_memory(builder, on_stack, SHORT)


def _typed_pattern_weights(typing: Any, table: Any, mine: Any, theirs: Any) -> Any:
    return typed(types.CPointer(types.uint16)(types.int64, types.uint64, types.uint64), _emit_pattern_weights)


pattern_weights: Callable[[int, int, int], list[int]] = intrinsic(_typed_pattern_weights)
"""Which weight each pattern picks, from the memory's address and the position after the move."""


@helper
def other_weights(
    mine: int, theirs: int, replies: int, square: int, is_odd: bool
) -> tuple[int, int, int, int]:
    return (
        _REPLIES + count(replies),
        _CORNER_REPLIES + count(replies & CORNERS),
        _FRONTIER + frontier(theirs, ~(mine | theirs)),
        _SQUARE + 2 * square + is_odd,
    )


@helper
def move_rank(
    memory: int, empties: int, mine: int, theirs: int, replies: int, square: int, is_odd: bool
) -> int:
    """The position is the one after the move, and `empties` were empty before it. `is_odd` is about its quadrant."""
    weights, rank = memory + _ROW_TABLE_BYTES + 2 * WEIGHTS * (empties & 1), 0
    picked = pattern_weights(memory, mine, theirs)
    for pattern in range(PATTERNS):
        rank += load_short(weights, picked[pattern])
    for weight in other_weights(mine, theirs, replies, square, is_odd):
        rank += load_short(weights, weight)
    return rank
