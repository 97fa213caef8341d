"""The rules for kernels. A position is two `uint64` bitboards, `mine` and `theirs`, seen from the mover.

Never mix a bitboard with a plain int: Numba would make the result signed, or a float.
"""

from numba import uint64

from outflank.agents.reversi.vector import flips, legal_moves
from outflank.kernels.jit import helper
from outflank.kernels.vector import count, first

__all__ = ["any_of", "bit", "count", "final_margin", "first", "flips", "legal_moves", "play", "without_first"]

ONE: int = uint64(1)
CORNERS: int = uint64(0x8100000000000081)


@helper
def bit(square: int) -> int:
    shift: int = uint64(square)
    return ONE << shift


@helper
def without_first(squares: int) -> int:
    return squares & (squares - ONE)


@helper
def any_of(squares: int, chance: float) -> int:
    """The square that a uniform number from 0 up to 1 picks."""
    for _ in range(int(chance * count(squares))):
        squares = without_first(squares)
    return first(squares)


@helper
def after_flips(mine: int, theirs: int, square: int, flipped: int) -> tuple[int, int]:
    """`play`, for a move whose flips are known."""
    return theirs ^ flipped, mine | flipped | bit(square)


@helper
def play(mine: int, theirs: int, square: int) -> tuple[int, int]:
    """The position after a legal move, seen from the next mover."""
    return after_flips(mine, theirs, square, flips(mine, theirs, square))


@helper
def final_margin(mine: int, theirs: int) -> int:
    """My lead in discs when the game is over. Empty squares go to the winner."""
    own, other = count(mine), count(theirs)
    if own == other:
        return 0
    return 64 - 2 * other if own > other else 2 * own - 64
