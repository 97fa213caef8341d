"""Endings of a dozen empty squares, with a table of the thread's own that stays in its cache."""

from numba import boolean, int64, uint64

from outflank.agents.reversi.board import (
    after_flips,
    bit,
    count,
    final_margin,
    first,
    flips,
    legal_moves,
    without_first,
)
from outflank.agents.reversi.champion.search.last_empties import BELOW_ALL, LAST_EMPTIES, solve_last_five
from outflank.agents.reversi.champion.search.move_order import before_move, move_rank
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


@helper
def _prepare_moves(
    search: Search,
    mine: int,
    theirs: int,
    moves: int,
    expects_to_fail: bool,
    flipped: list[int],
    replies: list[int],
    ranks: list[int],
) -> None:
    """Fills the three lists. The flips have a loop of their own, so that the processor works on several at once."""
    left = moves
    while left:
        square, left = first(left), without_first(left)
        flipped[square] = flips(mine, theirs, square)
    odd, left = odd_quadrants(~(mine | theirs)), moves
    # If every move fails, all are searched, so a rough order will do.
    if (not without_first(moves)) | expects_to_fail:
        while left:
            square, left = first(left), without_first(left)
            next_mine, next_theirs = after_flips(mine, theirs, square, flipped[square])
            replies[square] = legal_moves(next_mine, next_theirs)
            ranks[square] = (odd & bit(square) != 0) - count(replies[square])
        return
    memory, empties = search.move_order, empties_of(mine, theirs)
    before = before_move(memory, mine | theirs)
    while left:
        square, left = first(left), without_first(left)
        next_mine, next_theirs = after_flips(mine, theirs, square, flipped[square])
        replies[square] = theirs_to = legal_moves(next_mine, next_theirs)
        ranks[square] = move_rank(memory, before, empties, next_mine, next_theirs, theirs_to, square, odd)


@kernel(int64(SEARCH, uint64, uint64, int64, uint64, boolean))
def _solve(search: Search, mine: int, theirs: int, threshold: int, moves: int, expects_to_fail: bool) -> int:
    empties = empties_of(mine, theirs)
    search.nodes += 1
    if not moves:
        moves = legal_moves(theirs, mine)
        if not moves:
            return final_margin(mine, theirs)
        return -_solve(search, theirs, mine, -threshold, moves, not expects_to_fail)
    entry = _entry_for(search, mine, theirs)
    if empties >= _FEWEST_EMPTIES_STORED and _holds(entry, mine, theirs):
        if load(entry, 2) > threshold:
            return load(entry, 2)
        if load(entry, 3) < threshold:
            return load(entry, 3)
    cap = highest_possible(mine, theirs, empties, threshold)
    if cap < threshold:
        return cap

    flipped, replies, ranks = bitboard_for_each_square(), bitboard_for_each_square(), number_for_each_square()
    _prepare_moves(search, mine, theirs, moves, expects_to_fail, flipped, replies, ranks)
    best = BELOW_ALL
    while moves and best < threshold:
        square = highest_ranked(moves, ranks)
        moves ^= bit(square)
        next_mine, next_theirs = after_flips(mine, theirs, square, flipped[square])
        if empties == LAST_EMPTIES + 1:
            score = -solve_last_five(search, next_mine, next_theirs, -threshold)
        else:
            score = -_solve(search, next_mine, next_theirs, -threshold, replies[square], not expects_to_fail)
        best, expects_to_fail = max(best, score), True  # once the first move fails, the rest mostly do
    if empties >= _FEWEST_EMPTIES_STORED:
        _remember(entry, mine, theirs, threshold, best)
    return best


@helper
def solve_shallow(search: Search, mine: int, theirs: int, threshold: int, expects_to_fail: bool) -> int:
    """It takes from LAST_EMPTIES to SHALLOW_EMPTIES empty squares. The expectation affects only its speed."""
    if empties_of(mine, theirs) == LAST_EMPTIES:
        return solve_last_five(search, mine, theirs, threshold)
    return _solve(search, mine, theirs, threshold, legal_moves(mine, theirs), expects_to_fail)
