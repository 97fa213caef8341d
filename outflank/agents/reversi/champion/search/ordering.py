"""Cheap guesses at which move is best."""

from numba import uint64

from outflank.agents.reversi.board import CORNERS, ONE, bit, count, first, without_first
from outflank.agents.reversi.champion.search.state import NO_MOVE
from outflank.kernels.jit import helper
from outflank.kernels.vector import either

_NOT_BESIDE_CORNERS: int = uint64(~0x42C300000000C342 & (2**64 - 1))
_NOT_A, _NOT_H = uint64(0xFEFEFEFEFEFEFEFE), uint64(0x7F7F7F7F7F7F7F7F)
_ROW = uint64(8)
_QUADRANT = uint64(0x0F0F0F0F)
NO_SQUARES: int = uint64(0)

DEFERRED = 1 << 30
"""Taken from the rank of a move that should come last."""


@helper
def preferring(moves: int, liked: int) -> int:
    return either(moves & liked != 0, moves & liked, moves)


@helper
def as_bit(move: int) -> int:
    return NO_SQUARES if move == NO_MOVE else bit(move)


@helper
def likeliest(moves: int, killer: int) -> int:
    """The move that last refuted a sibling, or else the one on the best kind of square."""
    return first(preferring(preferring(preferring(moves, bit(killer)), CORNERS), _NOT_BESIDE_CORNERS))


@helper
def highest_ranked(moves: int, ranks: list[int]) -> int:
    best = -(1 << 62)
    while moves:
        square, moves = first(moves), without_first(moves)
        # With the square in the low six bits, one `max` finds it without a branch.
        best = max(best, ranks[square] << 6 | square)
    return best & 63


@helper
def weighted_mobility(moves: int) -> int:
    """Mobility, with corners counted twice."""
    return count(moves) + count(moves & CORNERS)


@helper
def frontier(discs: int, empty: int) -> int:
    """How many empty squares touch the discs: the other side's potential mobility."""
    row = discs | (discs << ONE & _NOT_A) | (discs >> ONE & _NOT_H)
    return count((row | row << _ROW | row >> _ROW) & empty)


@helper
def quadrant_of(square: int) -> int:
    quadrant: int = _QUADRANT << uint64(square & 36)  # 32 for the lower half, plus 4 for the right half
    return quadrant


@helper
def odd_quadrants(empty: int) -> int:
    """Whoever moves first in a region with an odd number of empty squares tends to move last there too."""
    odd = NO_SQUARES
    for square in (0, 4, 32, 36):
        odd |= either(count(empty & quadrant_of(square)) & 1 == 1, quadrant_of(square), NO_SQUARES)
    return odd
