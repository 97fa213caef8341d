"""The static evaluation: the expected final margin, without a search."""

from numba import int64, uint64

from outflank.agents.reversi.board import count, final_margin, first, flips, legal_moves, without_first
from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.evaluation.linear import linear_score
from outflank.agents.reversi.champion.evaluation.network import network_score
from outflank.agents.reversi.champion.search.state import SEARCH, Search
from outflank.kernels.jit import helper, kernel

WIPE_OUT = 64 * DISC
INFINITY = WIPE_OUT + 2 * DISC
# One move can flip more discs than this, but they are hardly ever all that a side has.
_FEW_DISCS = 8


@helper
def _can_wipe_out(mine: int, theirs: int, moves: int) -> bool:
    while moves and flips(mine, theirs, first(moves)) != theirs:
        moves = without_first(moves)
    return bool(moves)


@kernel(int64(SEARCH, uint64, uint64))
def evaluate(search: Search, mine: int, theirs: int) -> int:
    """Exact when the game is over. An estimate never claims a wipe-out."""
    search.nodes += 1
    my_moves, their_moves = legal_moves(mine, theirs), legal_moves(theirs, mine)
    if not my_moves | their_moves:
        return DISC * final_margin(mine, theirs)
    if not search.has_network:
        score = linear_score(search.weights, mine, theirs, my_moves, their_moves)
    elif count(theirs) <= _FEW_DISCS and _can_wipe_out(mine, theirs, my_moves):
        return WIPE_OUT
    else:
        score = network_score(search.weights, mine, theirs, my_moves, their_moves)
    return min(max(score, DISC - WIPE_OUT), WIPE_OUT - DISC)
