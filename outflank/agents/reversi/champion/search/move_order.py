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

from outflank.agents.reversi.board import CORNERS, bit, count
from outflank.agents.reversi.champion.evaluation.features import (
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
from outflank.kernels.memory import keep_in_memory, load_short, packed, pointer
from outflank.kernels.vector import WORD, typed

_SHAPES = [squares_named(names) for names in ("a1 b1 c1 d1 e1 f1 g1 h1", "a1 b1 a2 b2 c1 a3 c2 b3")]
PATTERNS, _CONFIGURATIONS = 8, 3**8
_ROW_TABLE_BYTES = TABLE_BYTES_PER_LANE * PATTERNS
_REPLIES, _CORNER_REPLIES, _FRONTIER, _SQUARE, WEIGHTS = accumulate(
    (64, 5, 64, 2 * 64), initial=len(_SHAPES) * _CONFIGURATIONS
)
_PLACES = [squares for shape in _SHAPES for squares in placements(shape)]
_READ = sum({1 << square for squares in _PLACES for square in squares})
_INDICES, _POINTER = ir.VectorType(SHORT, PATTERNS), types.CPointer(types.uint16)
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
    return packed([row_table([(squares, 3) for squares in _PLACES], PATTERNS), weights.astype(np.int16)])


def _emit_on_stack(builder: Any, indices: Any) -> Any:
    on_stack = cgutils.alloca_once(builder, _INDICES)
    builder.store(indices, on_stack)
    return keep_in_memory(builder, on_stack, SHORT)


def _emit_ones(builder: Any, table: Any, squares: Any) -> Any:
    # Without the squares that no pattern reads, a third of the table is enough, and stays in the cache.
    return emit_digits(builder, table, PATTERNS, range(PATTERNS), [builder.and_(squares, WORD(_READ))])


def _typed_before_move(typing: Any, table: Any, taken: Any) -> Any:
    def emit(builder: Any, table: Any, taken: Any) -> Any:
        starts = _INDICES([lane // 4 * _CONFIGURATIONS for lane in range(PATTERNS)])
        return _emit_on_stack(builder, builder.add(_emit_ones(builder, table, taken), starts))

    return typed(_POINTER(types.int64, types.uint64), emit)


def _typed_pattern_weights(typing: Any, table: Any, before: Any, mover: Any, square: Any) -> Any:
    def emit(builder: Any, table: Any, before: Any, mover: Any, square: Any) -> Any:
        row, column = builder.lshr(square, WORD(3)), builder.and_(square, WORD(7))
        at = builder.add(builder.mul(row, WORD(256)), builder.shl(WORD(1), column))
        taken = builder.add(
            builder.load(builder.bitcast(before, _INDICES.as_pointer())),
            builder.load(pointer(builder, table, _INDICES, at)),
        )
        return _emit_on_stack(builder, builder.add(_emit_ones(builder, table, mover), taken))

    return typed(_POINTER(types.int64, _POINTER, types.uint64, types.int64), emit)


before_move: Callable[[int, int], list[int]] = intrinsic(_typed_before_move)
"""What all of a position's moves share, from the memory's address and the squares that are taken.

A square's digit is 1 for being taken, and 1 more if its disc belongs to the side that has just moved.
"""
pattern_weights: Callable[[int, list[int], int, int], list[int]] = intrinsic(_typed_pattern_weights)
"""Which weight each pattern picks, from the address, `before_move`, the mover's discs after the move and its square."""


@helper
def other_weights(mine: int, theirs: int, replies: int, square: int, odd: int) -> tuple[int, int, int, int]:
    return (
        _REPLIES + count(replies),
        _CORNER_REPLIES + count(replies & CORNERS),
        _FRONTIER + frontier(theirs, ~(mine | theirs)),
        _SQUARE + 2 * square + (odd & bit(square) != 0),
    )


@helper
def move_rank(
    memory: int, before: list[int], empties: int, mine: int, theirs: int, replies: int, square: int, odd: int
) -> int:
    """The position is the one after the move, and `empties` were empty before it. `odd` has the odd quadrants."""
    weights, rank = memory + _ROW_TABLE_BYTES + 2 * WEIGHTS * (empties & 1), 0
    picked = pattern_weights(memory, before, theirs, square)
    for pattern in range(PATTERNS):
        rank += load_short(weights, picked[pattern])
    for weight in other_weights(mine, theirs, replies, square, odd):
        rank += load_short(weights, weight)
    return rank
