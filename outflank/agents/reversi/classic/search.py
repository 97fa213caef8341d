"""What the classic agents share: a search's counters, and deepening against the clock."""

import threading
import time as clock
from typing import Any, ClassVar, TypeAlias

import numba
import numpy as np

from outflank.agents.interface import Agent, Choice, Turn
from outflank.agents.reversi.variants import BOARDS, margin_in, square_of
from outflank.agents.timing import checked_time, fair_share, hard_limit
from outflank.games.reversi import Position
from outflank.games.terms import Color
from outflank.kernels.jit import helper
from outflank.support.options import in_range

# Kernels get this record by reference. Compiled code has no clock, so a timer thread sets `stopped`.
_FIELDS = ("variant", "root_depth", "best_move", "stopped", "nodes", "exact_hits", "partial_hits")
_SEARCH = np.dtype([(name, np.int64) for name in _FIELDS])
_RECORD = np.dtype((np.record, _SEARCH))
SEARCH = numba.from_dtype(_SEARCH)
Search: TypeAlias = Any

NO_MOVE = -1
BEYOND_OUTCOMES = 3.0


def new_search() -> Search:
    return np.zeros(1, _RECORD)[0]


def color_number(position: Position) -> int:
    """The side to move as kernels take it: 0 for Black, 1 for White."""
    return 0 if position.to_move is Color.BLACK else 1


@helper
def note_best(search: Search, depth: int, square: int) -> None:
    """Only the root has the full depth: it never passes, and every move costs one."""
    if depth == search.root_depth:
        search.best_move = square


@helper
def outcome(variant: int, mine: int, theirs: int) -> float:
    """A finished game for the learned agents, whose estimates lie between -1 and 1. A win outranks them all."""
    margin = margin_in(variant, mine, theirs)
    return float(np.sign(margin) + margin / 64)


class SearchAgent(Agent):
    """The base of the classic agents. A subclass gives `default_depth` and `value`.

    It searches to `depth`, or for `time` seconds, or by the game's clock, or else to the default depth.
    """

    default_depth: ClassVar[int]

    def __init__(self, depth: int | None = None, time: float | None = None) -> None:
        self.depth = in_range("depth", depth, 1, 60)
        self.time = checked_time(time)

    def value(self, search: Search, position: Position, depth: int) -> float:
        """Run the kernel. Its result means nothing once `search.stopped` is set."""
        raise NotImplementedError

    def choose(self, turn: Turn) -> Choice:
        seconds = self._seconds_for(turn)
        if seconds is None:
            return self.search_to(new_search(), turn.position, self.depth or self.default_depth)
        return self._deepen(turn.position, min(self.depth or 60, turn.position.empties), seconds)

    def search_to(self, search: Search, position: Position, depth: int) -> Choice:
        return self.search_once(search, position, depth)

    def search_once(self, search: Search, position: Position, depth: int) -> Choice:
        search.variant, search.root_depth = BOARDS.index(position.board), depth
        score = self.value(search, position, depth)
        return Choice(square_of(search.best_move, position.board), score, depth, int(search.nodes))

    def _seconds_for(self, turn: Turn) -> float | None:
        if self.depth is None and self.time is None:
            return fair_share(turn, moves_left=(turn.position.empties + 1) // 2)
        return min((limit for limit in (self.time, hard_limit(turn)) if limit is not None), default=None)

    def _deepen(self, position: Position, deepest: int, seconds: float) -> Choice:
        deadline = clock.perf_counter() + seconds
        search = new_search()
        best = self.search_once(search, position, 1)
        timer = threading.Timer(deadline - clock.perf_counter(), setattr, (search, "stopped", 1))
        timer.daemon = True
        timer.start()
        for depth in range(2, deepest + 1):
            deeper = self.search_once(search, position, depth)
            if search.stopped:
                break
            best = deeper
        timer.cancel()
        return Choice(best.move, best.score, best.depth, int(search.nodes))
