"""Squares, numbered by rows from the top left. On the usual board 0 is a1, 7 is h1 and 63 is h8."""

from collections.abc import Sequence
from functools import cache
from operator import index
from typing import Any, ClassVar, SupportsIndex, TypeAlias

SIZES = range(4, 17, 2)
COLUMNS = "abcdefghijklmnop"

AnySquare: TypeAlias = SupportsIndex | str | Sequence[int]
"""A number, a name, or a row and a column."""


@cache
def _numbers(size: int) -> dict[str, int]:
    return {f"{COLUMNS[number % size]}{number // size + 1}": number for number in range(size * size)}


NUMBERS = _numbers(8)
NAMES = tuple(NUMBERS)


class Square(int):
    """An int that prints as its name. `Square(37)`, `Square("f5")` and `Square((4, 5))` are the same.
    0 is a1, at the top left, and 63 is h8.

    On another board the numbers differ, so a square knows the `size` of its own.
    """

    __slots__ = ()
    size: ClassVar[int] = 8
    _names: ClassVar[tuple[str, ...]] = NAMES

    def __new__(cls, square: AnySquare, size: int = 8) -> "Square":
        if isinstance(square, str):
            number = _numbers(size).get(square.lower(), -1)
        elif isinstance(square, Square) and square.size != size:
            number = _number_of((square.row, square.column), size)
        else:
            number = -1 if isinstance(square, bool) else _number_of(square, size)
        if not 0 <= number < size * size:
            raise ValueError(
                f"{square!r} is not a square: use a1 to {COLUMNS[size - 1]}{size}, or 0 to {size * size - 1}, "
                "or (row, column) from 0"
            )
        return int.__new__(cls if size == 8 else _square_type(size), number)

    def __reduce__(self) -> tuple[Any, ...]:
        return Square, (int(self), self.size)

    @property
    def row(self) -> int:
        """0 at the top."""
        return self // self.size

    @property
    def column(self) -> int:
        """0 for a."""
        return self % self.size

    def __repr__(self) -> str:
        return self._names[self]


@cache
def _square_type(size: int) -> type[Square]:
    """An int has no room for an attribute, so each size has a subclass."""
    return type("Square", (Square,), {"__slots__": (), "size": size, "_names": tuple(_numbers(size))})


def _number_of(square: Any, size: int) -> int:
    """-1 for a row or a column that is off the board."""
    try:
        return index(square)
    except TypeError:
        # A set has no order, and two bytes are more likely a name.
        if isinstance(square, bytes | dict) or not hasattr(square, "__getitem__") or len(square) != 2:
            raise
    row, column = map(index, square)
    return size * row + column if 0 <= row < size and 0 <= column < size else -1


@cache
def squares_of_size(size: int) -> tuple[Square, ...]:
    return tuple(Square(number, size) for number in range(size * size))


SQUARES = squares_of_size(8)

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
