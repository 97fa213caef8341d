"""Live games: each as a tile, the page of them, and the details of one."""

from statistics import median_low

from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip

from outflank.games.registry import default_rules
from outflank.games.terms import COLORS, winning_seat
from outflank.monitor import graph, tabs
from outflank.monitor.board import Picture, count_of, large_board, piece, small_board
from outflank.monitor.layout import Layout, TileSize, lines_around
from outflank.monitor.strips import Block, placed
from outflank.monitor.terminal import Terminal
from outflank.protocol.messages import Result, Scene
from outflank.views import wording
from outflank.views.live import Tile, View, scene_of
from outflank.views.text_lines import Lines, fit, fit_name, safe, wrapped

_WIDEST_SMALL_BOARD = 66
_WIDTH_WITH_A_CLOCK = 24
_MARKS = "xo"
_AXIS = {1.0: "Black", 0.0: "even", -1.0: "White"}
_HIGHEST_GRAPH = 24


def picture_of(scene: Scene) -> Picture:
    return Picture(scene.look, scene.text)


def small_size(scene: Scene, players: int, before: TileSize, terminal: Terminal) -> TileSize:
    """Tiles grow to hold this board, and never shrink, so that the grid stays still."""
    board = small_board(picture_of(scene), terminal)
    width = min(_WIDEST_SMALL_BOARD, max((line.cell_length for line in board), default=0))
    size = TileSize.around(width, len(board), players=players)
    return TileSize(max(before.width, size.width), max(before.height, size.height))


def _winner(result: Result) -> int | None:
    if result.places:
        return winning_seat(tuple(result.places))
    return COLORS.index(result.winner) if result.winner else None


def _player(tile: Tile, scene: Scene, player: int, width: int, terminal: Terminal) -> Text:
    board = tile.board
    if player >= len(sides := board.sides):
        return Text()
    side, has_won = sides[player], bool(tile.result and _winner(tile.result) == player)
    figures = count_of(scene.look, player)
    if width >= _WIDTH_WITH_A_CLOCK:
        clock = "" if board.seats and board.seats.is_hidden else f" {wording.clock(side.seconds):>5}"
        figures = f"{' won' if has_won else ''}{figures}{clock}"
    style = "bold reverse" if has_won else "bold" if board.seat_to_move == player else ""
    mark = piece(scene.look, player, terminal, has_colors=not board.seats) if board.white else Text()
    if terminal.draws_discs and not board.seats and len(side.name) > width - mark.cell_len - len(figures):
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
    first, *others = (
        _player(tile, scene, player, width, terminal) for player in range(max(2, len(tile.board.sides)))
    )
    picture, height = picture_of(scene), max(0, size.height - lines_around(len(tile.board.sides)))
    board = large_board(picture, size.cell, terminal) if size.cell else small_board(picture, terminal)
    top = [_caption(tile, scene, width, is_chosen=is_chosen), first] if has_caption else [first]
    if is_chosen and not has_caption:
        first.append("<")
    return [*top, *board[:height], *[Text()] * (height - len(board)), *others]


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
    if tile.board.seats:
        return []
    scene, lines = scene_of(tile.board), [Text(f"Scores in game {tile.board.number}", "bold")]
    for player, side in enumerate(sides := tile.board.sides):
        thoughts = wording.thoughts(side.thinking, scene.lines[player] if player < len(scene.lines) else "")
        mark = graph.sample(_MARKS[player], player, terminal) + " " if len(sides) > 1 else Text()
        said = f"{fit_name(side.name, 20).rstrip()}: {', '.join(filter(None, thoughts)) or 'gives none'}"
        while len(said) > width - mark.cell_len and ", " in said:
            said = said.rpartition(", ")[0]
        lines.append(mark + safe(said))
    return lines + _score_graph(tile, width, height - len(lines), terminal)


def _reasoning(tile: Tile, width: int, height: int) -> Lines:
    """What each side wrote for its last move, if any did."""
    texts = [(side.name, side.reasoning) for side in tile.board.sides if side.reasoning]
    lines: Lines = []
    for name, text in texts:
        lines.append(Text(fit(f"{name} wrote in game {tile.board.number}", width), "bold"))
        lines += wrapped(text, width, height // len(texts) - 1)
    return lines


def details(tile: Tile, width: int, height: int, terminal: Terminal) -> Lines:
    """What stands beside an enlarged board."""
    board, scene = tile.board, scene_of(tile.board)
    title = f"Game {board.number}"
    if not (board.seats and board.seats.is_hidden):
        title += f": move {scene.ply - scene.chance_moves}"
    if scene.last_move:
        title += f" ({scene.last_move})"
    if tile.free_at is not None:
        title += f", {wording.outcome(tile.result) if tile.result else 'stopped'}"
    lines = [safe(title, "bold"), Text()]
    for player, side in enumerate(board.sides):
        lines.append(_player(tile, scene, player, min(width, 44), terminal))
        expected = scene.lines[player] if player < len(scene.lines) else ""
        thoughts = wording.thoughts(side.thinking, expected)
        lines += [safe(f"  {said}") for said in (filter(None, thoughts) if board.seats else thoughts)]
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
    if tile.board.white is None or tile.board.seats:
        return []
    series = {mark: _scaled(tile.scores[color]) for mark, color in zip(_MARKS, COLORS, strict=True)}
    return graph.plot(series, width, min(height, _HIGHEST_GRAPH), [0], terminal, _AXIS)


def _scaled(scores: dict[int, float]) -> list[tuple[float, float]]:
    """Agents score in different units, and a won game may be worth far more than any estimate."""
    sizes = [abs(score) for score in scores.values()] or [0]
    scale = min(max(sizes), 5 * median_low(sizes)) or max(sizes) or 1
    return [(ply, max(-1, min(score / scale, 1))) for ply, score in scores.items()]
