"""How a position looks, as data. The terminal and the report page both draw from it."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from outflank.games.terms import MOST_PLAYERS

LONGEST_SIDE = 32
LONGEST_TEXT = 4000
"""Characters shown of a position that has no look."""

HEX_COLOR = r"^(#[0-9a-fA-F]{6})?\Z"

HexColor: TypeAlias = Annotated[str, Meta(pattern=HEX_COLOR)]
Label: TypeAlias = Annotated[str, Meta(max_length=8)]


class Cell(Struct, frozen=True, omit_defaults=True):
    """One square of a board. Colours are written as in `#ff8800`."""

    text: Label = ""
    """Up to 8 characters, and none for an empty square. A disc needs one too, for terminals without colour."""
    color: HexColor = ""
    """Of the text or the disc."""
    background: HexColor = ""
    """Of the square."""
    disc: bool = False
    """Draw a disc in `color` in place of the text."""
    move: int | None = None
    """The move that a click on it makes, whenever that is legal."""
    mark: Literal["", "last", "changed", "dot"] = ""
    """"last" highlights the last move, "changed" what that move changed, and "dot" marks a crossing of a grid."""


class Look(Struct, frozen=True, omit_defaults=True):
    """A board: rows of cells from the top, all of one length, and what is shown around them."""

    rows: Annotated[Sequence[Sequence[Cell]], Meta(min_length=1, max_length=LONGEST_SIDE)]
    """Lists of cells, at most 32 by 32."""
    background: HexColor = ""
    """For the cells that have none of their own."""
    column_labels: Sequence[Label] = ()
    """One text for each column, or none."""
    row_labels: Sequence[Label] = ()
    """One text for each row, or none."""
    pieces: Sequence[Cell] = ()
    """A cell to show before each player's name."""
    counts: Sequence[int] = ()
    """A number to show after each player's name, such as its discs."""
    text_width: Annotated[int, Meta(ge=0, le=8)] = 0
    """Room for this many characters in each cell, so that the board keeps its size as the texts grow."""
    grid: bool = False
    """Draw the cells as the crossings of lines, as in Go."""


def shape_problem(look: Look) -> str | None:
    """What is wrong with the look beyond its fields' types, or None if nothing is."""
    width = len(look.rows[0])
    if not 1 <= width <= LONGEST_SIDE or any(len(row) != width for row in look.rows):
        return f"its rows must all have the same length, from 1 to {LONGEST_SIDE}"
    if len(look.column_labels) not in (0, width) or len(look.row_labels) not in (0, len(look.rows)):
        return "it needs one label for each column or row, or none"
    if max(len(look.pieces), len(look.counts)) > MOST_PLAYERS:
        return "it can have one piece and one count for each player"
    return None


def sign_of(look: Look | None, player: int) -> str:
    """The text of a player's piece, or nothing if the look has none."""
    return look.pieces[player].text if look and player < len(look.pieces) else ""
