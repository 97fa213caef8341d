"""The points of a square board, sets of them as the bits of an int, and how a board is shown.

Points are counted along the rows from the top left, as in SGF. The number after the last point is the pass.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import compress

from outflank.games.look import Cell, Look

_WOOD = "#d7af5f"
STONES = (Cell("X", "#000000", disc=True), Cell("O", "#ffffff", disc=True))
SMALLEST_SIZE, LARGEST_SIZE = 5, 19
COLUMNS = "ABCDEFGHJKLMNOPQRST"
"""Go leaves out the letter I."""

_DIGIT_VALUES = bytes.maketrans(b"01", b"\0\1")


class Board:
    """The names and the neighbours of the points on a board of one size. Get one from `board_of`."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.pass_move = size * size
        self.all_points = (1 << self.pass_move) - 1
        rows = range(size, 0, -1)  # row 1 is at the bottom
        self.names = (*(f"{column}{row}" for row in rows for column in COLUMNS[:size]), "pass")
        self.moves_by_name = {name.lower(): move for move, name in enumerate(self.names)}
        left_edge = set_of(range(0, self.pass_move, size))
        right_edge = left_edge << (size - 1)
        self._not_left_edge = self.all_points ^ left_edge
        self._not_right_edge = self.all_points ^ right_edge
        self.edge = left_edge | right_edge | set_of(range(size)) * (1 | 1 << (self.pass_move - size))

    def beside(self, points: int) -> int:
        """The points that share a line with one of these."""
        return self._left_and_right(points) | self._above_and_below(points)

    def beside_two(self, points: int) -> int:
        """The points that share a line with at least two of these."""
        left, right = (points & self._not_left_edge) >> 1, (points & self._not_right_edge) << 1
        above, below = points >> self.size, (points << self.size) & self.all_points
        return left & right | above & below | (left | right) & (above | below)

    def diagonal(self, points: int) -> int:
        return self._left_and_right(self._above_and_below(points))

    def _left_and_right(self, points: int) -> int:
        return (points & self._not_left_edge) >> 1 | (points & self._not_right_edge) << 1

    def _above_and_below(self, points: int) -> int:
        return points >> self.size | (points << self.size) & self.all_points

    def connected(self, seeds: int, within: int) -> int:
        """The points of `within` that a path inside it joins to one of the seeds."""
        size, not_left, not_right = self.size, self._not_left_edge, self._not_right_edge
        newest = seeds & within
        unreached = within ^ newest
        while newest:
            # `beside`, written out, since a game spends most of its time in this loop
            newest = (newest & not_left) >> 1 | (newest & not_right) << 1 | newest >> size | newest << size
            newest &= unreached
            unreached ^= newest
        return within ^ unreached

    def groups(self, stones: int) -> Iterator[int]:
        while stones:
            group = self.connected(stones & -stones, stones)
            yield group
            stones ^= group

    def handicap_points(self, count: int) -> list[int]:
        """The fixed places that GTP gives for so many stones, or none if this board has too few."""
        size = self.size
        most = 0 if size < 7 else 9 if size % 2 and size > 7 else 4
        if not 2 <= count <= most:
            return []
        near, middle = (3 if size >= 12 else 2), size // 2
        far = size - 1 - near
        corners = [(far, near), (near, far), (near, near), (far, far)]
        sides = [(middle, near), (middle, far), (far, middle), (near, middle)]
        centre = [(middle, middle)] if count > 4 and count % 2 else []
        places = (corners + sides)[: count - len(centre)] + centre
        return [row * size + column for row, column in places]

    def star_points(self) -> list[int]:
        return self.handicap_points(9 if self.size >= 15 else 5) or self.handicap_points(4)


@cache
def board_of(size: int) -> Board:
    return Board(size)


def set_of(points: Iterable[int]) -> int:
    return sum(1 << point for point in set(points))


def points_in(points: int) -> list[int]:
    flags = bin(points)[:1:-1].encode().translate(_DIGIT_VALUES)
    return list(compress(range(len(flags)), flags))


@cache
def _cell(point: int, sign: str, is_last: bool, is_star: bool) -> Cell:
    if sign == ".":
        return Cell(move=point, mark="dot" if is_star else "")
    stone = STONES[sign == "O"]
    return Cell(stone.text, stone.color, disc=True, mark="last" if is_last else "")


def look_of(board: Board, signs: str, last_move: int | None, captures: tuple[int, int]) -> Look:
    stars = set(board.star_points())
    cells = [_cell(point, sign, point == last_move, point in stars) for point, sign in enumerate(signs)]
    return Look(
        rows=[cells[first : first + board.size] for first in range(0, len(cells), board.size)],
        background=_WOOD,
        column_labels=list(COLUMNS[: board.size]),
        row_labels=[str(row) for row in range(board.size, 0, -1)],
        pieces=STONES,
        counts=captures,
        grid=True,
    )


def diagram_of(board: Board, signs: str) -> str:
    size = board.size
    rows = (f"{size - row:2} {' '.join(signs[row * size : (row + 1) * size])}" for row in range(size))
    return "\n".join([f"   {' '.join(COLUMNS[:size])}", *rows])
