"""Endings of a dozen empty squares, with a table of the thread's own that stays in its cache."""

from numba import int64, uint64

from outflank.agents.reversi.board import bit, final_margin, first, flips, legal_moves, without_first
from outflank.agents.reversi.champion.search.last_empties import BELOW_ALL, LAST_EMPTIES, solve_last_five
from outflank.agents.reversi.champion.search.move_order import move_rank
from outflank.agents.reversi.champion.search.ordering import highest_ranked, odd_quadrants
from outflank.agents.reversi.champion.search.stability import highest_possible
from outflank.agents.reversi.champion.search.state import SEARCH, Search, empties_of
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import bitboard_for_each_square, load, number_for_each_square, store

SHALLOW_EMPTIES = 11
_FEWEST_EMPTIES_STORED = 7
_INDEX_BITS = 13
SMALL_TABLE_WORDS = 4 << _INDEX_BITS
"""An entry is the two bitboards, a lower bound and an upper bound."""

_MIXERS = uint64(0x9E3779B97F4A7C15), uint64(0xD6E8FEB86659FD93)
_TO_INDEX = uint64(64 - _INDEX_BITS)


@helper
def _entry_for(search: Search, mine: int, theirs: int) -> int:
    address: int = search.small_table + 32 * int64((mine * _MIXERS[0] + theirs * _MIXERS[1]) >> _TO_INDEX)
    return address


@helper
def _holds(entry: int, mine: int, theirs: int) -> bool:
    """Whether the entry is this position's. One test covers both bitboards."""
    return not (load(entry, 0) ^ int64(mine)) | (load(entry, 1) ^ int64(theirs))


@helper
def _remember(entry: int, mine: int, theirs: int, threshold: int, score: int) -> None:
    store(entry, 0, int64(mine))
    store(entry, 1, int64(theirs))
    store(entry, 2, score if score > threshold else -64)
    store(entry, 3, 64 if score > threshold else score)


@kernel(int64(SEARCH, uint64, uint64, int64))
def solve_shallow(search: Search, mine: int, theirs: int, threshold: int) -> int:
    """It takes any number of empty squares up to SHALLOW_EMPTIES."""
    empties = empties_of(mine, theirs)
    if empties == LAST_EMPTIES:
        return solve_last_five(search, mine, theirs, threshold)
    search.nodes += 1
    moves = legal_moves(mine, theirs)
    if not moves:
        if not legal_moves(theirs, mine):
            return final_margin(mine, theirs)
        return -solve_shallow(search, theirs, mine, -threshold)
    entry = _entry_for(search, mine, theirs)
    if empties >= _FEWEST_EMPTIES_STORED and _holds(entry, mine, theirs):
        if load(entry, 2) > threshold:
            return load(entry, 2)
        if load(entry, 3) < threshold:
            return load(entry, 3)
    cap = highest_possible(mine, theirs, empties, threshold)
    if cap < threshold:
        return cap

    ranks, flipped = number_for_each_square(), bitboard_for_each_square()
    odd, unranked = odd_quadrants(~(mine | theirs)), moves
    while unranked:
        square, unranked = first(unranked), without_first(unranked)
        flipped[square] = discs = flips(mine, theirs, square)
        next_mine, next_theirs = theirs ^ discs, mine | discs | bit(square)
        replies, is_odd = legal_moves(next_mine, next_theirs), odd & bit(square) != 0
        ranks[square] = move_rank(search.move_order, empties, next_mine, next_theirs, replies, square, is_odd)

    best = BELOW_ALL
    while moves and best < threshold:
        square = highest_ranked(moves, ranks)
        moves ^= bit(square)
        next_mine, next_theirs = theirs ^ flipped[square], mine | flipped[square] | bit(square)
        if empties == LAST_EMPTIES + 1:
            best = max(best, -solve_last_five(search, next_mine, next_theirs, -threshold))
        else:
            best = max(best, -solve_shallow(search, next_mine, next_theirs, -threshold))
    if empties >= _FEWEST_EMPTIES_STORED:
        _remember(entry, mine, theirs, threshold, best)
    return best
