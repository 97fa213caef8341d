"""The tiles' colours. All are in the 256-colour cube, which terminal themes leave alone."""

from outflank.games.look import Cell, Look
from outflank.games.twenty48.board import TILES, Tiles

_EMPTY = "#585858"
_BACKGROUNDS = (
    *("#eeeeee", "#ffffaf", "#ffd787", "#ffaf5f", "#ff875f", "#d70000", "#d7d700", "#87d700", "#00af5f"),
    *("#00d7d7", "#0087ff", "#5f00d7", "#af00d7", "#ff5fd7", "#87005f", "#00005f", "#000000"),
)
_WITH_WHITE_TEXT = (64, 2048, 4096, 8192, 32768, 65536, 131072)
_TEXT_WIDTH = 5

CELLS = {0: Cell(background=_EMPTY)} | {
    tile: Cell(str(tile), "#ffffff" if tile in _WITH_WHITE_TEXT else "#000000", background)
    for tile, background in zip(TILES, _BACKGROUNDS, strict=True)
}


def look_of(tiles: Tiles, score: int) -> Look:
    cells = [CELLS.get(tile) or Cell(str(tile)) for tile in tiles]  # a set-up board can go past 131072
    return Look([cells[at : at + 4] for at in (0, 4, 8, 12)], counts=[score], text_width=_TEXT_WIDTH)
