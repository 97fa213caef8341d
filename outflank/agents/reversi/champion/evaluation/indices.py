"""How the contents of a pattern, which is a list of squares, become the index of its weights.

Each square is a digit of the index. A table holds what the squares of one board row add to all the patterns'
indices at once. Working them out afresh costs about as much as updating them, and the search carries no state.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from outflank.games.reversi import Square
from outflank.games.reversi.symmetry import SYMMETRIES
from outflank.kernels.memory import keep_in_memory, pointer
from outflank.kernels.vector import WORD

SHORT = ir.IntType(16)
TABLE_BYTES_PER_LANE = 8 * 256 * 2


def squares_named(names: str) -> list[int]:
    return [int(Square(name)) for name in names.split()]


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
