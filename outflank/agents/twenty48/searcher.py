"""The search from Python, to a depth or for a time, and the values of rows that it judges a board by."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.agents.twenty48.packed import LARGE, LINE_RANKS, slide_table
from outflank.agents.twenty48.rules import Ranks
from outflank.agents.twenty48.search import RECORD, Search, search_moves

Method: TypeAlias = Callable[[Search, Ranks, int, NDArray[np.float64]], int]
"""A kernel that is called as `search_moves` is."""

_LAST_FULL_WEIGHT, _LATER_GROWTH = 10, 0.5
_EQUAL, _RISE, _TRAPPED = 3, 10, 8
_EMPTY = 10
_MERGE_BONUS, _FULL_GROWTH = 3, 2.15
_NO_LIMIT = 2**62
# Each depth costs about three times the one before, so a later start would seldom finish.
_LAST_START = 0.4
_of_thread = threading.local()


class Found(NamedTuple):
    """A search's best `move`, and the value of each of the four as a gain over the board as it stands."""

    move: int
    gains: NDArray[np.float64]
    depth: int
    nodes: int


class Searcher:
    """Holds the `record` that the kernels search with, and the slides that it points to. It serves one thread."""

    def __init__(self) -> None:
        self._slides = slide_table()
        self.record = record = np.zeros(1, RECORD)[0]
        record["slides"], record["node_limit"] = self._slides.ctypes.data, _NO_LIMIT
        record["weights"], record["line_values"] = weights(), line_values()

    def search(
        self, ranks: Ranks, depth: int, seconds: float | None = None, method: Method = search_moves
    ) -> Found:
        """With `seconds`, it gives the deepest search that ends in time."""
        began = time.perf_counter()
        self.record["nodes"] = 0
        found = self._to_depth(method, ranks, depth if seconds is None else min(depth, 1), _NO_LIMIT)
        while seconds is not None and found.depth < depth:
            if (used := time.perf_counter() - began) > _LAST_START * seconds:
                break
            # A kernel cannot read the clock, so it gets the nodes that fit the time at the speed seen so far.
            limit = int(found.nodes * seconds / max(used, 1e-9))
            deeper = self._to_depth(method, ranks, found.depth + 1, min(limit, _NO_LIMIT))
            found = deeper if deeper.nodes <= limit else found._replace(nodes=deeper.nodes)
        return found

    def _to_depth(self, method: Method, ranks: Ranks, depth: int, node_limit: int) -> Found:
        values = np.zeros(4)
        self.record["node_limit"] = node_limit
        move = method(self.record, ranks, depth, values)
        self.record["node_limit"] = _NO_LIMIT
        return Found(move, values - self.record["root"], depth, int(self.record["nodes"]))


def shared_searcher() -> Searcher:
    """One for each thread, since the games of a batch take turns."""
    if not hasattr(_of_thread, "searcher"):
        _of_thread.searcher = Searcher()
    searcher: Searcher = _of_thread.searcher
    return searcher


# What a board is worth to the search: the sum of a value for each row and each column. A line is good if its tiles
# fall from its first cell, so the large tiles gather at the top left. A tile of rank r weighs r 2^r up to 1024.
# Larger ones weigh little more, since a game is lost as surely by a misplaced 512 as by a misplaced 16384. A bonus
# makes up for that when they merge. The numbers were tuned by playing at depths 2 and 3.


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
