"""The evaluation of version 1 weights files: a sum of weights for patterns and for mobility.

A pattern's index is in base 3, with 0 for an empty square, 1 for the mover's disc and 2 for the opponent's. Each
shape lies on the board in several places, which share one table. A configuration's weight is the sum of two parts:
one for the *stage* (four plies), and one for the *tempo* (sixteen plies, and whether the empty squares are odd).
"""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from outflank.agents.reversi.board import count
from outflank.agents.reversi.champion.evaluation.features import (
    SHORT,
    TABLE_BYTES_PER_LANE,
    emit_indices,
    lowest_mirrors,
    placements,
    row_table,
    squares_named,
)
from outflank.kernels.jit import helper
from outflank.kernels.memory import load_short, packed, pointer
from outflank.kernels.vector import WORD, typed

_SHAPES = [
    squares_named(names)
    for names in (
        "a1 b1 c1 d1 e1 f1 g1 h1 b2 g2",  # an edge with its X-squares
        "a1 b1 c1 d1 e1 a2 b2 c2 d2 e2",  # a corner's two rows
        "a1 b1 a2 b2 c1 a3 c2 b3 d1 a4",  # a corner's triangle
        "a1 b1 a2 b2 c1 a3 c2 b3 c3",  # a corner's square
        "a2 b2 c2 d2 e2 f2 g2 h2",
        "a3 b3 c3 d3 e3 f3 g3 h3",
        "a4 b4 c4 d4 e4 f4 g4 h4",
        "a1 b2 c3 d4 e5 f6 g7 h8",
        "b1 c2 d3 e4 f5 g6 h7",
        "c1 d2 e3 f4 g5 h6",
        "d1 e2 f3 g4 h5",
    )
]
# Where each shape's table of weights starts, and the size of all the tables together.
*_STARTS, _CONFIGURATIONS = accumulate((3 ** len(shape) for shape in _SHAPES), initial=0)
_PLACES = [
    (start, squares) for start, shape in zip(_STARTS, _SHAPES, strict=True) for squares in placements(shape)
]
_LANES = 48
_ROW_TABLE_BYTES = TABLE_BYTES_PER_LANE * _LANES
_STAGES, _TEMPOS = 16, 8
_MOBILITIES = 24
# A phase is a stage's odd or even plies. Its pattern weights are followed by each ply's mobility weights.
_PHASE_WEIGHTS = _CONFIGURATIONS + 4 * _MOBILITIES**2


@cache
def _weight_numbers() -> NDArray[Any]:
    """The weight of each configuration. Those that mirror each other share one."""
    lowest = [start + lowest_mirrors(shape) for start, shape in zip(_STARTS, _SHAPES, strict=True)]
    return np.unique(np.concatenate(lowest), return_inverse=True)[1].astype(np.int32)


def shapes() -> dict[str, tuple[int, ...]]:
    """Of the arrays in a weights file."""
    weights = int(_weight_numbers().max()) + 1
    return {"stages": (_STAGES, weights), "tempos": (_TEMPOS, weights), "mobility": (64, _MOBILITIES**2)}


def laid_out(arrays: Mapping[str, NDArray[Any]]) -> NDArray[np.uint8]:
    """The memory that `linear_score` reads."""
    weights = np.zeros((_STAGES, 2, _PHASE_WEIGHTS), np.int16)
    for stage in range(_STAGES):
        weights[stage, :, _CONFIGURATIONS:] = arrays["mobility"][4 * stage : 4 * stage + 4].ravel()
        for odd in (0, 1):
            summed = arrays["stages"][stage] + arrays["tempos"][stage // 4 * 2 + odd]
            weights[stage, odd, :_CONFIGURATIONS] = summed[_weight_numbers()]
    return packed([row_table([(squares, 3) for _, squares in _PLACES], _LANES), weights])


def _emit_pattern_sum(builder: Any, table: Any, weights: Any, mine: Any, theirs: Any) -> Any:
    shorts = emit_indices(builder, table, _LANES, [(theirs, mine)] * 3)
    total = WORD(0)
    for lane, (start, _) in enumerate(_PLACES):
        index = builder.zext(builder.load(builder.gep(shorts, [WORD(lane)])), WORD)
        weight = builder.load(pointer(builder, weights, SHORT, builder.add(index, WORD(start))))
        total = builder.add(total, builder.sext(weight, WORD))
    return total


def _typed_pattern_sum(typing: Any, table: Any, weights: Any, mine: Any, theirs: Any) -> Any:
    return typed(types.int64(types.int64, types.int64, types.uint64, types.uint64), _emit_pattern_sum)


_pattern_sum: Callable[[int, int, int, int], int] = intrinsic(_typed_pattern_sum)


@helper
def linear_score(memory: int, mine: int, theirs: int, my_moves: int, their_moves: int) -> int:
    empties = 64 - count(mine | theirs)
    weights = memory + _ROW_TABLE_BYTES + 2 * _PHASE_WEIGHTS * ((empties >> 2) * 2 + (empties & 1))
    mobility = min(count(my_moves), _MOBILITIES - 1) * _MOBILITIES + min(count(their_moves), _MOBILITIES - 1)
    at = _CONFIGURATIONS + (empties & 3) * _MOBILITIES * _MOBILITIES + mobility
    return _pattern_sum(memory, weights, mine, theirs) + load_short(weights, at)
