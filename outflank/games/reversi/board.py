"""The boards that Reversi is played on: each even size, with the most or the fewest discs winning."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from outflank.games.reversi import bitboard
from outflank.games.reversi.square import SIZES, AnySquare, Square, squares_in, squares_of_size

# The weighted piece counter (WPC) of the Othello learning literature, times 100, by the distances from two edges.
_CORNER_WEIGHTS = ((100, -25, 10, 5), (-25, -25, 1, 1), (10, 1, 5, 2), (5, 1, 2, 1))
MOBILITY = 10
"""What one more legal move is worth, on that scale."""
_NAME = re.compile(r"[a-z]\d+")


class Board:
    """Holds one board's squares, and the functions for its bitboards, in which bit n stands for square n.

    Get one from `board_of`. The usual size has quicker functions of its own.
    """

    def __init__(self, size: int, is_reversed: bool) -> None:
        self.size, self.is_reversed, self.area = size, is_reversed, size * size
        self.full = (1 << self.area) - 1
        self.squares = squares_of_size(size)
        self.square_type = type(self.squares[0])
        self.names = tuple(map(str, self.squares))
        self.numbers = {name: number for number, name in enumerate(self.names)}
        middle = (size // 2 - 1) * (size + 1)
        self.first_discs = (2 << middle | 1 << middle + size, 1 << middle | 2 << middle + size)
        """Black's and White's."""
        self._inner_columns = sum(1 << square for square in self.squares if 0 < square.column < size - 1)
        is_usual = size == 8
        self.legal_moves: Callable[[int, int], int] = bitboard.legal_moves if is_usual else self._legal_moves
        self.flips: Callable[[int, int, int], int] = bitboard.flips if is_usual else bitboard.flips_for(size)
        self.squares_in: Callable[[int], list[Square]] = squares_in if is_usual else self._squares_in
        self.weights = [self._weight_of(square) for square in self.squares]
        """What a disc on each square is worth to its owner."""
        self.squares_by_weight = {
            weight: sum(1 << square for square in self.squares if self.weights[square] == weight)
            for weight in sorted(set(self.weights))
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return board_of, (self.size, self.is_reversed)

    @property
    def options(self) -> tuple[tuple[str, str], ...]:
        """As `--rules` takes them, without those that have their usual values."""
        is_reversed = (("reversed", "true"),) if self.is_reversed else ()
        return is_reversed + ((("size", str(self.size)),) if self.size != 8 else ())

    def _weight_of(self, square: Square) -> int:
        """In the reversed game every disc is a burden, and most of all one that cannot be flipped."""
        down, right = (min(at, self.size - 1 - at, 3) for at in (square.row, square.column))
        weight = _CORNER_WEIGHTS[down][right]
        return -weight - 5 if self.is_reversed else weight

    def _legal_moves(self, mine: int, theirs: int) -> int:
        size, inner, beyond = self.size, theirs & self._inner_columns, 0
        for step, flippable in ((1, inner), (size - 1, inner), (size, theirs), (size + 1, inner)):
            ahead, behind = mine << step & flippable, mine >> step & flippable
            while ahead or behind:
                ahead, behind = ahead << step, behind >> step
                beyond |= ahead | behind
                ahead, behind = ahead & flippable, behind & flippable
        return beyond & (self.full ^ mine ^ theirs)

    def _squares_in(self, bits: int) -> list[Square]:
        found = []
        while bits:
            found.append(self.squares[(bits & -bits).bit_length() - 1])
            bits &= bits - 1
        return found

    def square(self, square: AnySquare) -> Square:
        """Raises `ValueError` or `TypeError` for what is no square of this board."""
        return square if type(square) is self.square_type else Square(square, self.size)

    def final_margin(self, mine: int, theirs: int) -> int:
        """My lead when the game is over. Empty squares go to the winner."""
        own, other = mine.bit_count(), theirs.bit_count()
        if own == other:
            return 0
        margin = self.area - 2 * other if own > other else 2 * own - self.area
        return -margin if self.is_reversed else margin

    def estimate(self, mine: int, theirs: int) -> int:
        """What a position is worth to me: weighted squares, plus how many more moves I have."""
        value = MOBILITY * (
            self.legal_moves(mine, theirs).bit_count() - self.legal_moves(theirs, mine).bit_count()
        )
        for weight, squares in self.squares_by_weight.items():
            value += weight * ((mine & squares).bit_count() - (theirs & squares).bit_count())
        return value

    def transcript(self, moves: Iterable[int]) -> str:
        """The moves run together, as in `f5d6c3`."""
        names = self.names
        return "".join([names[move] for move in moves])

    def moves_of(self, transcript: str) -> bytes:
        """The inverse of `transcript`, for text that is known to be one."""
        if self.size < 10:
            return bytes([self.numbers[transcript[at : at + 2]] for at in range(0, len(transcript), 2)])
        return bytes(map(self.numbers.__getitem__, _NAME.findall(transcript)))


def board_of(size: int = 8, is_reversed: bool = False) -> Board:
    """Raises `ValueError` for a size that there is not."""
    if size not in SIZES:
        raise ValueError(f"size must be an even number from {SIZES[0]} to {SIZES[-1]}, not {size}")
    return _board(int(size), bool(is_reversed))


_board = cache(Board)
USUAL = board_of()
