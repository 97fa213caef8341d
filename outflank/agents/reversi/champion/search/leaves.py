"""The last two plies of a midgame search, where a table or a sort would cost more than it saves."""

from numba import int64, uint64

from outflank.agents.reversi.board import bit, final_margin, legal_moves, play
from outflank.agents.reversi.champion.evaluation import DISC, INFINITY
from outflank.agents.reversi.champion.search.evaluation import evaluate
from outflank.agents.reversi.champion.search.margins import margins
from outflank.agents.reversi.champion.search.ordering import likeliest
from outflank.agents.reversi.champion.search.state import SEARCH, Search, empties_of
from outflank.kernels.jit import kernel

LEAF_DEPTH = 2


@kernel(int64(SEARCH, uint64, uint64, int64, int64, int64))
def search_leaves(search: Search, mine: int, theirs: int, depth: int, alpha: int, beta: int) -> int:
    if depth == 0:
        return evaluate(search, mine, theirs)
    search.nodes += 1
    moves = legal_moves(mine, theirs)
    if not moves:
        if not legal_moves(theirs, mine):
            return DISC * final_margin(mine, theirs)
        return -search_leaves(search, theirs, mine, depth, -beta, -alpha)

    empties = empties_of(mine, theirs)
    if depth == LEAF_DEPTH and search.midgame_confidence and beta == alpha + 1 and empties > depth:
        margin, _ = margins(search, empties, depth, search.midgame_confidence)
        static = evaluate(search, mine, theirs)
        if static - margin >= beta or static + margin <= alpha:
            return beta if static >= beta else alpha

    best = -INFINITY
    while moves:
        square = likeliest(moves, search.killers[uint64(empties)])
        moves ^= bit(square)
        next_mine, next_theirs = play(mine, theirs, square)
        if depth == 1:
            score = -evaluate(search, next_mine, next_theirs)
        else:
            score = -search_leaves(search, next_mine, next_theirs, depth - 1, -beta, -max(alpha, best))
        best = max(best, score)
        if best >= beta:
            search.killers[uint64(empties)] = square
            break
    return best
