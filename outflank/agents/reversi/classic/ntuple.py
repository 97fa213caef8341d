"""An n-tuple network judges the leaves of an AlphaBeta search."""

from pathlib import Path

import numpy as np
from numba import float32, float64, int64, uint64

from outflank.agents.reversi.board import first, legal_moves, play, without_first
from outflank.agents.reversi.classic.ntuple_network import WEIGHTS, Tables, tuple_value
from outflank.agents.reversi.classic.search import (
    BEYOND_OUTCOMES,
    SEARCH,
    Search,
    SearchAgent,
    note_best,
    outcome,
)
from outflank.agents.weights import load_weights, misshapen, once_per_file
from outflank.games.reversi import Position
from outflank.kernels.jit import kernel
from outflank.support.files import DATA

SHIPPED_WEIGHTS = DATA / "ntuple.npz"


@kernel(float64(SEARCH, float32[::1], uint64, uint64, int64, float64, float64))
def tuple_search(
    search: Search, tables: Tables, mine: int, theirs: int, depth: int, alpha: float, beta: float
) -> float:
    search.nodes += 1
    moves = legal_moves(mine, theirs)
    if not moves:
        if not legal_moves(theirs, mine):
            return outcome(mine, theirs)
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
