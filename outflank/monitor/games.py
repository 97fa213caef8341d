"""Live games: a grid of them, or one enlarged."""

from statistics import median_low

from rich.text import Text

from outflank.games.reversi import Square
from outflank.games.terms import Color
from outflank.monitor import wording
from outflank.monitor.board import LARGE_WIDTH, SMALL_WIDTH, Picture, disc, large_board, small_board
from outflank.monitor.graph import plot
from outflank.monitor.layout import Lines, as_lines, beside, fit
from outflank.monitor.state import Tile
from outflank.monitor.terminal import Terminal
from outflank.protocol.messages import Board

TILE_WIDTH, TILE_HEIGHT = 26, 11


def _picture(board: Board) -> Picture:
    return Picture(
        board.black.discs, board.white.discs, board.moves[-1] if board.moves else None, board.flipped
    )


def _player(board: Board, color: Color, width: int, terminal: Terminal) -> Text:
    side = board.black if color is Color.BLACK else board.white
    minutes, seconds = divmod(int(side.seconds), 60)
    clock = f"{side.seconds:.1f}s" if side.seconds < 99 else f"{minutes}:{seconds:02}"
    figures = f" {side.discs.bit_count():2} {clock:>5}"
    style = "bold" if board.to_move is color else ""
    return Text.assemble(disc(color, terminal), (fit(side.name, width - 2 - len(figures)) + figures, style))


def _notes(tile: Tile) -> list[str]:
    board, result = tile.board, tile.result
    last = [f"move {len(board.moves)}", str(Square(board.moves[-1]))] if board.moves else []
    if result:
        return [*last, "", *wording.outcome(result.winner, result.margin, result.termination).split()]
    return last if tile.free_at is None else [*last, "", "stopped"]


def _tile(tile: Tile, terminal: Terminal, *, chosen: bool) -> Lines:
    board = tile.board
    number = Text.assemble(" ", (f"#{board.number}", "reverse" if chosen else "dim"), "<" * chosen)
    notes = [number, *(Text(f" {note}") for note in _notes(tile))]
    return [
        _player(board, Color.BLACK, TILE_WIDTH - 2, terminal),
        *beside([(small_board(_picture(board), terminal), SMALL_WIDTH), (notes, TILE_WIDTH - SMALL_WIDTH)]),
        _player(board, Color.WHITE, TILE_WIDTH - 2, terminal),
        Text(),
    ]


def grid_shape(width: int, height: int) -> tuple[int, int]:
    """Columns and rows."""
    return max(1, width // TILE_WIDTH), max(1, (height + 1) // TILE_HEIGHT)


def grid(tiles: list[Tile], chosen: int, shape: tuple[int, int], terminal: Terminal) -> Lines:
    """The page that holds the chosen tile."""
    columns, rows = shape
    first = chosen - chosen % (columns * rows)
    page = [
        _tile(tile, terminal, chosen=at == chosen)
        for at, tile in enumerate(tiles[first:][: columns * rows], first)
    ]
    return [
        line
        for at in range(0, len(page), columns)
        for line in beside((lines, TILE_WIDTH) for lines in page[at : at + columns])
    ]


def enlarged(tile: Tile, width: int, height: int, terminal: Terminal) -> Lines:
    board, room = tile.board, width - LARGE_WIDTH - 2
    side = [Text(" ".join(filter(None, [f"Game {board.number}:", *_notes(tile)])), "bold"), Text()]
    for color, player in ((Color.BLACK, board.black), (Color.WHITE, board.white)):
        said = [*wording.thoughts(player.thinking), "", ""][:2]
        side += [_player(board, color, min(room, 44), terminal), *(Text(f"  {line}") for line in said)]
    if tile.result and tile.result.reason:
        side.append(Text(fit(tile.result.reason, room)))
    if any(tile.scores.values()):
        series = {
            mark: _scaled(tile.scores[color]) for mark, color in (("x", Color.BLACK), ("o", Color.WHITE))
        }
        side.append(Text("Scores by move, each on its own scale.", "dim"))
        side.append(Text("x is Black's, o White's; up favours Black.", "dim"))
        side += as_lines(plot(series, min(room, 70), min(16, height - len(side)), levels=[0]))
    return beside([(large_board(_picture(board), terminal), LARGE_WIDTH + 2), (side, room)])


def _scaled(scores: dict[int, float]) -> list[tuple[float, float]]:
    """Agents score in different units, and a won game may be worth far more than any estimate."""
    sizes = [abs(score) for score in scores.values()] or [0]
    scale = min(max(sizes), 5 * median_low(sizes)) or max(sizes) or 1
    return [(ply, max(-1, min(score / scale, 1))) for ply, score in scores.items()]
