"""Games whose positions are labelled with what the search expects of them."""

from typing import Any

import numpy as np
from numba import float32, float64, int64, uint8, uint64
from numpy.typing import NDArray

from outflank.agents.reversi.board import any_of, count, first, flips, legal_moves, play, without_first
from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.search.root import search_root, solve_root
from outflank.agents.reversi.champion.search.state import SEARCH, Search, empties_of
from outflank.agents.reversi.champion.search.table import AGES
from outflank.kernels.jit import helper, kernel

LONGEST_GAME = 62
BEST_MOVE, RANDOM_MOVE, RANDOM_UNLESS_BEHIND, GREEDY_MOVE = range(64, 68)
"""A script has one of these, or a square, for each move."""
_BEHIND = -2 * DISC


@helper
def _greediest(mine: int, theirs: int) -> int:
    moves, best = legal_moves(mine, theirs), 0
    while moves:
        square, moves = first(moves), without_first(moves)
        best = max(best, count(flips(mine, theirs, square)) << 6 | square)
    return best & 63


@helper
def _scripted(order: int, chance: float, mine: int, theirs: int, best_move: int, score: int) -> int:
    if order == RANDOM_MOVE or (order == RANDOM_UNLESS_BEHIND and score > _BEHIND):
        return any_of(legal_moves(mine, theirs), chance)
    if order == GREEDY_MOVE:
        return _greediest(mine, theirs)
    return order if order < BEST_MOVE else best_move


@kernel(
    int64(
        SEARCH, uint64, uint64, uint8[::1], float64[::1], int64, int64, float64, uint64[:, ::1], float32[::1]
    ),
    allocates=True,
)
def label_game(
    search: Search,
    mine: int,
    theirs: int,
    script: NDArray[Any],
    dice: NDArray[Any],
    depth: int,
    solved_empties: int,
    trace_decay: float,
    boards: NDArray[Any],
    labels: NDArray[Any],
) -> int:
    """Fills `boards` and `labels`, in discs for the mover, and returns how many positions there were.

    A label is the position's own search, corrected by the later searches' surprises, which count for less with
    each ply: TD(lambda). What a scripted move throws away is no surprise.
    """
    signs = np.zeros(LONGEST_GAME)  # 1 if the same side moves next, and 0 if the label is exact
    is_best = np.zeros(LONGEST_GAME, np.bool_)
    plies = score = 0
    search.age = search.age % (AGES - 1) + 1
    while legal_moves(mine, theirs):
        is_solved = empties_of(mine, theirs) <= solved_empties
        score = search_root(search, mine, theirs, 1 if is_solved else depth, -score)
        if is_solved:
            score = solve_root(search, mine, theirs, score)
        boards[plies, 0], boards[plies, 1], labels[plies] = mine, theirs, score / DISC
        square = _scripted(int64(script[plies]), dice[plies], mine, theirs, search.best_move, score)
        signs[plies], is_best[plies] = 0.0 if is_solved else -1.0, square == search.best_move
        mine, theirs = play(mine, theirs, square)
        if not legal_moves(mine, theirs):
            mine, theirs, score, signs[plies] = theirs, mine, -score, -signs[plies]
        plies += 1
    searched = labels[:plies].copy()
    for ply in range(plies - 2, -1, -1):
        if signs[ply]:
            expected = searched[ply] if is_best[ply] else signs[ply] * searched[ply + 1]
            labels[ply] += trace_decay * (signs[ply] * labels[ply + 1] - expected)
    return plies
