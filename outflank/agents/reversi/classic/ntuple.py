"""An n-tuple network judges the leaves of an AlphaBeta search. Each tuple of squares picks one weight."""

import math
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numba import float32, float64, int64, uint64
from numpy.typing import NDArray

from outflank.agents.reversi.board import ONE, count, first, legal_moves, play, without_first
from outflank.agents.reversi.classic.search import (
    BEYOND_OUTCOMES,
    SEARCH,
    Search,
    SearchAgent,
    note_best,
    outcome,
)
from outflank.agents.weights import load_weights, misshapen, once_per_file
from outflank.games.reversi import Position, Square
from outflank.games.reversi.symmetry import SYMMETRIES
from outflank.kernels.jit import helper, kernel
from outflank.support.files import DATA

Tables: TypeAlias = NDArray[np.float32]

_TUPLES = (
    "a1 b1 c1 d1 e1 f1 g1 h1",
    "a2 b2 c2 d2 e2 f2 g2 h2",
    "a3 b3 c3 d3 e3 f3 g3 h3",
    "a1 b2 c3 d4 e5 f6 g7 h8",
    "a1 b1 c1 d1 a2 b2 c2 d2",
    "a1 b1 c1 a2 b2 c2 a3 b3",
    "c1 d1 e1 f1 c2 d2 e2 f2",
    "b2 c2 d2 b3 c3 d3 b4 c4",
    "c3 d3 e3 f3 c4 d4 e4 f4",
)
_LENGTH, _STAGES = 8, 4
_SQUARES = np.array(
    [[symmetry[Square(name)] for name in names.split()] for names in _TUPLES for symmetry in SYMMETRIES],
    np.uint8,
)
READINGS = len(_SQUARES) + 1
_CONTENTS, _TABLES = 3**_LENGTH, len(_TUPLES)
_DISC_COUNTS: int = _STAGES * _TABLES * _CONTENTS
WEIGHTS = _DISC_COUNTS + 65 * 65
SHIPPED_WEIGHTS = DATA / "ntuple.npz"


# The n-tuple network: each tuple of squares picks one weight by its contents, and the weights are summed. A tuple
# is read in all eight orientations, which share its table. There is a set of tables for each stage of the game. One
# more weight is picked by the two disc counts, because no tuple can see that a side is nearly wiped out.


@helper
def weight_index(reading: int, mine: int, theirs: int) -> int:
    if reading == READINGS - 1:
        return _DISC_COUNTS + 65 * count(mine) + count(theirs)
    # The number of the stage's table for this tuple. Each square's contents then add a digit in base 3.
    index = (count(mine | theirs) - 1) * _STAGES // 64 * _TABLES + reading // 8
    for place in range(_LENGTH):
        square = uint64(_SQUARES[reading, place])
        index = 3 * index + int64(mine >> square & ONE) + 2 * int64(theirs >> square & ONE)
    return index


@helper
def tuple_value(weights: Tables, mine: int, theirs: int) -> float:
    """From -1 to 1, for the side to move."""
    total = 0.0
    for reading in range(READINGS):
        total += weights[weight_index(reading, mine, theirs)]
    return math.tanh(total)


@kernel(float64(SEARCH, float32[::1], uint64, uint64, int64, float64, float64))
def tuple_search(
    search: Search, tables: Tables, mine: int, theirs: int, depth: int, alpha: float, beta: float
) -> float:
    """The mover's value by the network if it lies between alpha and beta, and otherwise a bound on it."""
    search.nodes += 1
    moves = legal_moves(mine, theirs)
    if not moves:
        if not legal_moves(theirs, mine):
            return outcome(search.variant, mine, theirs)
        return -tuple_search(search, tables, theirs, mine, depth, -beta, -alpha)
    if depth == 0 or search.stopped:
        return tuple_value(tables, mine, theirs)

    best = -BEYOND_OUTCOMES
    while moves and best < beta:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        value = -tuple_search(search, tables, next_mine, next_theirs, depth - 1, -beta, -max(alpha, best))
        if value > best:
            best = value
            note_best(search, depth, square)
    return best


@once_per_file
def load_tables(path: Path) -> Tables:
    tables = load_weights(path, kind="ntuple").arrays.get("tables")
    if tables is None or tables.shape != (WEIGHTS,):  # kernels check no index
        raise misshapen(path, "an n-tuple network")
    return tables.astype(np.float32)


class NTuple(SearchAgent):
    """The agent that searches with `tuple_search`. `weights` is a file, or the tables of a training in progress."""

    default_depth = 4

    def __init__(
        self, depth: int | None = None, time: float | None = None, weights: Path | Tables = SHIPPED_WEIGHTS
    ) -> None:
        super().__init__(depth, time)
        self.tables = load_tables(weights) if isinstance(weights, Path) else weights

    def value(self, search: Search, position: Position, depth: int) -> float:
        mine, theirs = position.mine, position.theirs
        return tuple_search(search, self.tables, mine, theirs, depth, -BEYOND_OUTCOMES, BEYOND_OUTCOMES)
