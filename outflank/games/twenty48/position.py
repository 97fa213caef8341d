"""The rules of 2048 in plain Python.

A move is a slide, from 0 to 3, or a new tile that the referee draws: `4 + 2 * cell` for a 2, and one more for a 4.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from outflank.games.checked_state import CheckedState
from outflank.games.look import Cell, Look
from outflank.games.terms import IllegalMoveError
from outflank.games.twenty48.board import (
    CELL_NAMES,
    CHANCE_OF_A_TWO,
    DIRECTIONS,
    DIRECTIONS_BY_NAME,
    TILES,
    Direction,
    Tiles,
    slid,
)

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
FIRST_NEW_TILE = len(DIRECTIONS)
MOVE_NAMES = (*map(str, DIRECTIONS), *(f"{tile}@{cell}" for cell in CELL_NAMES for tile in (2, 4)))
_MOVES_BY_NAME = {name: move for move, name in enumerate(MOVE_NAMES)} | DIRECTIONS_BY_NAME


def new_tile(cell: int, *, is_four: bool) -> int:
    return FIRST_NEW_TILE + 2 * cell + is_four


def move_called(name: str) -> int | None:
    """Whether or not it is legal."""
    return _MOVES_BY_NAME.get(name.strip().lower())


@dataclass(frozen=True)
class Position(CheckedState):
    """The 16 `tiles`, row by row from the top left, and the `score` so far.

    `tiles_due` counts the new tiles that appear before the player moves: two at the start, and one after a slide.
    """

    tiles: Tiles
    score: int = 0
    tiles_due: int = 0

    player_count = 1

    @property
    def player(self) -> int:
        return self.CHANCE if self.tiles_due else 0

    @cached_property
    def _slides(self) -> dict[Direction, tuple[Tiles, int]]:
        results = {move: slid(self.tiles, move) for move in DIRECTIONS}
        return {move: result for move, result in results.items() if result[0] != self.tiles}

    @property
    def empty_cells(self) -> list[int]:
        return [cell for cell, tile in enumerate(self.tiles) if not tile]

    @property
    def legal_moves(self) -> Sequence[int]:
        if not self.tiles_due:
            return list(self._slides)
        return [new_tile(cell, is_four=is_four) for cell in self.empty_cells for is_four in (False, True)]

    @property
    def is_over(self) -> bool:
        return not (self.tiles_due or self._slides)

    @property
    def chances(self) -> list[float] | None:
        if not self.tiles_due:
            return None
        cells = self.tiles.count(0)
        return [CHANCE_OF_A_TWO / cells, (1 - CHANCE_OF_A_TWO) / cells] * cells

    def drawn(self, rng: Random) -> int:
        """One number picks both the cell and the tile, as in the kernel `add_tile`."""
        cells = self.empty_cells
        index, fraction = divmod(rng.random() * len(cells), 1)
        return new_tile(cells[int(index)], is_four=fraction >= CHANCE_OF_A_TWO)

    def play(self, move: int | str) -> "Position":
        """After a slide, the new tile has yet to appear."""
        number = move_called(move) if isinstance(move, str) else move
        if not self.tiles_due and number is not None and number in self._slides:
            tiles, points = self._slides[DIRECTIONS[number]]
            return Position(tiles, self.score + points, 1)
        if self.tiles_due and number is not None:
            cell, is_four = divmod(number - FIRST_NEW_TILE, 2)
            if 0 <= cell < 16 and not self.tiles[cell]:
                tiles = (*self.tiles[:cell], 4 if is_four else 2, *self.tiles[cell + 1 :])
                return Position(tiles, self.score, self.tiles_due - 1)
        cause = "a new tile must appear first" if self.tiles_due else "it is not a slide that moves a tile"
        raise IllegalMoveError(f"{move} cannot be played here: {cause}")

    def move_name(self, move: int) -> str:
        return MOVE_NAMES[move]

    def move_named(self, name: str) -> int | None:
        move = move_called(name)
        return move if move in self.legal_moves else None

    @property
    def largest_tile(self) -> int:
        return max(self.tiles)

    @property
    def figures(self) -> dict[str, float]:
        return {"largest_tile": self.largest_tile}

    @property
    def look(self) -> Look:
        return look_of(self.tiles, self.score)

    def __str__(self) -> str:
        return "\n".join(" ".join(map(str, self.tiles[at : at + 4])) for at in (0, 4, 8, 12))

    def diagram(self) -> str:
        width = max(4, len(str(self.largest_tile))) + 1
        cells = [f"{tile or '.':>{width}}" for tile in self.tiles]
        return "\n".join("".join(cells[at : at + 4]) for at in (0, 4, 8, 12))


START = Position((0,) * 16, tiles_due=2)


def look_of(tiles: Tiles, score: int) -> Look:
    cells = [CELLS.get(tile) or Cell(str(tile)) for tile in tiles]  # a set-up board can go past 131072
    return Look([cells[at : at + 4] for at in (0, 4, 8, 12)], counts=[score], text_width=_TEXT_WIDTH)
