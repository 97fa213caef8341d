"""Drawing a game's look as lines of text, small or large."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, Self, TypeAlias

from rich.cells import cell_len
from rich.color import Color as RichColor
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from outflank.games.checked_state import CheckedState, RulesError
from outflank.games.look import Cell, Look
from outflank.games.terms import COLORS, Traits
from outflank.monitor.disc import disc
from outflank.monitor.strips import as_strip
from outflank.monitor.terminal import Terminal
from outflank.support.text import plain
from outflank.views.text_lines import fit, fit_name, safe

Place: TypeAlias = tuple[int, int]
"""A cell's row and column."""

# All from the 256-colour cube, which terminal themes leave alone.
_HIGHLIGHTS = {"last": "#d78700", "changed": "#0087af", "cursor": "#af00af"}
_NOTE_COLOR = "#ffffaf"
_ONE_STEP = 0x28
_BRACKETS = {"last": "[]", "changed": "()", "cursor": "><"}
_SMALL_MARKS = {"last": "<", "changed": "'"}


@dataclass(frozen=True)
class Picture:
    """What there is to draw of a position: its look, or failing that its text."""

    look: Look | None
    text: str = ""
    notes: Mapping[Place, str] = field(default_factory=dict)
    """Up to three characters on empty cells, such as a move's score."""
    cursor: Place | None = None

    @classmethod
    def of(cls, state: CheckedState) -> Self:
        try:
            look = state.look
            return cls(look, "" if look else state.diagram())
        except RulesError as error:
            return cls(None, str(error))

    def with_notes(self, by_move: Mapping[int, str]) -> Self:
        """On the cells of these moves."""
        notes = {
            (row, column): by_move[cell.move]
            for row, cells in enumerate(self.look.rows if self.look and by_move else ())
            for column, cell in enumerate(cells)
            if cell.move is not None and cell.move in by_move
        }
        return replace(self, notes=notes)


