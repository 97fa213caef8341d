"""The static evaluation: the expected final margin, without a search."""

from numba import int64, uint64

from outflank.agents.reversi.board import count, final_margin, legal_moves
from outflank.agents.reversi.champion.evaluation import DISC, INFINITY, WIPE_OUT
from outflank.agents.reversi.champion.evaluation.linear import linear_score
from outflank.agents.reversi.champion.evaluation.network import network_score
from outflank.agents.reversi.champion.search.state import SEARCH, Search
from outflank.agents.reversi.champion.search.table import key_of
from outflank.agents.reversi.champion.search.wipe_outs import FEW_DISCS, can_force_wipe_out
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import load, store

SCORE_CACHE_WORDS = 2**15
"""A word has the upper bits of a position's key, and its score in the bits that gave the word's index."""


@helper
def _score(search: Search, mine: int, theirs: int) -> int:
    my_moves, their_moves = legal_moves(mine, theirs), legal_moves(theirs, mine)
    if not my_moves | their_moves:
        return DISC * final_margin(mine, theirs)
    if not search.has_network:
        score = linear_score(search.weights, mine, theirs, my_moves, their_moves)
    elif count(theirs) <= FEW_DISCS and can_force_wipe_out(mine, theirs, my_moves):
        return WIPE_OUT
    else:
        score = network_score(search.weights, mine, theirs, my_moves, their_moves)
    return min(max(score, DISC - WIPE_OUT), WIPE_OUT - DISC)


@kernel(int64(SEARCH, uint64, uint64))
def evaluate(search: Search, mine: int, theirs: int) -> int:
    """Exact when the game is over or a wipe-out is found. An estimate never claims a wipe-out."""
    search.nodes += 1
    key = key_of(mine, theirs)
    index = key & (SCORE_CACHE_WORDS - 1)
    cached = load(search.score_cache, index) ^ (key - index)
    if not 0 < cached < SCORE_CACHE_WORDS:
        cached = _score(search, mine, theirs) + INFINITY
        store(search.score_cache, index, key - index + cached)
    return cached - INFINITY
