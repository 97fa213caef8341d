"""A board and the side to move."""

from dataclasses import dataclass, field
from math import isqrt
from typing import Any, Self

from outflank.games.reversi.board import USUAL, Board, board_of
from outflank.games.reversi.square import COLUMNS, SIZES, AnySquare, Square
from outflank.games.terms import Color, IllegalMoveError


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Position:
    """Immutable and hashable. `Position()` is the usual start. A square may be a `Square`, a number, a name
    such as "f5", or `(row, column)` from 0.
    """

    black: int
    """A bitboard, in which bit n is square n."""
    white: int
    """Likewise."""
    to_move: Color
    """The side to move."""
    board: Board = field(hash=False)

    def __init__(
        self,
        black: int = 0x0000000810000000,
        white: int = 0x0000001008000000,
        to_move: Color = Color.BLACK,
        board: Board = USUAL,
    ) -> None:
        # A frozen dataclass's own way takes twice as long, and one is made for every move.
        _set_black(self, black)
        _set_white(self, white)
        _set_to_move(self, to_move)
        _set_board(self, board)

    @classmethod
    def start(cls, size: int = 8, reversed: bool = False) -> Self:
        """The first position of a game with these options."""
        board = board_of(size, reversed)
        return cls(*board.first_discs, Color.BLACK, board)

    @classmethod
    def parse(cls, text: str, reversed: bool = False, *, size: int | None = None) -> Self:
        """The inverse of `str`: `X`, `O` or `-` for each square, a space, and the side to move.

        The number of squares tells the size, which must be `size` if that is given.
        """
        marks = "".join(text.split()).upper()
        size = size or (isqrt(len(marks)) if isqrt(len(marks)) in SIZES else 8)
        if len(marks) != size * size + 1 or not set(marks) <= set("XO-") or marks[-1] == "-":
            raise ValueError(
                f"a position is {size * size} squares of X, O or -, then the side to move, X or O"
            )
        black = sum(1 << square for square, mark in enumerate(marks[:-1]) if mark == "X")
        white = sum(1 << square for square, mark in enumerate(marks[:-1]) if mark == "O")
        return cls(black, white, Color.BLACK if marks[-1] == "X" else Color.WHITE, board_of(size, reversed))

    @property
    def size(self) -> int:
        """The number of rows, which is also that of columns."""
        return self.board.size

    @property
    def reversed(self) -> bool:
        """Whether the side with fewer discs wins."""
        return self.board.is_reversed

    @property
    def mine(self) -> int:
        """The bitboard of the side to move."""
        return self.black if self.to_move is Color.BLACK else self.white

    @property
    def theirs(self) -> int:
        """The bitboard of the other side."""
        return self.white if self.to_move is Color.BLACK else self.black

    @property
    def legal_moves(self) -> list[Square]:
        """Empty when the side to move must pass, or the game is over."""
        board = self.board
        return board.squares_in(board.legal_moves(self.mine, self.theirs))

    def moves_for(self, color: Color) -> list[Square]:
        """The legal moves that a side would have if it were to move."""
        return Position(self.black, self.white, Color(color), self.board).legal_moves

    def grid(self, black: Any = 1, white: Any = -1, empty: Any = 0) -> list[list[Any]]:
        """A new list of rows, from the top, with these values for the squares."""
        size, squares = self.size, range(self.board.area)
        cells = [black if self.black >> n & 1 else white if self.white >> n & 1 else empty for n in squares]
        return [cells[at : at + size] for at in squares[::size]]

    @property
    def is_over(self) -> bool:
        """Whether neither side has a move."""
        legal_moves = self.board.legal_moves
        return not (legal_moves(self.black, self.white) or legal_moves(self.white, self.black))

    @property
    def empties(self) -> int:
        """The number of empty squares."""
        return self.board.area - (self.black | self.white).bit_count()

    def count(self, color: Color) -> int:
        """That side's number of discs."""
        return (self.black if Color(color) is Color.BLACK else self.white).bit_count()

    def margin(self, color: Color) -> int:
        """The lead of `color` if the game ended here, with the empty squares going to the winner."""
        lead = self.board.final_margin(self.black, self.white)
        return lead if Color(color) is Color.BLACK else -lead

    def at(self, square: AnySquare) -> Color | None:
        """The colour of the disc there, or None."""
        bit = 1 << self.board.square(square)
        return Color.BLACK if bit & self.black else Color.WHITE if bit & self.white else None

    def play(self, square: AnySquare) -> "Position":
        """The position after a move, with the other side to move even if it must then pass."""
        board = self.board
        square = square if type(square) is board.square_type else board.square(square)
        mine, theirs, placed = self.mine, self.theirs, 1 << square
        if placed & (mine | theirs):
            raise IllegalMoveError(f"{square} is already taken")
        flipped = board.flips(mine, theirs, square)
        if not flipped:
            raise IllegalMoveError(f"{square} flips nothing for {self.to_move}")
        if self.to_move is Color.BLACK:
            return Position(mine | flipped | placed, theirs ^ flipped, Color.WHITE, board)
        return Position(theirs ^ flipped, mine | flipped | placed, Color.BLACK, board)

    def pass_turn(self) -> "Position":
        """The same board with the other side to move, for a side that has no legal move."""
        if self.board.legal_moves(self.mine, self.theirs):
            raise IllegalMoveError(f"{self.to_move} has a legal move and may not pass")
        return Position(self.black, self.white, self.to_move.opponent, self.board)

    def diagram(self) -> str:
        """The board as lines of text, with the names of its rows and columns."""
        labels = ["", *map(str, range(1, self.size + 1))]
        rows = zip(labels, [COLUMNS[: self.size], *self.grid("X", "O", "-")], strict=True)
        return "\n".join(f"{label:>{len(labels[-1])}} {' '.join(row)}" for label, row in rows)

    def __str__(self) -> str:
        black, white = self.black, self.white
        marks = ("X" if black >> n & 1 else "O" if white >> n & 1 else "-" for n in range(self.board.area))
        return f"{''.join(marks)} {'X' if self.to_move is Color.BLACK else 'O'}"

    def __repr__(self) -> str:
        return f"Position.parse({str(self)!r}{', reversed=True' if self.reversed else ''})"


class _Writable:
    """Has the layout of a `Position`, whose frozen fields take several times as long to set."""

    __slots__ = Position.__slots__


def usual_position(black: int, white: int, to_move: Color) -> Position:
    """As `Position(black, white, to_move)`, in half the time. An agent's process makes one for every turn."""
    position: Any = _Writable()
    position.black, position.white, position.to_move, position.board = black, white, to_move, USUAL
    position.__class__ = Position
    return position  # type: ignore[no-any-return]


def _unpickle(position: Position, fields: list[Any]) -> None:
    """A pickle from before there were other boards names none."""
    Position.__init__(position, *fields)


Position.__setstate__ = _unpickle  # type: ignore[attr-defined]
_set_black, _set_white, _set_to_move, _set_board = (
    vars(Position)[name].__set__ for name in ("black", "white", "to_move", "board")
)
START = Position()
