"""Drawing a game's look as lines of text, small or large."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, Self, TypeAlias

from rich.cells import cell_len
from rich.color import Color as RichColor
from rich.style import Style
from rich.text import Text

from outflank.games.checked_state import CheckedState, RulesError
from outflank.games.look import Cell, Look
from outflank.games.terms import COLORS
from outflank.monitor.terminal import Terminal
from outflank.support.text import plain
from outflank.views.text_lines import Lines, fit, fit_name, safe

Place: TypeAlias = tuple[int, int]
"""A cell's row and column."""

# All from the 256-colour cube, which terminal themes leave alone.
_HIGHLIGHTS = {"last": "#d78700", "changed": "#0087af", "cursor": "#af00af"}
_NOTE_COLOR = "#ffffaf"
_ONE_STEP = 0x28
_BRACKETS = {"last": "[]", "changed": "()", "cursor": "><"}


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
    def fitting(cls, look: Look, columns: int, lines: int, *, has_labels: bool = True) -> "Geometry":
        """The largest that fits, or else the smallest. A cell that is twice as wide as high looks square."""
        left = max((cell_len(plain(label)) + 1 for label in look.row_labels if has_labels), default=0)
        top, text = (1 if look.column_labels and has_labels else 0), _widest_text(look)
        narrowest, widest = max(4, text + 2), (columns - left) // len(look.rows[0])
        if narrowest > widest or (look.grid and lines - top < 2 * len(look.rows)):
            return cls(text + 1, 1, left, top)
        height = max(1, min(widest // 2, (lines - top) // len(look.rows)))
        return cls(max(narrowest, 2 * height), height, left, top)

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


def piece(look: Look | None, player: int, terminal: Terminal) -> Text:
    """Two characters to stand before a player's name: its piece, or else B or W."""
    if look is None or player >= len(look.pieces):
        return Text(f"{COLORS[player][0].upper()} ", "dim")
    cell = look.pieces[player]
    style = _style(cell.color, cell.background or look.background, False) if terminal.color else ""
    return Text.assemble((fit(_one_line(cell, terminal), 2), style))


def count_of(look: Look | None, player: int) -> str:
    """To follow a player's name."""
    return f" {look.counts[player]:2}" if look and player < len(look.counts) else ""


def player_line(state: CheckedState, player: int, name: str, terminal: Terminal) -> Text:
    look = Picture.of(state).look
    if state.player_count == 1:
        return Text(fit_name(name or "Score", 29) + count_of(look, player))
    label = fit_name(name or COLORS[player].title(), 29) + count_of(look, player)
    if state.player == player and not state.is_over:
        return Text.assemble(piece(look, player, terminal), (f"{label} <", "bold"))
    return Text.assemble(piece(look, player, terminal), label)


def _as_text(picture: Picture) -> Lines:
    return [safe(line.expandtabs()) for line in picture.text.splitlines()]


def small_board(picture: Picture, terminal: Terminal) -> Lines:
    """One line for each row, without labels. Only the last move is marked."""
    if (look := picture.look) is None:
        return _as_text(picture)
    lines, width = [], _widest_text(look)
    for row in look.rows:
        lines.append(line := Text())
        for cell in row:
            is_last, shown = cell.mark == "last", _one_line(cell, terminal)
            after = "<" if is_last and not terminal.draws_discs else " "
            background = _HIGHLIGHTS["last"] if is_last else cell.background or look.background
            style = _style(cell.color, background, _is_empty(cell)) if terminal.color else None
            line.append(" " * (width - cell_len(shown)) + shown + after, style)
    return lines


def large_board(picture: Picture, geometry: Geometry | None, terminal: Terminal) -> Lines:
    if (look := picture.look) is None or geometry is None:
        return _as_text(picture)
    lines = []
    if geometry.top:
        labels = (_centred(label, geometry.width) for label in look.column_labels)
        lines.append(Text(" " * geometry.left + "".join(labels)))
    for row, cells in enumerate(look.rows):
        label = look.row_labels[row] if look.row_labels else ""
        parts = [Text(fit(text, geometry.left)) for text in _lines_of_cell(label, geometry)]
        for column in range(len(cells)):
            texts, style = _large_cell(picture, look, (row, column), geometry, terminal)
            for part, text in zip(parts, texts, strict=False):
                part.append(text, style if terminal.color else None)
        lines += parts
    return lines


def _lines_of_cell(text: str, geometry: Geometry) -> list[str]:
    return [text if line == (geometry.height - 1) // 2 else "" for line in range(geometry.height)]


@lru_cache
def _disc(height: int) -> tuple[str, ...]:
    """Each character holds two square dots, one above the other. A border of one dot stays free."""

    def is_inside(x: int, y: int) -> bool:
        return math.hypot(x + 0.5 - height, y + 0.5 - height) <= height - 1

    return tuple(
        "".join(" ▀▄█"[is_inside(x, 2 * line) + 2 * is_inside(x, 2 * line + 1)] for x in range(2 * height))
        for line in range(height)
    )


def _centred(text: str, width: int) -> str:
    return fit(" " * ((width - cell_len(plain(text))) // 2) + text, width)


def _crossing(look: Look, place: Place, geometry: Geometry) -> list[str]:
    """The lines through an empty cell of a grid. They stop at the board's edge."""
    row, column = place
    is_top, is_bottom = row == 0, row == len(look.rows) - 1
    is_left, is_right = column == 0, column == len(look.rows[0]) - 1
    signs = "┌┬┐" if is_top else "└┴┘" if is_bottom else "├┼┤"
    sign = "╋" if look.rows[row][column].mark == "dot" else signs[0 if is_left else 2 if is_right else 1]
    before, above = (geometry.width - 1) // 2, (geometry.height - 1) // 2
    across = (
        (" " if is_left else "─") * before + sign + (" " if is_right else "─") * (geometry.width - 1 - before)
    )
    upright, blank = _centred("│", geometry.width), " " * geometry.width
    below = geometry.height - 1 - above
    return [*[blank if is_top else upright] * above, across, *[blank if is_bottom else upright] * below]


def _large_cell(
    picture: Picture, look: Look, place: Place, geometry: Geometry, terminal: Terminal
) -> tuple[list[str], Style]:
    """Its lines, and their style."""
    row, column = place
    cell, width = look.rows[row][column], geometry.width
    note = picture.notes.get(place, "") if _is_empty(cell) else ""
    highlight = "cursor" if place == picture.cursor else cell.mark
    background = _HIGHLIGHTS.get(highlight) or cell.background or look.background
    if look.background and not (highlight or cell.background or look.grid) and (row + column) % 2:
        background = _shifted(background, _ONE_STEP)
    style = _style(
        _NOTE_COLOR if note and background else cell.color, background, _is_empty(cell) and not note
    )
    shown = note or _one_line(cell, terminal)
    if not terminal.draws_discs:
        if brackets := _BRACKETS.get(highlight):
            has_room = cell_len(shown) + 2 <= width
            shown = f"{brackets[0]}{shown}{brackets[1]}" if has_room else f"{shown}{brackets[1]}"
    elif cell.disc and geometry.height > 1:
        return [_centred(line, width) for line in _disc(geometry.height)], style
    elif look.grid and _is_empty(cell) and not note:
        return _crossing(look, place, geometry), style
    elif _is_empty(cell) and not note and background:
        shown = ""
    return [_centred(line, width) for line in _lines_of_cell(shown, geometry)], style
