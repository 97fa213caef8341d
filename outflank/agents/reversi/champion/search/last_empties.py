"""The last five empty squares, as straight code without calls.

Every endgame search is a null-window test of whether the final margin is above `threshold`. Margins are even and
the threshold is odd, so the opponent's is just `-threshold`. The answer is a bound on the same side of the
threshold as the true margin.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numba import int64, uint64

from outflank.agents.reversi.board import after_flips, bit, count, final_margin, first, flips, without_first
from outflank.agents.reversi.champion.search.ordering import (
    NO_SQUARES,
    odd_quadrants,
    preferring,
    quadrant_of,
)
from outflank.agents.reversi.champion.search.stability import highest_possible
from outflank.agents.reversi.champion.search.state import SEARCH, Search
from outflank.games.reversi.bitboard import ray
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import bitboard_for_each_square
from outflank.kernels.vector import either

Solver: TypeAlias = Callable[[Search, int, int, int, int], int]

LAST_EMPTIES = 5
BELOW_ALL = -66


# The final margin when one square is empty, read from a table of lines. Every other square is taken, so the mover's
# discs on a line are enough to say what a move there flips.


def _flipped_in_line(column: int, own: int) -> int:
    """The squares between the move and the mover's nearest disc on each side. `own` has a bit for each column."""
    total = 0
    for line in (range(column + 1, 8), range(column - 1, -1, -1)):
        total += next((passed for passed, at in enumerate(line) if own >> at & 1), 0)
    return total


_FLIPPED = np.array([[_flipped_in_line(column, own) for own in range(256)] for column in range(8)], np.uint8)
_DIAGONALS = np.array(
    [[sum(ray(at, 1, right)) + sum(ray(at, -1, -right)) for right in (1, -1)] for at in range(64)], np.uint64
)
_COLUMN_A, _COLUMN_TO_TOP_ROW = uint64(0x0101010101010101), uint64(0x0102040810204080)
_TOP_ROW, _BYTE, _SEVEN, _THREE = uint64(56), uint64(255), uint64(7), uint64(3)


@helper
def _flip_count(own: int, square: int) -> int:
    """Each product gathers a line's squares in the top byte."""
    at = uint64(square)
    row, column = at >> _THREE, at & _SEVEN
    flipped: int = int64(
        _FLIPPED[column, own >> (at & _TOP_ROW) & _BYTE]
        + _FLIPPED[row, (own >> column & _COLUMN_A) * _COLUMN_TO_TOP_ROW >> _TOP_ROW]
        + _FLIPPED[column, (own & _DIAGONALS[at, 0]) * _COLUMN_A >> _TOP_ROW]
        + _FLIPPED[column, (own & _DIAGONALS[at, 1]) * _COLUMN_A >> _TOP_ROW]
    )
    return flipped


@helper
def last_margin(mine: int, theirs: int, square: int) -> int:
    """If neither side can take the square, it goes to the winner."""
    lead, won = 2 * count(mine) - 63, _flip_count(mine, square)
    if won:
        return lead + 2 * won + 1
    lost = _flip_count(theirs, square)
    return lead - 2 * lost + (1 if lead > 0 and not lost else -1)


@helper
def _better_of_two(search: Search, mine: int, theirs: int, threshold: int, one: int, other: int) -> int:
    by_one, by_other = flips(mine, theirs, one), flips(mine, theirs, other)
    search.nodes += by_one != 0
    next_mine, next_theirs = after_flips(mine, theirs, one, by_one)
    best = either(by_one != 0, -last_margin(next_mine, next_theirs, other), BELOW_ALL)
    if (by_other != 0) & (best < threshold):
        search.nodes += 1
        next_mine, next_theirs = after_flips(mine, theirs, other, by_other)
        best = max(best, -last_margin(next_mine, next_theirs, one))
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


@helper
def _moves_with_flips(mine: int, theirs: int, empties: int, flipped: list[int]) -> int:
    """With so few empty squares, trying them all at once is quicker than finding the legal ones first."""
    empty, moves = ~(mine | theirs), NO_SQUARES
    for _ in range(empties):
        square, empty = first(empty), without_first(empty)
        flipped[square] = discs = flips(mine, theirs, square)
        moves |= uint64(discs != 0) << uint64(square)
    return moves


def _solver_for(empties: int, solve_rest: Solver) -> Solver:
    @helper
    def solve(search: Search, mine: int, theirs: int, threshold: int, odd: int) -> int:
        search.nodes += 1
        flipped = bitboard_for_each_square()
        moves, sign = _moves_with_flips(mine, theirs, empties, flipped), 1
        if not moves:
            moves = _moves_with_flips(theirs, mine, empties, flipped)
            if not moves:
                return final_margin(mine, theirs)
            mine, theirs, threshold, sign = theirs, mine, -threshold, -1
        best = BELOW_ALL
        while True:
            square = first(preferring(moves, odd))
            moves ^= bit(square)
            next_mine, next_theirs = after_flips(mine, theirs, square, flipped[square])
            best = max(
                best, -solve_rest(search, next_mine, next_theirs, -threshold, odd ^ quadrant_of(square))
            )
            if best > threshold or not moves:
                return sign * best

    return solve


_last_five = _solver_for(5, _solver_for(4, _solver_for(3, _last_two)))


@kernel(int64(SEARCH, uint64, uint64, int64))
def solve_last_five(search: Search, mine: int, theirs: int, threshold: int) -> int:
    cap = highest_possible(mine, theirs, LAST_EMPTIES, threshold)
    if cap < threshold:
        search.nodes += 1
        return cap
    return _last_five(search, mine, theirs, threshold, odd_quadrants(~(mine | theirs)))
