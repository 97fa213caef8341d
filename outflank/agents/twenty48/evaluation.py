"""What a board is worth to the search: the sum of a value for each row and each column.

A line is good if its tiles fall from its first cell, so the large tiles gather at the top left. A tile of rank r
weighs r 2^r up to 1024. Larger ones weigh little more, since a game is lost as surely by a misplaced 512 as by a
misplaced 16384. A bonus makes up for that when they merge. The numbers were tuned by playing at depths 2 and 3.
"""

import numpy as np
from numpy.typing import NDArray

from outflank.agents.twenty48.packed import LARGE, LINE_RANKS

_LAST_FULL_WEIGHT, _LATER_GROWTH = 10, 0.5
_EQUAL, _RISE, _TRAPPED = 3, 10, 8
_EMPTY = 10
_MERGE_BONUS, _FULL_GROWTH = 3, 2.15


def weights() -> NDArray[np.float64]:
    """By rank."""
    ranks = np.arange(LARGE + 1)
    full, excess = ranks * 2.0**ranks, ranks - _LAST_FULL_WEIGHT
    return np.where(excess > 0, full[_LAST_FULL_WEIGHT] * (1 + _LATER_GROWTH * excess), full)


def _merge_bonuses() -> NDArray[np.float64]:
    """By rank: the bonuses of all the merges that made a tile."""
    weight, bonuses = weights(), np.zeros(LARGE + 1)
    for rank in range(2, LARGE + 1):
        shortfall = max(0, _FULL_GROWTH * weight[rank - 1] - weight[rank])
        bonuses[rank] = 2 * bonuses[rank - 1] + _MERGE_BONUS * shortfall
    return bonuses


def line_values() -> NDArray[np.int32]:
    tiles = weights()[LINE_RANKS]
    before, after = tiles[:, :-1], tiles[:, 1:]
    pairs = np.select(
        [before > after, before == after], [before + after, _EQUAL * before], _RISE * (before - after)
    )
    trapped = np.maximum(0, np.minimum(tiles[:, :-2], tiles[:, 2:]) - tiles[:, 1:-1])
    cells = _merge_bonuses()[LINE_RANKS] + _EMPTY * (LINE_RANKS == 0)
    values = tiles[:, 0] + pairs.sum(axis=1) - _TRAPPED * trapped.sum(axis=1) + cells.sum(axis=1)
    return np.asarray(values, np.int32)
