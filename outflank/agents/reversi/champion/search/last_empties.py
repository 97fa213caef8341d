"""The last five empty squares, as straight code without calls.

Every endgame search is a null-window test of whether the final margin is above `threshold`. Margins are even and
the threshold is odd, so the opponent's is just `-threshold`. The answer is a bound on the same side of the
threshold as the true margin.
"""

from collections.abc import Callable
from typing import TypeAlias

from numba import int64, uint64

from outflank.agents.reversi.board import (
    bit,
    count,
    final_margin,
    first,
    flips,
    legal_moves,
    play,
    without_first,
)
from outflank.agents.reversi.champion.search.ordering import odd_quadrants, preferring, quadrant_of
from outflank.agents.reversi.champion.search.stability import highest_possible
from outflank.agents.reversi.champion.search.state import SEARCH, Search
from outflank.kernels.jit import helper, kernel

Solver: TypeAlias = Callable[[Search, int, int, int, int], int]

LAST_EMPTIES = 5
BELOW_ALL = -66


@helper
def _last_one(mine: int, theirs: int, square: int) -> int:
    """My final margin. If neither side can take the last square, it goes to the winner."""
    lead = 2 * count(mine) - 63
    flipped = count(flips(mine, theirs, square))
    if flipped:
        return lead + 2 * flipped + 1
    flipped = count(flips(theirs, mine, square))
    return lead - 2 * flipped + (1 if lead > 0 and not flipped else -1)


@helper
def _better_of_two(search: Search, mine: int, theirs: int, threshold: int, one: int, other: int) -> int:
    best = BELOW_ALL
    flipped = flips(mine, theirs, one)
    if flipped:
        search.nodes += 1
        best = -_last_one(theirs ^ flipped, mine | flipped | bit(one), other)
        if best > threshold:
            return best
    flipped = flips(mine, theirs, other)
    if flipped:
        search.nodes += 1
        best = max(best, -_last_one(theirs ^ flipped, mine | flipped | bit(other), one))
    return best


@helper
def _last_two(search: Search, mine: int, theirs: int, threshold: int, odd: int) -> int:
    search.nodes += 1
    empty = ~(mine | theirs)
    one, other = first(empty), first(without_first(empty))
    best = _better_of_two(search, mine, theirs, threshold, one, other)
    if best != BELOW_ALL:
        return best
    best = _better_of_two(search, theirs, mine, -threshold, one, other)
    if best != BELOW_ALL:
        return -best
    return final_margin(mine, theirs)


def _with_one_more_empty(solve_rest: Solver) -> Solver:
    @helper
    def solve(search: Search, mine: int, theirs: int, threshold: int, odd: int) -> int:
        search.nodes += 1
        moves, sign = legal_moves(mine, theirs), 1
        if not moves:
            moves = legal_moves(theirs, mine)
            if not moves:
                return final_margin(mine, theirs)
            mine, theirs, threshold, sign = theirs, mine, -threshold, -1
        best = BELOW_ALL
        while True:
            square = first(preferring(moves, odd))
            moves ^= bit(square)
            next_mine, next_theirs = play(mine, theirs, square)
            best = max(
                best, -solve_rest(search, next_mine, next_theirs, -threshold, odd ^ quadrant_of(square))
            )
            if best > threshold or not moves:
                return sign * best

    return solve


_last_five = _with_one_more_empty(_with_one_more_empty(_with_one_more_empty(_last_two)))


@kernel(int64(SEARCH, uint64, uint64, int64))
def solve_last_five(search: Search, mine: int, theirs: int, threshold: int) -> int:
    cap = highest_possible(mine, theirs, LAST_EMPTIES, threshold)
    if cap < threshold:
        search.nodes += 1
        return cap
    return _last_five(search, mine, theirs, threshold, odd_quadrants(~(mine | theirs)))
