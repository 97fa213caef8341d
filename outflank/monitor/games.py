"""Live games: each as a tile, the page of them, and the details of one."""

from statistics import median_low

from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip

from outflank.games.registry import default_rules
from outflank.games.terms import COLORS
from outflank.monitor import graph, tabs
from outflank.monitor.board import Picture, count_of, large_board, piece, small_board
from outflank.monitor.layout import CAPTION_AND_PLAYERS, Layout, TileSize
from outflank.monitor.strips import Block, placed
from outflank.monitor.terminal import Terminal
from outflank.protocol.messages import Scene
from outflank.views import wording
from outflank.views.live import Tile, View, scene_of, sides_of
from outflank.views.text_lines import Lines, fit, fit_name, safe, wrapped

_WIDEST_SMALL_BOARD = 66
_WIDTH_WITH_A_CLOCK = 24
_MARKS = "xo"
_AXIS = {1.0: "Black", 0.0: "even", -1.0: "White"}
_HIGHEST_GRAPH = 24


def picture_of(scene: Scene) -> Picture:
    return Picture(scene.look, scene.text)


def small_size(scene: Scene, before: TileSize, terminal: Terminal) -> TileSize:
    """Tiles grow to hold this board, and never shrink, so that the grid stays still."""
    board = small_board(picture_of(scene), terminal)
    size = TileSize.around(
        min(_WIDEST_SMALL_BOARD, max((line.cell_length for line in board), default=0)), len(board)
    )
    return TileSize(max(before.width, size.width), max(before.height, size.height))


def _player(tile: Tile, scene: Scene, player: int, width: int, terminal: Terminal) -> Text:
    board = tile.board
    if player >= len(sides := sides_of(board)):
        return Text()
    side, has_won = sides[player], bool(tile.result and tile.result.winner is COLORS[player])
    figures = count_of(scene.look, player)
    if width >= _WIDTH_WITH_A_CLOCK:
        figures = f"{' won' if has_won else ''}{figures} {wording.clock(side.seconds):>5}"
    style = "bold reverse" if has_won else "bold" if board.to_move is COLORS[player] else ""
    mark = piece(scene.look, player, terminal) if board.white else Text()
    if terminal.draws_discs and len(side.name) > width - mark.cell_len - len(figures):
        mark = mark[:1]
    return Text.assemble(mark, (fit_name(side.name, width - mark.cell_len - len(figures)) + figures, style))


def progress_of(tile: Tile, scene: Scene) -> str:
    if tile.free_at is not None:
        return wording.outcome(tile.result) if tile.result else "stopped"
    moves = scene.ply - scene.chance_moves
    return f"move {moves} {scene.last_move}".rstrip() if moves else ""


def _caption(tile: Tile, scene: Scene, width: int, *, is_chosen: bool) -> Text:
    number, said = f"#{tile.board.number}", progress_of(tile, scene)
    return Text.assemble(
        (number, "bold reverse" if is_chosen else "dim"),
        (fit(f"{'<' if is_chosen else ''} {said}", width - len(number)), "bold" if tile.result else "dim"),
    )


def _tile(tile: Tile, size: TileSize, terminal: Terminal, *, is_chosen: bool, has_caption: bool) -> Block:
    scene, width = scene_of(tile.board), size.width - 2
    picture, height = picture_of(scene), size.height - CAPTION_AND_PLAYERS
    board = large_board(picture, size.cell, terminal) if size.cell else small_board(picture, terminal)
    first, second = (_player(tile, scene, player, width, terminal) for player in (0, 1))
    top = [_caption(tile, scene, width, is_chosen=is_chosen), first] if has_caption else [first]
    if is_chosen and not has_caption:
        first.append("<")
    return [*top, *board[:height], *[Text()] * (height - len(board)), second]


