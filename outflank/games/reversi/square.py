"""The 64 squares: 0 is a1 (top left), 7 is h1 and 63 is h8."""

from collections.abc import Sequence
from operator import index
from typing import Any, Self, SupportsIndex, TypeAlias

NAMES = tuple(column + row for row in "12345678" for column in "abcdefgh")
NUMBERS = {name: number for number, name in enumerate(NAMES)}

AnySquare: TypeAlias = SupportsIndex | str | Sequence[int]
"""A number, a name, or a row and a column."""


class Square(int):
    """An int that prints as its name. `Square(37)`, `Square("f5")` and `Square((4, 5))` are the same."""

    __slots__ = ()

    def __new__(cls, square: AnySquare) -> Self:
        if isinstance(square, str):
            number = NUMBERS.get(square.lower(), -1)
        elif isinstance(square, bool):
            number = -1
        else:
            number = _number_of(square)
        if not 0 <= number < 64:
            raise ValueError(f"{square!r} is not a square: use a1 to h8, or 0 to 63, or (row, column) from 0")
        return super().__new__(cls, number)

    @property
    def row(self) -> int:
        """0 at the top, 7 at the bottom."""
        return self >> 3

    @property
    def column(self) -> int:
        """0 for a, 7 for h."""
        return self & 7

    def __repr__(self) -> str:
        return NAMES[self]


def _number_of(square: Any) -> int:
    """-1 for a row or a column that is off the board."""
    try:
        return index(square)
    except TypeError:
        # A set has no order, and two bytes are more likely a name.
        if isinstance(square, bytes | dict) or not hasattr(square, "__getitem__") or len(square) != 2:
            raise
    row, column = map(index, square)
    return 8 * row + column if 0 <= row < 8 and 0 <= column < 8 else -1


SQUARES = tuple(Square(number) for number in range(64))

# For each row, the squares that each value of its byte stands for.
_ROW_1, _ROW_2, _ROW_3, _ROW_4, _ROW_5, _ROW_6, _ROW_7, _ROW_8 = (
    [[SQUARES[8 * row + column] for column in range(8) if byte >> column & 1] for byte in range(256)]
    for row in range(8)
)


def squares_in(bits: int) -> list[Square]:
    """The squares of a bitboard, from a1 to h8. It is written out, since a loop is slower."""
    b1, b2, b3, b4, b5, b6, b7, b8 = bits.to_bytes(8, "little")
    return [
        *_ROW_1[b1],
        *_ROW_2[b2],
        *_ROW_3[b3],
        *_ROW_4[b4],
        *_ROW_5[b5],
        *_ROW_6[b6],
        *_ROW_7[b7],
        *_ROW_8[b8],
    ]
