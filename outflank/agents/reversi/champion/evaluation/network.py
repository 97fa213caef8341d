"""The network that estimates the final margin. It uses whole numbers only, so every machine gives the same score.

Each view adds up its features' embeddings, as bytes, and negative sums become 0. The eight views are added into
one *pooled* vector, so a position has the same score in every orientation. The score is a linear function of the
pooled vector and of a small hidden layer that is computed from it.
"""

from collections.abc import Callable, Mapping
from itertools import accumulate
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from outflank.agents.reversi.board import count
from outflank.agents.reversi.champion.evaluation.features import (
    EMBEDDINGS,
    LANES,
    SHAPE_STARTS,
    SHORT,
    TABLE_BYTES_PER_LANE,
    VIEWS,
    board_embeddings,
    index_table,
    pattern_indices,
)
from outflank.kernels.jit import helper
from outflank.kernels.memory import keep_in_memory, packed, pointer
from outflank.kernels.vector import WORD, call_llvm, typed

WIDTH, HIDDEN = 64, 16
STAGES, STAGE_PLIES = 4, 16
HIDDEN_SHIFT, OUTPUT_SHIFT = 8, 12
"""The bits that are dropped from each hidden unit, and from the score."""

ARRAYS: dict[str, tuple[tuple[int, ...], Any]] = {
    "embeddings": ((EMBEDDINGS, WIDTH), np.int8),
    "hidden": ((STAGES, HIDDEN, WIDTH), np.int16),
    # The rest have a row for each number of empty squares.
    "biases": ((64, HIDDEN), np.int32),
    "from_hidden": ((64, HIDDEN), np.int32),
    "from_pooled": ((64, WIDTH), np.int16),
}
"""The shape and type of each array in a weights file, in the order in which they lie in memory."""

_BYTES = [prod(shape) * np.dtype(kind).itemsize for shape, kind in ARRAYS.values()]
_OFFSETS = dict(zip(ARRAYS, accumulate(_BYTES, initial=TABLE_BYTES_PER_LANE * LANES), strict=False))

