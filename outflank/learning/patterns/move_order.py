"""Fitting the ranks of endgame moves, so that the solver needs as few nodes as it can.

A sample is a position in which some move clears a threshold, with the nodes that each move takes to solve. If moves
are tried in a random order that favours high ranks (Plackett and Luce), the expected nodes are a smooth function of
the ranks. Gradient descent lowers it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import float32, float64, int64, uint64, void
from numpy.typing import NDArray

from outflank.agents.reversi.board import count, first, legal_moves, play, without_first
from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.search.evaluation import evaluate
from outflank.agents.reversi.champion.search.last_empties import LAST_EMPTIES
from outflank.agents.reversi.champion.search.model import Model
from outflank.agents.reversi.champion.search.move_order import (
    PATTERNS,
    REPLY,
    WEIGHTS,
    before_move,
    other_weights,
    pattern_weights,
    plain_weights,
    shared_weights,
)
from outflank.agents.reversi.champion.search.ordering import odd_quadrants, weighted_mobility
from outflank.agents.reversi.champion.search.shallow_endgame import SHALLOW_EMPTIES, solve_shallow
from outflank.agents.reversi.champion.search.state import SEARCH, Search, empties_of
from outflank.agents.reversi.champion.search.workspace import Workspace
from outflank.kernels.jit import helper, kernel
from outflank.learning.patterns.games import Samples, empties_in

# A walk starts about where a solver's tree does, so that it ends in the lopsided positions that a solver meets.
_FIRST_EMPTIES = range(19, 25)
_TERMS = PATTERNS + 4
_RATE = 0.3
_NOISE_DISCS = 10
_WALKS_IN_A_JOB = 2000


@helper
def _next_move(search: Search, mine: int, theirs: int, is_proving: bool, noise: NDArray[Any]) -> int:
    """The side that proves its score plays a good, quick move. The other may play any, since all are searched."""
    moves, best, best_move = legal_moves(mine, theirs), -np.inf, 0
    while moves:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        rank = -evaluate(search, next_mine, next_theirs) / DISC
        if is_proving:
            rank -= 2 * weighted_mobility(legal_moves(next_mine, next_theirs))
        else:
            rank += noise[square]
        if rank > best:
            best, best_move = rank, square
    return best_move


@kernel(void(SEARCH, uint64, uint64, int64, int64[::1], float64[:, ::1], float64), allocates=True)
def _learn_position(
    search: Search,
    mine: int,
    theirs: int,
    threshold: int,
    shared: NDArray[Any],
    cells: NDArray[Any],
    rate: float,
) -> None:
    moves, odd = legal_moves(mine, theirs), odd_quadrants(~(mine | theirs))
    total, before = count(moves), before_move(search.move_order, mine | theirs)
    terms, (nodes, clears, odds) = np.zeros((total, _TERMS), np.int64), np.zeros((3, total))
    for move in range(total):
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        search.nodes = 0
        clears[move] = -solve_shallow(search, next_mine, next_theirs, -threshold, True) > threshold
        nodes[move] = search.nodes
        picked = pattern_weights(search.move_order, before, next_theirs, square)
        others = other_weights(next_mine, next_theirs, legal_moves(next_mine, next_theirs), square, odd)
        for term in range(_TERMS):
            terms[move, term] = shared[picked[term] if term < PATTERNS else others[term - PATTERNS]]
            odds[move] += cells[terms[move, term], 0]
    if not clears.any():
        return
    odds = np.exp(odds - odds.max()) + 1e-9
    # A move is searched if it comes before every other move that clears the threshold.
    of_clearing = (odds * clears).sum()
    rivals = of_clearing + odds * (1 - clears)
    expected = nodes * odds / rivals
    gradients = expected * of_clearing / rivals - odds * clears * (expected / rivals).sum()
    gradients /= (nodes.mean() + 10) ** 0.8  # or a few costly positions would decide everything
    for move in range(total):
        for weight in terms[move]:
            cells[weight, 1] += gradients[move] ** 2
            cells[weight, 0] -= rate * gradients[move] / np.sqrt(cells[weight, 1])


@kernel(
    void(SEARCH, uint64[:, ::1], float32[::1], int64[::1], float64[:, :, ::1], float64, float64[:, ::1]),
    allocates=True,
)
def _learn_walks(
    search: Search,
    boards: NDArray[Any],
    labels: NDArray[Any],
    shared: NDArray[Any],
    cells: NDArray[Any],
    rate: float,
    noise: NDArray[Any],
) -> None:
    """From each position, walks down a proof of its score. A cell is a weight and its squared gradients (Adagrad)."""
    for walk in range(len(labels)):
        mine, theirs, is_proving = boards[walk, 0], boards[walk, 1], True
        threshold = 2 * int(np.floor(labels[walk] / 2)) - 1
        for empties in range(empties_of(mine, theirs), LAST_EMPTIES, -1):
            choices = count(legal_moves(mine, theirs))
            if not choices:
                break
            if is_proving and choices > 1 and empties <= SHALLOW_EMPTIES:
                _learn_position(search, mine, theirs, threshold, shared, cells[empties & 1], rate)
            mine, theirs = play(mine, theirs, _next_move(search, mine, theirs, is_proving, noise[walk]))
            is_proving = not is_proving


def fit_move_order(
    model: Model, samples: Samples, walks: int, seed: int, progress: Callable[[int], None]
) -> NDArray[np.int16]:
    boards, labels = samples
    starts = np.flatnonzero(np.isin(empties_in(boards), _FIRST_EMPTIES) & (abs(labels) < 40))
    space, shared, rng = Workspace(model, 0), shared_weights(), np.random.default_rng(seed)
    cells = np.full((2, WEIGHTS, 2), 2.0)
    cells[..., 0] = plain_weights() / REPLY
    for done in range(0, walks if len(starts) else 0, _WALKS_IN_A_JOB):
        chosen, rate = rng.choice(starts, min(_WALKS_IN_A_JOB, walks - done)), _RATE * (1 - done / walks)
        noise = rng.gumbel(0, _NOISE_DISCS, (len(chosen), 64))
        _learn_walks(space.searches[0], boards[chosen], labels[chosen], shared, cells, rate, noise)
        progress(done + len(chosen))
    return np.asarray(np.rint(REPLY * cells[:, shared, 0]), np.int16)
