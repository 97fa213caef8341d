"""Live games: a grid of them, and the details of one."""

import math
from statistics import median_low
from typing import NamedTuple

from rich.text import Text

from outflank.games.registry import default_rules
from outflank.games.terms import COLORS, Color
from outflank.monitor.board import Geometry, Picture, count_of, large_board, piece, small_board
from outflank.monitor.graph import plot
from outflank.monitor.terminal import Terminal
from outflank.protocol.messages import Board, Scene
from outflank.views import wording
from outflank.views.live import Tile, scene_of, sides_of
from outflank.views.text_lines import Lines, as_lines, beside, fit_name, safe

_NOTES_WIDTH, _NOTES_HEIGHT = 10, 6
_NARROWEST_BOARD, _WIDEST_BOARD = 16, 66
_NARROWEST_TILE = _NARROWEST_BOARD + _NOTES_WIDTH
_PLAYER_LINES_AND_GAP = 3


class GridShape(NamedTuple):
    """How many tiles fit on a page, and the size of each in characters."""

    columns: int = 1
    rows: int = 1
    tile_width: int = _NARROWEST_TILE
    tile_height: int = _NOTES_HEIGHT + _PLAYER_LINES_AND_GAP
    cell: Geometry | None = None
    """Set if there is room for large boards."""

    @property
    def per_page(self) -> int:
        return self.columns * self.rows

    def fitted(self, tile: Tile, width: int, height: int, terminal: Terminal) -> "GridShape":
        """Tiles grow to hold this one's board, and never shrink, so that the grid stays still."""
        board = small_board(picture_of(scene_of(tile.board)), terminal)
        board_width = min(_WIDEST_BOARD, max((line.cell_len for line in board), default=0))
        tile_width = max(self.tile_width, board_width + _NOTES_WIDTH)
        tile_height = max(self.tile_height, len(board) + _PLAYER_LINES_AND_GAP)
        return GridShape(
            max(1, width // tile_width), max(1, (height + 1) // tile_height), tile_width, tile_height
        )

    def enlarged(self, tile: Tile, tiles: int, width: int, height: int) -> "GridShape":
        """With the largest boards that let so many tiles share one page, if those are larger than small ones."""
        best = self
        if look := scene_of(tile.board).look:
            for columns in range(1, min(tiles, width // _NARROWEST_TILE) + 1):
                rows = math.ceil(tiles / columns)
                room = (width // columns - 2, (height + 1) // rows - _PLAYER_LINES_AND_GAP - 1)
                cell = Geometry.fitting(look, *room, has_labels=False)
                if cell.height > (best.cell.height if best.cell else 1):
                    tile_width = max(_NARROWEST_TILE, cell.width * len(look.rows[0]) + 2)
                    tile_height = cell.height * len(look.rows) + _PLAYER_LINES_AND_GAP + 1
                    best = GridShape(columns, rows, tile_width, tile_height, cell)
        return best


def picture_of(scene: Scene) -> Picture:
    return Picture(scene.look, scene.text)


def _player(board: Board, scene: Scene, player: int, width: int, terminal: Terminal) -> Text:
    if player >= len(sides := sides_of(board)):
        return Text()
    side = sides[player]
    figures = f"{count_of(scene.look, player)} {wording.clock(side.seconds):>5}"
    style = "bold" if board.to_move is COLORS[player] else ""
    label = fit_name(side.name, width - 2 - len(figures)) + figures
    return Text.assemble(piece(scene.look, player, terminal) if board.white else "", (label, style))


def _notes(tile: Tile, scene: Scene) -> list[str]:
    moves = scene.ply - scene.chance_moves
    last = [f"move {moves}", scene.last_move] if moves else []
    if last and len(last[0]) > _NOTES_WIDTH - 2:
        last = ["move", str(moves), scene.last_move]
    if tile.result:
        return [*last[:2], "", *wording.outcome(tile.result).partition(";")[0].split()]
    return last if tile.free_at is None else [*last, "", "stopped"]


def _tile(tile: Tile, shape: GridShape, terminal: Terminal, *, is_chosen: bool) -> Lines:
    board, scene = tile.board, scene_of(tile.board)
    if is_chosen:
        number = Text.assemble(" ", (f"#{board.number}", "reverse"), "<")
    else:
        number = Text.assemble(" ", (f"#{board.number}", "dim"))
    notes = [number, *(safe(f" {note}") for note in _notes(tile, scene))]
    height = shape.tile_height - _PLAYER_LINES_AND_GAP
    black, white = (_player(board, scene, player, shape.tile_width - 2, terminal) for player in (0, 1))
    if shape.cell:
        drawn = large_board(picture_of(scene), shape.cell, terminal) + [Text()] * height
        return [Text().join(notes)[1:], black, *drawn[: height - 1], white, Text()]
    drawn = small_board(picture_of(scene), terminal) + [Text()] * height
    with_notes = beside([(drawn[:height], shape.tile_width - _NOTES_WIDTH), (notes, _NOTES_WIDTH - 1)])
    return [black, *with_notes[:height], white, Text()]


def grid(tiles: list[Tile], chosen: int, shape: GridShape, terminal: Terminal) -> Lines:
    """The page that holds the chosen tile."""
    first = chosen - chosen % shape.per_page
    on_the_page = enumerate(tiles[first : first + shape.per_page], first)
    drawn = [_tile(tile, shape, terminal, is_chosen=at == chosen) for at, tile in on_the_page]
    lines = []
    for at in range(0, len(drawn), shape.columns):
        lines += beside((tile, shape.tile_width) for tile in drawn[at : at + shape.columns])
    return lines


def details(tile: Tile, width: int, height: int, terminal: Terminal) -> Lines:
    """What stands beside an enlarged board."""
    board, scene = tile.board, scene_of(tile.board)
    title = f"Game {board.number}: move {scene.ply - scene.chance_moves}"
    if scene.last_move:
        title += f" ({scene.last_move})"
    if tile.free_at is not None:
        title += f", {wording.outcome(tile.result) if tile.result else 'stopped'}"
    lines = [safe(title, "bold"), Text()]
    for player, side in enumerate(sides_of(board)):
        lines.append(_player(board, scene, player, min(width, 44), terminal))
        expected = scene.lines[player] if player < len(scene.lines) else ""
        lines += [safe(f"  {said}") for said in wording.thoughts(side.thinking, expected)]
    if tile.result and tile.result.reason:
        lines.append(safe(tile.result.reason))
    elif tile.result and scene.look and not board.scene:
        lines.append(Text(wording.margin_note(default_rules(), tile.result.margin, scene.look)))
    if any(tile.scores.values()) and board.white:
        series = {"x": _scaled(tile.scores[Color.BLACK]), "o": _scaled(tile.scores[Color.WHITE])}
        lines.append(Text("Scores by move, each on its own scale.", "dim"))
        lines.append(Text("x is Black's, o White's; up favours Black.", "dim"))
        lines += as_lines(plot(series, min(width, 70), min(16, height - len(lines)), levels=[0]))
    return lines


def _scaled(scores: dict[int, float]) -> list[tuple[float, float]]:
    """Agents score in different units, and a won game may be worth far more than any estimate."""
    sizes = [abs(score) for score in scores.values()] or [0]
    scale = min(max(sizes), 5 * median_low(sizes)) or max(sizes) or 1
    return [(ply, max(-1, min(score / scale, 1))) for ply, score in scores.items()]
