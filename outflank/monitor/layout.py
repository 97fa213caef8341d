"""Where the boards and the panels of the monitor's first tab go, for any window and any number of games."""

import math
from dataclasses import dataclass, replace
from itertools import count, takewhile
from typing import NamedTuple

from textual.geometry import Region

from outflank.games.look import Look
from outflank.monitor.board import Geometry

_GAP = 2
_NARROWEST_BOARD = 16
_NARROWEST_SIDEBAR, _SIDEBAR, _WIDEST_SIDEBAR = 26, 30, 46
_DETAILS_WIDTH, _DETAILS_HEIGHT = 36, 8


def lines_around(players: int) -> int:
    """A board's caption, and a line for each player. One who is alone leaves the second empty."""
    return 1 + max(2, players)


class TileSize(NamedTuple):
    """The characters that a game takes, with its caption, its players and the gap on its right."""

    width: int
    height: int
    cell: Geometry | None = None
    """None for a board of one line a row."""

    @classmethod
    def around(cls, width: int, height: int, cell: Geometry | None = None, players: int = 2) -> "TileSize":
        return cls(max(_NARROWEST_BOARD, width) + _GAP, height + lines_around(players), cell)


@dataclass(frozen=True)
class Layout:
    """A page's tiles, the sidebar, and what there is room for of the chosen game: a larger tile, and its details."""

    size: TileSize
    columns: int
    tiles: tuple[Region, ...]
    sidebar: Region
    has_captions: bool = True
    focus: tuple[Region, TileSize] | None = None
    details: Region | None = None

    @property
    def per_page(self) -> int:
        return len(self.tiles)


def _larger_sizes(look: Look | None, width: int, height: int, players: int) -> list[TileSize]:
    """All that fit, the smallest first."""
    if look is None:
        return []
    cells = (Geometry.of_height(look, lines) for lines in count(2))
    sizes = (
        TileSize.around(cell.width * len(look.rows[0]), cell.height * len(look.rows), cell, players)
        for cell in cells
    )
    return list(takewhile(lambda size: size.width <= width and size.height <= height, sizes))


def _grid(size: TileSize, games: int, columns: int, rows: int, width: int, height: int) -> Layout:
    """The rows are spread over `height`, and the sidebar takes the rest of `width`."""
    has_captions = rows * size.height <= height
    lines = size.height - (not has_captions)
    pitch = (height - lines) / (rows - 1) if rows > 1 else 0
    pitch = min(pitch, size.height + 4)
    tiles = tuple(
        Region(at % columns * size.width, int(at // columns * pitch), size.width, lines)
        for at in range(min(games, columns * rows))
    )
    return Layout(size, columns, tiles, _sidebar(columns * size.width, width, height), has_captions)


def _sidebar(left: int, width: int, height: int) -> Region:
    return Region(left, 0, max(0, min(width - left, _WIDEST_SIDEBAR)), height)


def arrange(
    small: TileSize, look: Look | None, games: int, width: int, height: int, players: int = 2
) -> Layout:
    """The games get the largest boards at which all fit on one page. What is left over shows the chosen game."""
    room, games = width - (_SIDEBAR if width >= 4 * _SIDEBAR else _NARROWEST_SIDEBAR), max(1, games)
    larger = _larger_sizes(look, room, height, players)
    fitting = [size for size in larger if (room // size.width) * (height // size.height) >= games]
    size = fitting[-1] if fitting else small
    most_columns = max(1, room // size.width)
    # A small window does without captions if that gains a row.
    most_rows = max(1, (height + (size is small)) // size.height)
    columns = min(most_columns, math.ceil(games / most_rows))
    rows = min(most_rows, math.ceil(games / columns))
    narrow, left = _grid(size, games, columns, rows, width, height), columns * size.width

    if foci := [focus for focus in larger if focus.height > size.height and focus.width <= room - left]:
        focus = ([focus for focus in foci if height - focus.height > _DETAILS_HEIGHT] or foci)[-1]
        wide = max(focus.width, width - _WIDEST_SIDEBAR - left)
        return replace(
            narrow,
            focus=(Region(left, 0, focus.width, focus.height), focus),
            details=Region(left, focus.height + 1, wide - _GAP, max(0, height - focus.height - 1)),
            sidebar=_sidebar(left + wide, width, height),
        )
    fewest_rows = math.ceil(games / most_columns)
    if height - (top := fewest_rows * (size.height + 1)) >= _DETAILS_HEIGHT:
        flat = _grid(size, games, math.ceil(games / fewest_rows), fewest_rows, width, top - 1)
        wide = max(flat.columns * size.width, width - _WIDEST_SIDEBAR)
        return replace(
            flat, details=Region(0, top, wide - _GAP, height - top), sidebar=_sidebar(wide, width, height)
        )
    if room - left >= _DETAILS_WIDTH:
        wide = max(_DETAILS_WIDTH, width - _WIDEST_SIDEBAR - left)
        return replace(
            narrow, details=Region(left, 0, wide - _GAP, height), sidebar=_sidebar(left + wide, width, height)
        )
    return narrow
