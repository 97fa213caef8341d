"""AlphaBeta: fail-soft NegaMax that skips the moves which cannot change the result."""

from numba import int64, uint64

from outflank.agents.reversi.board import first, play, without_first
from outflank.agents.reversi.classic.evaluation import INFINITY, evaluate, final_value
from outflank.agents.reversi.classic.search import SEARCH, Search, SearchAgent, note_best
from outflank.agents.reversi.variants import discs_of, moves_in
from outflank.games.reversi import Position
from outflank.kernels.jit import kernel


@kernel(int64(SEARCH, uint64, uint64, int64, int64, int64))
def alphabeta(search: Search, mine: int, theirs: int, depth: int, alpha: int, beta: int) -> int:
    """The mover's value if it lies between alpha and beta, and otherwise a bound on it."""
    search.nodes += 1
    if depth == 0 or search.stopped:
        return evaluate(search.variant, mine, theirs)
    moves = moves_in(search.variant, mine, theirs)
    if not moves:
        if not moves_in(search.variant, theirs, mine):
            return final_value(search.variant, mine, theirs)
        return -alphabeta(search, theirs, mine, depth, -beta, -alpha)

    best = -INFINITY
    while moves and best < beta:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        value = -alphabeta(search, next_mine, next_theirs, depth - 1, -beta, -max(alpha, best))
        if value > best:
            best = value
            note_best(search, depth, square)
    return best


class AlphaBeta(SearchAgent):
    """The agent that searches with `alphabeta`. It tries moves in the order of their squares."""

    default_depth = 6

    def value(self, search: Search, position: Position, depth: int) -> int:
        return alphabeta(search, *discs_of(position), depth, -INFINITY, INFINITY)
