"""MinMax: Max takes the highest value among its moves, and Min the lowest. A pass costs no depth."""

from numba import boolean, int64, uint64

from outflank.agents.reversi.board import first, play, without_first
from outflank.agents.reversi.classic.evaluation import INFINITY, evaluate, final_value
from outflank.agents.reversi.classic.search import SEARCH, Search, SearchAgent, note_best
from outflank.agents.reversi.variants import discs_of, moves_in
from outflank.games.reversi import Position
from outflank.kernels.jit import kernel


# The Max and Min steps share a function, because Numba cannot cache two that call each other.
@kernel(int64(SEARCH, uint64, uint64, int64, boolean))
def minmax(search: Search, mine: int, theirs: int, depth: int, max_to_move: bool) -> int:
    """The value for Max."""
    search.nodes += 1
    sign = 1 if max_to_move else -1
    if depth == 0 or search.stopped:
        return sign * evaluate(search.variant, mine, theirs)
    moves = moves_in(search.variant, mine, theirs)
    if not moves:
        if not moves_in(search.variant, theirs, mine):
            return sign * final_value(search.variant, mine, theirs)
        return minmax(search, theirs, mine, depth, not max_to_move)

    best = -INFINITY if max_to_move else INFINITY
    while moves:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        value = minmax(search, next_mine, next_theirs, depth - 1, not max_to_move)
        if max_to_move and value > best:
            best = value
            note_best(search, depth, square)
        elif not max_to_move and value < best:
            best = value
    return best


class MinMax(SearchAgent):
    """The agent that searches with `minmax`, and so visits every node to its depth."""

    default_depth = 4

    def value(self, search: Search, position: Position, depth: int) -> int:
        return minmax(search, *discs_of(position), depth, True)
