"""The groups of squares that the evaluation looks at, and how their contents become indices.

A pattern's contents are a number in base 3, with 0 for an empty square, 1 for the mover's disc and 2 for the
opponent's. Each shape lies on the board in several places, which share one table of weights.
"""

from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.games.reversi import Square
from outflank.games.reversi.symmetry import SYMMETRIES


def _squares(names: str) -> list[int]:
    return [int(Square(name)) for name in names.split()]


_SHAPES = [
    _squares(names)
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


def _images(shape: list[int]) -> list[list[int]]:
    return [[symmetry[square] for square in shape] for symmetry in SYMMETRIES]


def _placements(shape: list[int]) -> list[list[int]]:
    """One image for each set of squares that the shape can cover."""
    by_squares = {frozenset(image): image for image in _images(shape)}
    return list(by_squares.values())


# Where each shape's table of weights starts, and the size of all the tables together.
*_STARTS, CONFIGURATIONS = accumulate((3 ** len(shape) for shape in _SHAPES), initial=0)
_PLACES = [
    (start, squares) for start, shape in zip(_STARTS, _SHAPES, strict=True) for squares in _placements(shape)
]
PATTERNS = len(_PLACES)
TABLE_STARTS = tuple(start for start, _ in _PLACES)
LANES = 48
"""The patterns, padded to whole vectors."""


@cache
def row_digits() -> NDArray[np.uint16]:
    """For each row and each set of discs in it, what they add to every pattern's index as digit 1."""
    powers = np.zeros((64, LANES), np.uint16)
    for lane, (_, squares) in enumerate(_PLACES):
        powers[squares, lane] = 3 ** np.arange(len(squares))
    discs = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.uint16)
    return np.ascontiguousarray(discs @ powers.reshape(8, 8, LANES))


@cache
def weight_numbers() -> NDArray[Any]:
    """The weight of each configuration. Those that mirror each other share one."""
    lowest = []
    for start, shape in zip(_STARTS, _SHAPES, strict=True):
        powers = 3 ** np.arange(len(shape))
        digits = np.arange(3 ** len(shape))[:, None] // powers % 3
        onto_itself = [image for image in _images(shape) if set(image) == set(shape)]
        mirrors = [list(map(shape.index, image)) for image in onto_itself]
        lowest.append(start + np.min([digits[:, mirror] @ powers for mirror in mirrors], axis=0))
    return np.unique(np.concatenate(lowest), return_inverse=True)[1].astype(np.int32)


def weight_count() -> int:
    return int(weight_numbers().max()) + 1
