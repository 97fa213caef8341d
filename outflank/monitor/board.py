"""A board as lines of text, small or large."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from rich.style import Style
from rich.text import Text

from outflank.games.reversi import Game, Position
from outflank.games.terms import Color
from outflank.monitor.layout import Lines, fit
from outflank.monitor.terminal import Terminal

SMALL_WIDTH = 16
LARGE_WIDTH, LARGE_HEIGHT = 34, 17

# Numbers from the 256-colour cube, which terminal themes leave alone.
_INKS = {"X": 16, "O": 231, ".": 22, "mark": 229}
_CLOTHS = {"even": 28, "odd": 34, "last": 172, "flipped": 31, "cursor": 127}
_STYLES = {
    (ink, cloth): Style(color=f"color({_INKS[ink]})", bgcolor=f"color({_CLOTHS[cloth]})", bold=ink != ".")
    for ink in _INKS
    for cloth in _CLOTHS
}
_BRACKETS = {"last": ("[", "]"), "flipped": ("(", ")"), "cursor": (">", "<")}


@dataclass(frozen=True)
class Picture:
    black: int
    white: int
    last: int | None = None
    flipped: int = 0
    marks: Mapping[int, str] = field(default_factory=dict)
    """Up to three characters on empty squares."""
    cursor: int | None = None

    @classmethod
    def of(cls, game: Game) -> Self:
        before, now = Game(game.start, game.moves[:-1]).position, game.position
        last = game.moves[-1] if game.moves else None
        return cls(now.black, now.white, last, before.black & now.white | before.white & now.black)

    def disc(self, square: int) -> str:
        return "X" if self.black >> square & 1 else "O" if self.white >> square & 1 else "."

    def cloth(self, square: int) -> str:
        if square == self.cursor:
            return "cursor"
        if square == self.last:
            return "last"
        return "flipped" if self.flipped >> square & 1 else "odd" if (square + square // 8) % 2 else "even"


def disc(color: Color, terminal: Terminal) -> Text:
    """Two cells wide, to stand before a name."""
    letter = "X" if color is Color.BLACK else "O"
    return Text.assemble(
        (f"{'●' if terminal.draws_discs else letter} ", _STYLES[letter, "even"] if terminal.color else "")
    )


def player_line(position: Position, color: Color, name: str, width: int, terminal: Terminal) -> Text:
    is_to_move = position.to_move is color and not position.is_over
    label = f"{fit(name or color.title(), min(width, 36) - 7)} {position.count(color):2}{' <' * is_to_move}"
    return Text.assemble(disc(color, terminal), (label, "bold" if is_to_move else ""))


def small_board(picture: Picture, terminal: Terminal) -> Lines:
    lines = [Text() for _ in range(8)]
    for square in range(64):
        letter, is_last = picture.disc(square), square == picture.last
        glyph = "· " if letter == "." else "● "
        cell = glyph if terminal.draws_discs else letter + ("<" if is_last else " ")
        lines[square // 8].append(
            cell, _STYLES[letter, "last" if is_last else "even"] if terminal.color else None
        )
    return lines


def large_board(picture: Picture, terminal: Terminal) -> Lines:
    lines = [Text("   " + "   ".join("abcdefgh"))]
    for row in range(8):
        upper, lower = Text(f"{row + 1} "), Text("  ")
        for square in range(8 * row, 8 * row + 8):
            letter, cloth, mark = picture.disc(square), picture.cloth(square), picture.marks.get(square)
            if not terminal.draws_discs:
                left, right = _BRACKETS.get(cloth, (" ", " "))
                middle = (mark or letter).strip()
                cells = (f"{left}{middle}{right} " if len(middle) == 1 else f"{left}{middle:<3}", "    ")
            elif letter == ".":
                cells = (f" {mark or '':<3}", "    ")
            else:
                cells = (" ▄▄ ", " ▀▀ ")
            style = _STYLES["mark" if mark else letter, cloth] if terminal.color else None
            upper.append(cells[0], style)
            lower.append(cells[1], style)
        lines += [upper, lower]
    return lines


def square_at(x: int, y: int) -> int | None:
    """From a cell of the large board."""
    column, row = (x - 2) // 4, (y - 1) // 2
    return 8 * row + column if 0 <= column < 8 and 0 <= row < 8 else None
