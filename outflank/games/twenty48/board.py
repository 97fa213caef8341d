"""The 16 cells, the four slides, and boards as text. Cell `4y + x` is in column x and row y, from the top left."""

import re
from enum import IntEnum
from functools import cache
from operator import itemgetter
from typing import TypeAlias

from outflank.support.text import shorten

Tiles: TypeAlias = tuple[int, ...]
"""The value on each cell: 0 if it is empty, or else 2, 4, 8 and so on."""

UP, LEFT, RIGHT, DOWN = range(4)
CHANCE_OF_A_TWO = 0.9
RANK_DIGITS = "0123456789ABCDEFGH"
"""The tile 2^r has rank r, and an empty cell has rank 0. The largest possible tile is 131072."""
TILES = tuple(1 << rank for rank in range(1, len(RANK_DIGITS)))
CELL_NAMES = tuple(column + row for row in "1234" for column in "abcd")

_ROWS = [tuple(range(4 * y, 4 * y + 4)) for y in range(4)]
_COLUMNS = [tuple(range(x, 16, 4)) for x in range(4)]
LINES_OF_MOVE = (_COLUMNS, _ROWS, [row[::-1] for row in _ROWS], [column[::-1] for column in _COLUMNS])
"""For each move, its four lines of cells. Each begins at the wall that the tiles slide to."""

_ORDERS = [[cell for line in lines for cell in line] for lines in LINES_OF_MOVE]
_INTO_LINES = [itemgetter(*order) for order in _ORDERS]
_BACK_INTO_ROWS = [itemgetter(*map(order.index, range(16))) for order in _ORDERS]


class Direction(IntEnum):
    """A slide. It is an int that prints as its name, and equals it, so `"up" in turn.legal_moves` works."""

    UP = UP
    LEFT = LEFT
    RIGHT = RIGHT
    DOWN = DOWN

    def __eq__(self, other: object) -> bool:
        return repr(self) == other if isinstance(other, str) else int.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = int.__hash__

    def __repr__(self) -> str:
        return self.name.lower()

    def __str__(self) -> str:
        return repr(self)

    def __format__(self, form: str) -> str:
        return format(repr(self), form)


DIRECTIONS = tuple(Direction)
DIRECTIONS_BY_NAME = {name: move for move in DIRECTIONS for name in (str(move), str(move)[0])}
"""In lower case, whole and by their first letters."""


@cache
def _slid_line(line: Tiles) -> tuple[Tiles, int]:
    waiting, slid, points = [tile for tile in line if tile], [], 0
    while waiting:
        tile = waiting.pop(0)
        if waiting and waiting[0] == tile:
            tile += waiting.pop(0)
            points += tile
        slid.append(tile)
    return (*slid, *[0] * (4 - len(slid))), points


def slid(tiles: Tiles, move: int) -> tuple[Tiles, int]:
    """The tiles after a slide, and the points that its merges score."""
    cells = _INTO_LINES[move](tiles)
    lines: Tiles = ()
    points = 0
    for start in (0, 4, 8, 12):
        line, scored = _slid_line(cells[start : start + 4])
        lines, points = lines + line, points + scored
    return _BACK_INTO_ROWS[move](lines), points


def ranks_of(tiles: Tiles) -> list[int]:
    return [(tile >> 1).bit_length() for tile in tiles]


def as_digits(tiles: Tiles) -> str:
    return "".join(RANK_DIGITS[rank] for rank in ranks_of(tiles))


def read_board(text: str) -> Tiles:
    """From 16 values such as `2 0 0 4 ...`, or from 16 digits of ranks such as `EDC1BA9187611111`."""
    words = re.findall(r"[^\s,;/|\[\]()]+", text)
    digits = "".join(words).upper().replace(".", "0")
    if len(words) == 16:
        values = {str(tile): tile for tile in (0, *TILES)} | {".": 0, "-": 0}
        if unknown := [word for word in words if word not in values]:
            raise ValueError(
                f"{shorten(unknown[0], 20)!r} is not a tile: write 0, or 2, 4, 8 and so on to 131072"
            )
        tiles = tuple(values[word] for word in words)
    elif len(words) in (1, 4) and len(digits) == 16:
        if unknown := [digit for digit in digits if digit not in RANK_DIGITS]:
            raise ValueError(f"{unknown[0]!r} is not a rank: write 0 to 9, or A to H")
        tiles = tuple((1 << RANK_DIGITS.index(digit)) & ~1 for digit in digits)
    else:
        raise ValueError(
            "a board is 16 values, as in 2 0 0 4 ..., or 16 ranks, as in EDC1BA9187611111, row by row; "
            f"this has {len(digits) if len(words) in (1, 4) else len(words)}"
        )
    if not any(tiles):
        raise ValueError("a board needs at least one tile")
    return tiles
