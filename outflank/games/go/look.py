"""How a board of Go is shown."""

from functools import cache

from outflank.games.go.board import COLUMNS, Board
from outflank.games.look import Cell, Look

WOOD = "#d7af5f"
STONES = (Cell("X", "#000000", disc=True), Cell("O", "#ffffff", disc=True))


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
        background=WOOD,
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
