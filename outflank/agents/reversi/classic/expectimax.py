"""Expectimax: the opponent is expected to move at random with probability `epsilon`, and otherwise to play well.

With 0 this is MinMax. An average needs every reply, so there are no cutoffs.
"""

from numba import boolean, float64, int64, uint64

from outflank.agents.reversi.board import (
    CORNERS,
    count,
    final_margin,
    first,
    legal_moves,
    play,
    without_first,
)
from outflank.agents.reversi.classic.evaluation import INFINITY, evaluate, final_value
from outflank.agents.reversi.classic.search import SEARCH, Search, SearchAgent, note_best
from outflank.games.reversi import Position
from outflank.kernels.jit import helper, kernel
from outflank.support.options import in_range

_OPEN_CORNER, _DISC = 60.0, 10.0


@helper
def _prospects(mine: int, theirs: int) -> float:
    """What random play brings past the horizon: it takes an open corner sooner or later, and wins back few discs."""
    corners = count(legal_moves(mine, theirs) & CORNERS) - count(legal_moves(theirs, mine) & CORNERS)
    return _OPEN_CORNER * corners + _DISC * (count(mine) - count(theirs)) * (count(mine | theirs) / 64) ** 2


@kernel(float64(SEARCH, uint64, uint64, int64, boolean, float64))
def expectimax(search: Search, mine: int, theirs: int, depth: int, is_agent: bool, epsilon: float) -> float:
    """The expected value for the side to move."""
    search.nodes += 1
    moves = legal_moves(mine, theirs)
    if not moves | legal_moves(theirs, mine):
        return _DISC * final_margin(mine, theirs) + (1 - epsilon) * final_value(search.variant, mine, theirs)
    if depth == 0 or search.stopped:
        return evaluate(search.variant, mine, theirs) + epsilon * _prospects(mine, theirs)
    if not moves:
        return -expectimax(search, theirs, mine, depth, not is_agent, epsilon)

    best, total, choices = -float(INFINITY), 0.0, count(moves)
    while moves:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        value = -expectimax(search, next_mine, next_theirs, depth - 1, not is_agent, epsilon)
        total += value
        if value > best:
            best = value
            note_best(search, depth, square)
    return best if is_agent else epsilon * total / choices + (1 - epsilon) * best


class Expectimax(SearchAgent):
    """The agent that searches with `expectimax`, for an opponent that errs with probability `epsilon`."""

    default_depth = 4

    def __init__(self, depth: int | None = None, time: float | None = None, epsilon: float = 0.2) -> None:
        super().__init__(depth, time)
        self.epsilon = in_range("epsilon", epsilon, 0, 1)

    def value(self, search: Search, position: Position, depth: int) -> float:
        return expectimax(search, position.mine, position.theirs, depth, True, self.epsilon)
