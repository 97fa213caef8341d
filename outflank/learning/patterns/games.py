"""The games that are played for training, whose positions are labelled with what the search expects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numba import float32, float64, int64, uint8, uint64
from numpy.typing import NDArray

from outflank.agents.reversi.board import any_of, count, first, flips, legal_moves, play, without_first
from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.search.model import Model
from outflank.agents.reversi.champion.search.root import search_root, solve_root
from outflank.agents.reversi.champion.search.state import SEARCH, Search, empties_of
from outflank.agents.reversi.champion.search.table import AGES
from outflank.agents.reversi.champion.search.workspace import Workspace
from outflank.games.reversi import START, Position
from outflank.games.reversi.game import after_forced_pass
from outflank.kernels.jit import helper, kernel

LONGEST_GAME = 62
BEST_MOVE, RANDOM_MOVE, RANDOM_UNLESS_BEHIND, GREEDY_MOVE = range(64, 68)
"""A script has one of these, or a square, for each move."""
_BEHIND = -2 * DISC
Samples: TypeAlias = tuple[NDArray[np.uint64], NDArray[np.float32]]
Source: TypeAlias = tuple[Position, bytes]
"""A game from a file: its start and its moves."""

_TABLE_BYTES = 2**19
_CONFIDENCE = 16
_SHARE_FROM_FILES = 0.3
_RANDOM_SHARES = (0.04, 0.12, 0.3)
# In most games only a side that is not behind moves at random, since close positions are the ones that matter.
_SHARE_KEPT_CLOSE = 0.8
# A side that flips all that it can shows the network how a wipe-out comes about.
_SHARE_WITH_GREEDY_SIDE = 0.03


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


@dataclass(frozen=True)
class Settings:
    """The options of `train patterns`. A search to `depth` labels a position, unless it is near enough to solve."""

    games: int
    depth: int
    solved_empties: int
    seed: int


def _scripts(rng: np.random.Generator, games: int) -> NDArray[np.uint8]:
    """A game opens at random, and after that a few moves are random."""
    plies, each = np.arange(LONGEST_GAME), (games, 1)
    is_random = rng.random((games, LONGEST_GAME)) < rng.choice(_RANDOM_SHARES, each)
    is_random |= plies < rng.integers(6, 18, each)
    random_move = np.where(rng.random(each) < _SHARE_KEPT_CLOSE, RANDOM_UNLESS_BEHIND, RANDOM_MOVE)
    is_greedy = (rng.random(each) < _SHARE_WITH_GREEDY_SIDE) & (plies % 2 == rng.integers(2, size=each))
    return np.where(is_random, random_move, np.where(is_greedy, GREEDY_MOVE, BEST_MOVE)).astype(np.uint8)


def label_games(
    model: Model, settings: Settings, trace_decay: float, sources: Sequence[Source], numbers: range
) -> Samples:
    """Some of the games follow one of the `sources` for a while."""
    rng, space = np.random.default_rng([settings.seed, numbers.start]), Workspace(model, _TABLE_BYTES)
    space.set(midgame_confidence=_CONFIDENCE)
    boards = np.zeros((len(numbers) * LONGEST_GAME, 2), np.uint64)
    labels, filled = np.zeros(len(boards), np.float32), 0
    for script in _scripts(rng, len(numbers)):
        start = START
        if sources and rng.random() < _SHARE_FROM_FILES:
            start, moves = sources[int(rng.integers(len(sources)))]
            start, followed = after_forced_pass(start), moves[: rng.integers(10, 45)]
            script[: len(followed)] = list(followed)
        filled += label_game(
            space.searches[0],
            start.mine,
            start.theirs,
            script,
            rng.random(LONGEST_GAME),
            settings.depth,
            settings.solved_empties,
            trace_decay,
            boards[filled:],
            labels[filled:],
        )
    return boards[:filled], labels[:filled]


def joined(parts: Sequence[Samples]) -> Samples:
    return np.concatenate([boards for boards, _ in parts]), np.concatenate([labels for _, labels in parts])


def empties_in(boards: NDArray[np.uint64]) -> NDArray[np.int64]:
    occupied = np.unpackbits((boards[:, 0] | boards[:, 1]).view(np.uint8))
    return np.asarray(64 - occupied.reshape(-1, 64).sum(axis=1, dtype=np.int64))
