"""A board and the side to move."""

from dataclasses import dataclass
from typing import Any, Self

from outflank.games.reversi import bitboard
from outflank.games.reversi.square import AnySquare, Square, squares_in
from outflank.games.terms import Color, IllegalMoveError


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Position:
    """Immutable and hashable. `Position()` is the start; `black` and `white` are bitboards."""

    black: int
    white: int
    to_move: Color

    def __init__(
        self, black: int = 0x0000000810000000, white: int = 0x0000001008000000, to_move: Color = Color.BLACK
    ) -> None:
        # A frozen dataclass's own way takes twice as long, and one is made for every move.
        _set_black(self, black)
        _set_white(self, white)
        _set_to_move(self, to_move)

    @classmethod
    def parse(cls, text: str) -> Self:
        """The inverse of `str`: 64 of `X`, `O` and `-`, a space, and the side to move."""
        marks = "".join(text.split()).upper()
        if len(marks) != 65 or not set(marks) <= set("XO-") or marks[64] == "-":
            raise ValueError("a position is 64 squares of X, O or -, then the side to move, X or O")
        black = sum(1 << square for square in range(64) if marks[square] == "X")
        white = sum(1 << square for square in range(64) if marks[square] == "O")
        return cls(black, white, Color.BLACK if marks[64] == "X" else Color.WHITE)

    @property
    def mine(self) -> int:
        """The bitboard of the side to move."""
        return self.black if self.to_move is Color.BLACK else self.white

    @property
    def theirs(self) -> int:
        return self.white if self.to_move is Color.BLACK else self.black

    @property
    def legal_moves(self) -> list[Square]:
        """Empty when the side to move must pass, or the game is over."""
        return squares_in(bitboard.legal_moves(self.mine, self.theirs))

    def moves_for(self, color: Color) -> list[Square]:
        """The legal moves that a side would have if it were to move."""
        return Position(self.black, self.white, Color(color)).legal_moves

    @property
    def size(self) -> int:
        """The number of rows, which is also that of columns."""
        return 8

    def grid(self, black: Any = 1, white: Any = -1, empty: Any = 0) -> list[list[Any]]:
        """A new list of rows, from the top, with these values for the squares."""
        cells = [black if self.black >> n & 1 else white if self.white >> n & 1 else empty for n in range(64)]
        return [cells[at : at + 8] for at in range(0, 64, 8)]

    @property
    def is_over(self) -> bool:
        return not (
            bitboard.legal_moves(self.black, self.white) or bitboard.legal_moves(self.white, self.black)
        )

    @property
    def empties(self) -> int:
        return 64 - (self.black | self.white).bit_count()

    def count(self, color: Color) -> int:
        return (self.black if Color(color) is Color.BLACK else self.white).bit_count()

    def margin(self, color: Color) -> int:
        """The lead of `color` if the game ended here, with the empty squares going to the winner."""
        lead = bitboard.final_margin(self.black, self.white)
        return lead if Color(color) is Color.BLACK else -lead

    def at(self, square: AnySquare) -> Color | None:
        bit = 1 << Square(square)
        return Color.BLACK if bit & self.black else Color.WHITE if bit & self.white else None

    def play(self, square: AnySquare) -> "Position":
        """The position after a move, with the other side to move even if it must then pass."""
        square = square if type(square) is Square else Square(square)
        mine, theirs, placed = self.mine, self.theirs, 1 << square
        if placed & (mine | theirs):
            raise IllegalMoveError(f"{square} is already taken")
        flipped = bitboard.flips(mine, theirs, square)
        if not flipped:
            raise IllegalMoveError(f"{square} flips nothing for {self.to_move}")
        if self.to_move is Color.BLACK:
            return Position(mine | flipped | placed, theirs ^ flipped, Color.WHITE)
        return Position(theirs ^ flipped, mine | flipped | placed, Color.BLACK)

    def pass_turn(self) -> "Position":
        if bitboard.legal_moves(self.mine, self.theirs):
            raise IllegalMoveError(f"{self.to_move} has a legal move and may not pass")
        return Position(self.black, self.white, self.to_move.opponent)

    def diagram(self) -> str:
        """The board as nine lines of text."""
        marks = str(self)
        rows = (f"{row + 1} {' '.join(marks[8 * row : 8 * row + 8])}" for row in range(8))
        return "\n".join(["  a b c d e f g h", *rows])

    def __str__(self) -> str:
        marks = ("X" if self.black >> n & 1 else "O" if self.white >> n & 1 else "-" for n in range(64))
        return f"{''.join(marks)} {'X' if self.to_move is Color.BLACK else 'O'}"

    def __repr__(self) -> str:
        return f"Position.parse({str(self)!r})"


_set_black, _set_white, _set_to_move = (
    vars(Position)[name].__set__ for name in ("black", "white", "to_move")
)
START = Position()
