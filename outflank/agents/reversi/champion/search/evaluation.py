"""The static evaluation: the expected final margin, without a search."""

from numba import boolean, int64, uint64

from outflank.agents.reversi.board import count, final_margin, first, flips, legal_moves, play, without_first
from outflank.agents.reversi.champion.evaluation import DISC, INFINITY, WIPE_OUT
from outflank.agents.reversi.champion.evaluation.linear import linear_score
from outflank.agents.reversi.champion.evaluation.network import network_score
from outflank.agents.reversi.champion.search import probcut
from outflank.agents.reversi.champion.search.state import SEARCH, Search
from outflank.agents.reversi.champion.search.table import key_of
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import load, load_short, store

probe_depth = helper(probcut.probe_depth)
FEW_DISCS = 8
"""A side with more discs than this is hardly ever in danger."""
_FEW_DISCS_LEFT = 2
SCORE_CACHE_WORDS = 2**15
"""A word has the upper bits of a position's key, and its score in the bits that gave the word's index."""


@helper
def margins(search: Search, empties: int, depth: int, confidence: int) -> tuple[int, int]:
    """By how much the static evaluation, and the probe, must clear a bound to stand for the deep search."""
    at = 2 * (64 * empties + depth)
    static, probe = load_short(search.deviations, at), load_short(search.deviations, at + 1)
    return static * confidence >> 4, probe * confidence >> 4


@helper
def _in_one_move(mine: int, theirs: int) -> bool:
    moves = legal_moves(mine, theirs)
    while moves and flips(mine, theirs, first(moves)) != theirs:
        moves = without_first(moves)
    return bool(moves)


@helper
def _has_no_escape(mine: int, theirs: int) -> bool:
    moves = legal_moves(mine, theirs)
    if not moves:
        return _in_one_move(theirs, mine)
    while moves:
        next_mine, next_theirs = play(mine, theirs, first(moves))
        if not _in_one_move(next_mine, next_theirs):
            return False
        moves = without_first(moves)
    return True


@kernel(boolean(uint64, uint64, uint64))
def can_force_wipe_out(mine: int, theirs: int, moves: int) -> bool:
    while moves:
        next_mine, next_theirs = play(mine, theirs, first(moves))
        if not next_mine or (count(next_mine) <= _FEW_DISCS_LEFT and _has_no_escape(next_mine, next_theirs)):
            return True
        moves = without_first(moves)
    return False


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