class Geometry(NamedTuple):
    """The size of one cell of a large board, and the room left of and above the cells, in characters."""

    width: int
    height: int
    left: int
    top: int

    @classmethod
    def of_height(cls, look: Look, height: int) -> "Geometry":
        """Without labels. A cell that is twice as wide as high looks square."""
        return cls(max(4, _widest_text(look) + 2, 2 * height), height, 0, 0)

    @classmethod
    def fitting(cls, look: Look, columns: int, lines: int) -> "Geometry":
        """The largest that fits, or else the smallest."""
        left = max((cell_len(plain(label)) + 1 for label in look.row_labels), default=0)
        top, text = (1 if look.column_labels else 0), _widest_text(look)
        narrowest, widest = cls.of_height(look, 1).width, (columns - left) // len(look.rows[0])
        if narrowest > widest or (look.grid and lines - top < 2 * len(look.rows)):
            return cls(text + 1, 1, left, top)
        height = max(1, min(widest // 2, (lines - top) // len(look.rows)))
        return cls.of_height(look, height)._replace(left=left, top=top)

    def place_at(self, look: Look, x: int, y: int) -> Place | None:
        row, column = (y - self.top) // self.height, (x - self.left) // self.width
        return (row, column) if 0 <= row < len(look.rows) and 0 <= column < len(look.rows[0]) else None


def _widest_text(look: Look) -> int:
    texts = {cell.text for row in look.rows for cell in row}
    return max(1, look.text_width, *(cell_len(plain(text)) for text in texts))


def _shifted(color: str, step: int) -> str:
    channels = RichColor.parse(color).get_truecolor()
    return "#" + "".join(f"{min(255, max(0, value + step)) if value else 0:02x}" for value in channels)


@lru_cache(maxsize=1024)
def _style(color: str, background: str, is_empty: bool) -> Style:
    if background and not color:
        is_light = sum(RichColor.parse(background).get_truecolor()) > 3 * 128
        readable = "#000000" if is_light else "#ffffff"
        color = _shifted(background, -_ONE_STEP) if is_empty else readable
    return Style(color=color or None, bgcolor=background or None, bold=not is_empty)


def _one_line(cell: Cell, terminal: Terminal) -> str:
    if cell.mark == "dot" and _is_empty(cell):
        return "+"
    if not terminal.draws_discs:
        return plain(cell.text) or ("O" if cell.disc else ".")
    return "●" if cell.disc else plain(cell.text) or "·"


def _is_empty(cell: Cell) -> bool:
    return not (cell.text or cell.disc)


def piece(look: Look | None, player: int, terminal: Terminal, *, has_colors: bool) -> Text:
    """Two characters to stand before a player's name: its piece, or else B or W, or its seat."""
    if look is None or player >= len(look.pieces):
        return Text(f"{COLORS[player][0].upper() if has_colors else player:<2}", "dim")
    cell = look.pieces[player]
    style = _style(cell.color, cell.background or look.background, False) if terminal.color else ""
    return Text.assemble((fit(_one_line(cell, terminal), 2), style))


def count_of(look: Look | None, player: int) -> str:
    """To follow a player's name."""
    return f" {look.counts[player]:2}" if look and player < len(look.counts) else ""


def player_line(traits: Traits, state: CheckedState, player: int, name: str, terminal: Terminal) -> Text:
    """`state` is as it is shown."""
    look = Picture.of(state).look
    if traits.player_count == 1:
        return Text(fit_name(name or "Score", 29) + count_of(look, player))
    label = fit_name(name or traits.seat_name(player), 29) + count_of(look, player)
    mark = piece(look, player, terminal, has_colors=traits.has_colors)
    return Text.assemble(
        mark, (f"{label} <", "bold") if state.player == player and not state.is_over else label
    )


def _as_text(picture: Picture) -> list[Strip]:
    return [as_strip(safe(line.expandtabs())) for line in picture.text.splitlines()]


def small_board(picture: Picture, terminal: Terminal) -> list[Strip]:
    """One line for each row, without labels."""
    if (look := picture.look) is None:
        return _as_text(picture)
    width = _widest_text(look)
    return [_small_row(tuple(row), width, look.background, terminal) for row in look.rows]


@lru_cache(maxsize=1024)
def _small_row(cells: tuple[Cell, ...], width: int, background: str, terminal: Terminal) -> Strip:
    segments = []
    for cell in cells:
        shown, after = (
            _one_line(cell, terminal),
            " " if terminal.draws_discs else _SMALL_MARKS.get(cell.mark, " "),
        )
        style = _style(
            cell.color, _HIGHLIGHTS.get(cell.mark) or cell.background or background, _is_empty(cell)
        )
        segments.append(
            Segment(" " * (width - cell_len(shown)) + shown + after, style if terminal.color else None)
        )
    return Strip(segments).simplify()


def large_board(picture: Picture, geometry: Geometry | None, terminal: Terminal) -> list[Strip]:
    if (look := picture.look) is None or geometry is None:
        return _as_text(picture)
    lines = []
    if geometry.top:
        labels = (_centred(label, geometry.width) for label in look.column_labels)
        lines.append(Strip([Segment(" " * geometry.left + "".join(labels))]))
    last_row, last_column = len(look.rows) - 1, len(look.rows[0]) - 1
    for row, cells in enumerate(look.rows):
        label = look.row_labels[row] if look.row_labels else ""
        parts = [[Segment(fit(text, geometry.left))] for text in _lines_of_cell(label, geometry)]
        for column, cell in enumerate(cells):
            square = _Square(
                cell,
                look.background,
                picture.notes.get((row, column), ""),
                is_cursor=(row, column) == picture.cursor,
                is_light=(row + column) % 2 == 1,
                edges=(row == 0, row == last_row, column == 0, column == last_column) if look.grid else None,
            )
            for part, segments in zip(parts, _drawn(square, geometry, terminal), strict=True):
                part += segments
        lines += [Strip(part, geometry.left + geometry.width * len(cells)) for part in parts]
    return lines


class _Square(NamedTuple):
    """All that decides how one cell of a large board is drawn."""

    cell: Cell
    board_color: str
    note: str
    is_cursor: bool
    is_light: bool
    edges: tuple[bool, bool, bool, bool] | None
    """For a crossing of a grid: whether it is at the top, the bottom, the left and the right."""


def _lines_of_cell(text: str, geometry: Geometry) -> list[str]:
    return [text if line == (geometry.height - 1) // 2 else "" for line in range(geometry.height)]


def _centred(text: str, width: int) -> str:
    return fit(" " * ((width - cell_len(plain(text))) // 2) + text, width)


def _crossing(cell: Cell, edges: tuple[bool, bool, bool, bool], geometry: Geometry) -> list[str]:
    """The lines through an empty cell of a grid. They stop at the board's edge."""
    is_top, is_bottom, is_left, is_right = edges
    signs = "┌┬┐" if is_top else "└┴┘" if is_bottom else "├┼┤"
    sign = "╋" if cell.mark == "dot" else signs[0 if is_left else 2 if is_right else 1]
    before, above = (geometry.width - 1) // 2, (geometry.height - 1) // 2
    across = (
        (" " if is_left else "─") * before + sign + (" " if is_right else "─") * (geometry.width - 1 - before)
    )
    upright, blank = _centred("│", geometry.width), " " * geometry.width
    below = geometry.height - 1 - above
    return [*[blank if is_top else upright] * above, across, *[blank if is_bottom else upright] * below]


@lru_cache(maxsize=1024)
def _drawn(square: _Square, geometry: Geometry, terminal: Terminal) -> list[list[Segment]]:
    """Its lines."""
    cell = square.cell
    note = square.note if _is_empty(cell) else ""
    highlight = "cursor" if square.is_cursor else cell.mark
    background = _HIGHLIGHTS.get(highlight) or cell.background or square.board_color
    if square.board_color and square.is_light and not (highlight or cell.background or square.edges):
        background = _shifted(background, _ONE_STEP)
    is_on_another_color = (note and background) or (square.is_cursor and cell.text and not cell.disc)
    style = _style(
        _NOTE_COLOR if is_on_another_color else cell.color, background, _is_empty(cell) and not note
    )
    if terminal.draws_discs and cell.disc and geometry.height > 1:
        styles = (style + Style(bold=False), style + Style(bold=False, reverse=True))
        patches = disc(geometry.width, geometry.height)
        return [
            list(Segment.simplify(Segment(block, styles[swaps]) for block, swaps in line)) for line in patches
        ]
    shown = note or _one_line(cell, terminal)
    if not terminal.draws_discs and (brackets := _BRACKETS.get(highlight)):
        shown = f"{brackets[0] if cell_len(shown) + 2 <= geometry.width else ''}{shown}{brackets[1]}"
    is_bare = terminal.draws_discs and _is_empty(cell) and not note
    if is_bare and square.edges:
        lines = _crossing(cell, square.edges, geometry)
    else:
        lines = _lines_of_cell("" if is_bare and background else shown, geometry)
    return [[Segment(_centred(line, geometry.width), style if terminal.color else None)] for line in lines]