def page(view: View, chosen: int, layout: Layout, terminal: Terminal) -> list[Strip]:
    """The page that holds the chosen game, with its panels."""
    blocks: list[tuple[Region, Block]] = [
        (layout.sidebar, tabs.sidebar(view, *layout.sidebar.size, terminal))
    ]
    if not view.tiles:
        return placed([*blocks, (layout.tiles[0], [Text("No game is on.")])])
    first = chosen - chosen % layout.per_page
    for at, (region, tile) in enumerate(zip(layout.tiles, view.tiles[first:], strict=False), first):
        blocks.append(
            (
                region,
                _tile(tile, layout.size, terminal, is_chosen=at == chosen, has_caption=layout.has_captions),
            )
        )
    tile = view.tiles[chosen]
    if layout.focus:
        region, size = layout.focus
        blocks.append((region, _tile(tile, size, terminal, is_chosen=False, has_caption=True)))
    if layout.details:
        blocks.append((layout.details, _thinking(tile, *layout.details.size, terminal)))
    return placed(blocks)


def _thinking(tile: Tile, width: int, height: int, terminal: Terminal) -> Lines:
    """Each side's last thoughts on one line, which is also the legend of the graph below."""
    if reasoning := _reasoning(tile, width, height):
        return reasoning
    scene, lines = scene_of(tile.board), [Text(f"Scores in game {tile.board.number}", "bold")]
    for player, side in enumerate(sides := sides_of(tile.board)):
        thoughts = wording.thoughts(side.thinking, scene.lines[player] if player < len(scene.lines) else "")
        mark = graph.sample(_MARKS[player], player, terminal) + " " if len(sides) > 1 else Text()
        said = f"{fit_name(side.name, 20).rstrip()}: {', '.join(filter(None, thoughts)) or 'gives none'}"
        while len(said) > width - mark.cell_len and ", " in said:
            said = said.rpartition(", ")[0]
        lines.append(mark + safe(said))
    return lines + _score_graph(tile, width, height - len(lines), terminal)


def _reasoning(tile: Tile, width: int, height: int) -> Lines:
    """What each side wrote for its last move, if any did."""
    texts = [(side.name, side.reasoning) for side in sides_of(tile.board) if side.reasoning]
    lines: Lines = []
    for name, text in texts:
        lines.append(Text(fit(f"{name} wrote in game {tile.board.number}", width), "bold"))
        lines += wrapped(text, width, height // len(texts) - 1)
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
        lines.append(_player(tile, scene, player, min(width, 44), terminal))
        expected = scene.lines[player] if player < len(scene.lines) else ""
        lines += [safe(f"  {said}") for said in wording.thoughts(side.thinking, expected)]
    if tile.result and tile.result.reason:
        lines.append(safe(tile.result.reason))
    elif tile.result and scene.look and not board.scene:
        lines.append(Text(wording.margin_note(default_rules(), tile.result.margin, scene.look)))
    if reasoning := _reasoning(tile, width, height - len(lines) - 1):
        lines += [Text(), *reasoning]
    if drawn := _score_graph(tile, width, height - len(lines) - 3, terminal):
        black, white = (graph.sample(mark, at, terminal) for at, mark in enumerate(_MARKS))
        legend = Text.assemble(black, " Black's  ", white, " White's")
        lines += [Text(), Text("Scores by move, each on its own scale", "dim"), legend, *drawn]
    return lines


def _score_graph(tile: Tile, width: int, height: int, terminal: Terminal) -> Lines:
    if tile.board.white is None:
        return []
    series = {mark: _scaled(tile.scores[color]) for mark, color in zip(_MARKS, COLORS, strict=True)}
    return graph.plot(series, width, min(height, _HIGHEST_GRAPH), [0], terminal, _AXIS)


def _scaled(scores: dict[int, float]) -> list[tuple[float, float]]:
    """Agents score in different units, and a won game may be worth far more than any estimate."""
    sizes = [abs(score) for score in scores.values()] or [0]
    scale = min(max(sizes), 5 * median_low(sizes)) or max(sizes) or 1
    return [(ply, max(-1, min(score / scale, 1))) for ply, score in scores.items()]
