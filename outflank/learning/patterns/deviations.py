"""Fitting ProbCut's formula to searches of sample positions at many depths."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.search import probcut
from outflank.agents.reversi.champion.search.evaluation import evaluate
from outflank.agents.reversi.champion.search.model import Model
from outflank.agents.reversi.champion.search.root import search_root, solve_root
from outflank.agents.reversi.champion.search.workspace import Workspace
from outflank.learning.patterns.games import Samples, empties_in

_Errors: TypeAlias = dict[tuple[int, int, int], list[float]]
"""How far a shallow search missed a deep one, in discs, by the empty squares and the two depths."""

_FEWEST_EMPTIES = 8
_DECIDED = 40  # discs; a search rarely asks a close question about such a position
_TABLE_BYTES = 2**22
_DEEPEST = probcut.DEEPEST_SAMPLE - 3
_MOST_SOLVED = probcut.MOST_EMPTIES_SOLVED - 2


def _scores_by_depth(model: Model, mine: int, theirs: int, empties: int) -> dict[int, int]:
    space = Workspace(model, _TABLE_BYTES)  # fresh, or a deeper search would answer for a shallow one
    search = space.searches[0]
    scores = {0: evaluate(search, mine, theirs)}
    for depth in range(1, min(_DEEPEST, empties - 1) + 1):
        scores[depth] = search_root(search, mine, theirs, depth, scores[depth - 1])
    if empties <= _MOST_SOLVED:
        scores[empties] = solve_root(search, mine, theirs, scores[max(scores)])
    return scores


def _least_squares(groups: _Errors) -> NDArray[np.float64]:
    """The maximum-likelihood fit of a log-linear deviation to normal errors, by Fisher scoring."""
    if not groups:
        return np.zeros(probcut.COEFFICIENTS)
    weights = np.sqrt([len(errors) for errors in groups.values()])
    terms = probcut.terms(*np.array(list(groups)).T)
    variances = np.array([np.mean(np.square(errors)) for errors in groups.values()]) + 0.01
    logs = np.full(len(groups), np.log(variances.mean()) / 2)
    for _ in range(30):
        target = logs + np.clip((variances / np.exp(2 * logs) - 1) / 2, -1, 1)
        coefficients = np.linalg.lstsq(terms * weights[:, None], target * weights, rcond=None)[0]
        logs = terms @ coefficients
    return np.asarray(coefficients, np.float64)


def fit_probcut(
    model: Model, held_out: Samples, samples: int, threads: int, progress: Callable[[int], None]
) -> NDArray[np.float64]:
    """The coefficients for searches to a depth, and those for searches to the end of the game."""
    boards, labels = held_out
    boards = boards[(abs(labels) < _DECIDED) & (empties_in(boards) >= _FEWEST_EMPTIES)][:samples]
    all_empties = empties_in(boards).tolist()
    midgame: _Errors = defaultdict(list)
    endgame: _Errors = defaultdict(list)
    pool = ThreadPoolExecutor(threads)
    try:
        searched = pool.map(partial(_scores_by_depth, model), *boards.T.tolist(), all_empties)
        for done, (empties, scores) in enumerate(zip(all_empties, searched, strict=True), 1):
            for deep in scores:
                errors = endgame if deep == empties else midgame
                for shallow in range(min(deep - 1, _DEEPEST + 1)):
                    if shallow == 0 or (deep - shallow) % 2 == 0:
                        errors[empties, shallow, deep].append((scores[deep] - scores[shallow]) / DISC)
            progress(done)
    finally:
        pool.shutdown(cancel_futures=True)
    return np.array([_least_squares(midgame), _least_squares(endgame)])
