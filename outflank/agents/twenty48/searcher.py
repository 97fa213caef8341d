"""The search from Python: to a depth, or for a time."""

import threading
import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from outflank.agents.twenty48.evaluation import line_values, weights
from outflank.agents.twenty48.packed import slide_table
from outflank.agents.twenty48.rules import Ranks
from outflank.agents.twenty48.search import RECORD, search_moves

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

    def search(self, ranks: Ranks, depth: int, seconds: float | None = None) -> Found:
        """With `seconds`, it gives the deepest search that ends in time."""
        began = time.perf_counter()
        self.record["nodes"] = 0
        found = self._to_depth(ranks, depth if seconds is None else min(depth, 1), _NO_LIMIT)
        while seconds is not None and found.depth < depth:
            if (used := time.perf_counter() - began) > _LAST_START * seconds:
                break
            # A kernel cannot read the clock, so it gets the nodes that fit the time at the speed seen so far.
            limit = int(found.nodes * seconds / max(used, 1e-9))
            deeper = self._to_depth(ranks, found.depth + 1, min(limit, _NO_LIMIT))
            found = deeper if deeper.nodes <= limit else found._replace(nodes=deeper.nodes)
        return found

    def _to_depth(self, ranks: Ranks, depth: int, node_limit: int) -> Found:
        values = np.empty(4)
        self.record["node_limit"] = node_limit
        move = search_moves(self.record, ranks, depth, values)
        self.record["node_limit"] = _NO_LIMIT
        return Found(move, values - self.record["root"], depth, int(self.record["nodes"]))


def shared_searcher() -> Searcher:
    """One for each thread, since the games of a batch take turns."""
    if not hasattr(_of_thread, "searcher"):
        _of_thread.searcher = Searcher()
    searcher: Searcher = _of_thread.searcher
    return searcher
