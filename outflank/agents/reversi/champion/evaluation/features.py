"""What the network reads from a position. Each feature picks one embedding, which is a row of weights.

The board is seen in eight *views*, one for each symmetry, and every view has the same patterns. Three more
features describe the whole board, and belong to every view.
"""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from itertools import accumulate
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from outflank.agents.reversi.board import count
from outflank.games.reversi import Square
from outflank.games.reversi.symmetry import SYMMETRIES
from outflank.kernels.jit import helper
from outflank.kernels.memory import keep_in_memory, pointer
from outflank.kernels.vector import WORD, typed

SHORT = ir.IntType(16)
TABLE_BYTES_PER_LANE = 8 * 256 * 2
VIEWS = 8


def squares_named(names: str) -> list[int]:
    return [int(Square(name)) for name in names.split()]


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


# How the contents of a pattern, which is a list of squares, become the index of its weights. Each square is a digit
# of the index. A table holds what the squares of one board row add to all the patterns' indices at once. Working
# them out afresh costs about as much as updating them, and the search carries no state.


def images(shape: list[int]) -> list[list[int]]:
    """The shape under each of the board's eight symmetries."""
    return [[symmetry[square] for square in shape] for symmetry in SYMMETRIES]


def placements(shape: list[int]) -> list[list[int]]:
    """One image for each set of squares that the shape can cover."""
    return list({frozenset(image): image for image in images(shape)}.values())


def lowest_mirrors(shape: list[int]) -> NDArray[np.int64]:
    """For each index of the shape in base 3, the lowest index among its mirror images."""
    powers = 3 ** np.arange(len(shape))
    digits = np.arange(3 ** len(shape))[:, None] // powers % 3
    mirrors = [list(map(shape.index, image)) for image in images(shape) if set(image) == set(shape)]
    return np.asarray(np.min([digits[:, mirror] @ powers for mirror in mirrors], axis=0))


def row_table(patterns: Sequence[tuple[list[int], int]], lanes: int) -> NDArray[np.uint16]:
    """For each row and each set of its squares, what a digit 1 on them adds to every pattern's index.

    A pattern is given as its squares and the base of its index.
    """
    powers = np.zeros((64, lanes), np.uint16)
    for lane, (squares, base) in enumerate(patterns):
        powers[squares, lane] = base ** np.arange(len(squares))
    chosen = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.uint16)
    return np.ascontiguousarray(chosen @ powers.reshape(8, 8, lanes))


def emit_digits(builder: Any, table: Any, lanes: int, part: range, planes: Sequence[Any]) -> Any:
    """The indices in one part of the lanes. `planes` are bitboards with the digits' binary places, highest first."""
    vector = ir.VectorType(SHORT, len(part))
    total = ir.Constant(vector, None)
    for plane in planes:
        rows = []
        for row in range(8):
            byte = builder.and_(builder.lshr(plane, WORD(8 * row)), WORD(255))
            at = builder.add(builder.mul(byte, WORD(lanes)), WORD(256 * lanes * row + part.start))
            address = builder.bitcast(pointer(builder, table, SHORT, at), vector.as_pointer())
            rows.append(builder.load(address, align=min(2 * len(part), 32)))
        total = builder.add(builder.add(total, total), reduce(builder.add, rows))
    return total


def emit_indices(builder: Any, table: Any, lanes: int, planes_by_part: Sequence[Sequence[Any]]) -> Any:
    """A pointer to every lane's index, on the stack. The lanes are split into equal parts, one vector each."""
    width = lanes // len(planes_by_part)
    on_stack = cgutils.alloca_once(builder, ir.VectorType(SHORT, width), len(planes_by_part))
    for number, planes in enumerate(planes_by_part):
        vector = emit_digits(builder, table, lanes, range(number * width, (number + 1) * width), planes)
        builder.store(vector, builder.gep(on_stack, [WORD(number)]))
    return keep_in_memory(builder, on_stack, SHORT)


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
