"""NegaMax: MinMax in one step. What is good for one side is bad for the other, so both take the highest."""

from numba import int64, uint64

from outflank.agents.reversi.board import first, play, without_first
from outflank.agents.reversi.classic.evaluation import INFINITY, evaluate, final_value
from outflank.agents.reversi.classic.search import SEARCH, Search, SearchAgent, note_best
from outflank.agents.reversi.variants import discs_of, moves_in
from outflank.games.reversi import Position
from outflank.kernels.jit import kernel


@kernel(int64(SEARCH, uint64, uint64, int64))
def negamax(search: Search, mine: int, theirs: int, depth: int) -> int:
    """The value for the side to move."""
    search.nodes += 1
    if depth == 0 or search.stopped:
        return evaluate(search.variant, mine, theirs)
    moves = moves_in(search.variant, mine, theirs)
    if not moves:
        if moves_in(search.variant, theirs, mine):
            return -negamax(search, theirs, mine, depth)
        return final_value(search.variant, mine, theirs)

    best = -INFINITY
    while moves:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        value = -negamax(search, next_mine, next_theirs, depth - 1)
        if value > best:
            best = value
            note_best(search, depth, square)
    return best


class NegaMax(SearchAgent):
    """The agent that searches with `negamax`. It visits the same nodes as MinMax."""

    default_depth = 4

    def value(self, search: Search, position: Position, depth: int) -> int:
        return negamax(search, *discs_of(position), depth)