_INT = ir.IntType(32)
_EMBEDDING = ir.VectorType(ir.IntType(8), WIDTH)
_SHORTS = ir.VectorType(SHORT, WIDTH // 2)
_INTS = ir.VectorType(_INT, HIDDEN)


def shapes() -> dict[str, tuple[int, ...]]:
    return {name: shape for name, (shape, _) in ARRAYS.items()}


def laid_out(arrays: Mapping[str, NDArray[Any]]) -> NDArray[np.uint8]:
    """The memory that `network_score` reads."""
    pooled_order = [*range(0, WIDTH, 2), *range(1, WIDTH, 2)]
    parts = {name: arrays[name].astype(kind, copy=False) for name, (_, kind) in ARRAYS.items()}
    parts["from_pooled"] = parts["from_pooled"][:, pooled_order]
    # For each pair of inputs, every hidden unit's two weights lie side by side.
    parts["hidden"] = parts["hidden"][..., pooled_order].reshape(STAGES, HIDDEN, -1, 2).swapaxes(1, 2)
    return packed([index_table(), *parts.values()])


def _row(builder: Any, memory: Any, name: str, kind: Any, index: Any, further: int = 0) -> Any:
    start = builder.add(memory, WORD(_OFFSETS[name] + 64 * further))
    return builder.load(pointer(builder, start, kind, index), align=64)


def _emit_pooled(builder: Any, memory: Any, indices: Any, of_board: list[Any]) -> list[Any]:
    """The even lanes and then the odd ones, as 16-bit numbers. Parting them so needs no shuffle."""

    def embedding(index: Any, start: int = 0) -> Any:
        return _row(builder, memory, "embeddings", _EMBEDDING, index, start)

    def saturating_sum(one: Any, other: Any) -> Any:
        return call_llvm(builder, "llvm.sadd.sat.v64i8", _EMBEDDING, one, other)

    shared = saturating_sum(saturating_sum(*map(embedding, of_board[:2])), embedding(of_board[2]))
    views = []
    for view in range(VIEWS):
        total = shared
        for shape, start in enumerate(SHAPE_STARTS):
            index = builder.load(builder.gep(indices, [WORD(shape * VIEWS + view)]))
            total = saturating_sum(total, embedding(builder.zext(index, WORD), start))
        views.append(call_llvm(builder, "llvm.smax.v64i8", _EMBEDDING, total, _EMBEDDING(None)))
    even = odd = _SHORTS(None)
    for one, other in zip(views[::2], views[1::2], strict=True):
        both = builder.bitcast(builder.add(one, other), _SHORTS)  # two views fit an unsigned byte
        even = builder.add(even, builder.and_(both, _SHORTS([255] * _SHORTS.count)))
        odd = builder.add(odd, builder.lshr(both, _SHORTS([8] * _SHORTS.count)))
    return [even, odd]


def _products_in_pairs(builder: Any, one: Any, other: Any) -> Any:
    """The sum of each two neighbouring products, written so that LLVM makes it one instruction (pmaddwd)."""
    wide = ir.VectorType(_INT, _SHORTS.count)
    products = builder.mul(builder.sext(one, wide), builder.sext(other, wide))
    halves = (_INTS(list(range(first, _SHORTS.count, 2))) for first in (0, 1))
    return builder.add(*(builder.shuffle_vector(products, products, half) for half in halves))


def _emit_score(builder: Any, memory: Any, indices: Any, of_board: Any, empties: Any) -> Any:
    pooled = _emit_pooled(builder, memory, indices, cgutils.unpack_tuple(builder, of_board))
    on_stack = cgutils.alloca_once(builder, _SHORTS, len(pooled))
    total = _INTS(None)
    for half, inputs in enumerate(pooled):
        builder.store(inputs, builder.gep(on_stack, [WORD(half)]))
        weights = _row(builder, memory, "from_pooled", _SHORTS, builder.add(empties, empties), half)
        total = builder.add(total, _products_in_pairs(builder, inputs, weights))

    pairs = keep_in_memory(builder, on_stack, _INT)
    of_stage = builder.mul(builder.udiv(empties, WORD(STAGE_PLIES)), WORD(WIDTH // 2))
    hidden = _row(builder, memory, "biases", _INTS, empties)
    for number in range(WIDTH // 2):
        pair = builder.insert_element(_INTS(None), builder.load(builder.gep(pairs, [WORD(number)])), _INT(0))
        repeated = builder.bitcast(builder.shuffle_vector(pair, pair, _INTS(None)), _SHORTS)
        weights = _row(builder, memory, "hidden", _SHORTS, of_stage, number)
        hidden = builder.add(hidden, _products_in_pairs(builder, repeated, weights))
    hidden = call_llvm(builder, "llvm.smax.v16i32", _INTS, hidden, _INTS(None))
    hidden = builder.ashr(hidden, _INTS([HIDDEN_SHIFT] * HIDDEN))
    total = builder.add(total, builder.mul(hidden, _row(builder, memory, "from_hidden", _INTS, empties)))
    return builder.sext(call_llvm(builder, "llvm.vector.reduce.add.v16i32", _INT, total), WORD)


def _typed_score(typing: Any, memory: Any, indices: Any, of_board: Any, empties: Any) -> Any:
    return typed(types.int64(types.int64, indices, of_board, types.int64), _emit_score)


_score: Callable[[int, list[int], tuple[int, int, int], int], int] = intrinsic(_typed_score)


@helper
def network_score(memory: int, mine: int, theirs: int, my_moves: int, their_moves: int) -> int:
    indices = pattern_indices(memory, mine, theirs, my_moves, their_moves)
    of_board = board_embeddings(mine, theirs, my_moves, their_moves)
    return _score(memory, indices, of_board, 64 - count(mine | theirs)) >> OUTPUT_SHIFT
