"""Reversi as a `State`: bitboards, with forced passes already made."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from operator import attrgetter, not_
from typing import Any, Literal, Self

from msgspec import Struct

from outflank.games.checked_state import CheckedState
from outflank.games.look import Cell, Look
from outflank.games.reversi.board import USUAL, Board
from outflank.games.reversi.position import Position
from outflank.games.reversi.square import COLUMNS, Square
from outflank.games.terms import COLORS, IllegalMoveError

_BITS = tuple(1 << square for square in range(256))
_FEWEST_WORTH_ARRAYS = 24
_BLACK, _WHITE, _PLAYER = map(attrgetter, ("black", "white", "player"))
_DISC_COLORS = {"X": "#000000", "O": "#ffffff"}
_PIECES = tuple(Cell(letter, color, disc=True) for letter, color in _DISC_COLORS.items())


# A Struct, because the referee makes one for each move, and a dataclass is slower to make.
class ReversiState(CheckedState, Struct, gc=False):
    """Two bitboards and the side to move, which has a legal move unless the game is over."""

    black: int
    white: int
    player: int
    legal: int
    """The bitboard of the legal moves."""
    last: int | None = None
    flipped: int = 0
    board: Board = USUAL
    is_over: bool = False

    @classmethod
    def of(cls, position: Position) -> Self:
        state = cls(position.black, position.white, COLORS.index(position.to_move), 0, board=position.board)
        state.legal = position.board.legal_moves(position.mine, position.theirs)
        if not state.legal:
            state.pass_or_end()
        return state

    def pass_or_end(self) -> None:
        """Completes a new state whose side to move has turned out to have no legal move."""
        waiting, blocked = (self.black, self.white) if self.player else (self.white, self.black)
        self.legal = 0 if waiting | blocked == self.board.full else self.board.legal_moves(waiting, blocked)
        if self.legal:
            self.player = 1 - self.player
        else:
            self.is_over = True

    def __eq__(self, other: object) -> bool:
        """The last move is only for the look, so it does not count."""
        return isinstance(other, ReversiState) and self.position == other.position

    def __hash__(self) -> int:
        return hash(self.position)

    @property
    def position(self) -> Position:
        return Position(self.black, self.white, COLORS[self.player], self.board)

    @property
    def legal_moves(self) -> list[Square]:
        return self.board.squares_in(self.legal)

    @property
    def score(self) -> int:
        return self.board.final_margin(self.black, self.white)

    @property
    def estimate(self) -> int:
        return self.board.estimate(self.black, self.white)

    def play(self, move: int) -> "ReversiState":
        after = _after(self, move)
        if after is None:
            raise IllegalMoveError(f"{move} is not a legal move")
        return after

    def move_name(self, move: int) -> str:
        return self.board.names[move]

    @property
    def look(self) -> Look:
        size, cells = self.board.size, [self._cell(square) for square in range(self.board.area)]
        return Look(
            rows=[cells[first : first + size] for first in range(0, len(cells), size)],
            background="#008700",
            column_labels=list(COLUMNS[:size]),
            row_labels=[str(row + 1) for row in range(size)],
            pieces=_PIECES,
            counts=(self.black.bit_count(), self.white.bit_count()),
        )

    def _cell(self, square: int) -> Cell:
        letter = ""
        if self.black >> square & 1:
            letter = "X"
        elif self.white >> square & 1:
            letter = "O"
        if square == self.last:
            return _shared_cell(square, letter, "last")
        return _shared_cell(square, letter, "changed" if self.flipped >> square & 1 else "")

    def diagram(self) -> str:
        return self.position.diagram()

    def __str__(self) -> str:
        return str(self.position)


@cache
def _shared_cell(square: int, letter: str, mark: Literal["", "last", "changed"]) -> Cell:
    return Cell(letter, _DISC_COLORS.get(letter, ""), disc=bool(letter), move=square, mark=mark)


def advance(plays: Sequence[tuple[ReversiState, int]]) -> list[ReversiState | None]:
    """The state after each move, or None if it is illegal."""
    if len(plays) == 1:  # a comprehension would cost a call of its own
        return [_after(*plays[0])]
    if len(plays) >= _FEWEST_WORTH_ARRAYS and plays[0][0].board is USUAL:
        states, squares = zip(*plays)  # noqa: B905 - `strict` is slow
        if min(squares) >= 0 and max(squares) < 64:
            return _advance_as_arrays(states, squares)
    return [_after(state, square) for state, square in plays]


def _after(state: ReversiState, square: int) -> ReversiState | None:
    if not (0 <= square < 256 and state.legal & _BITS[square]):
        return None
    board = state.board
    flips, legal_moves = board.flips, board.legal_moves
    if state.player:
        flipped = flips(state.white, state.black, square)
        black, white = state.black ^ flipped, state.white | flipped | _BITS[square]
        after = ReversiState(black, white, 0, legal_moves(black, white), square, flipped, board)
    else:
        flipped = flips(state.black, state.white, square)
        black, white = state.black | flipped | _BITS[square], state.white ^ flipped
        after = ReversiState(black, white, 1, legal_moves(white, black), square, flipped, board)
    if not after.legal:
        after.pass_or_end()
    return after


def _advance_as_arrays(states: Sequence[ReversiState], squares: Sequence[int]) -> list[ReversiState | None]:
    from outflank.games.reversi import arrays  # NumPy is slow to import, and single games do without it

    before = [*map(_BLACK, states), *map(_WHITE, states), *map(_PLAYER, states), *squares]
    black, white, player, legal, flipped = arrays.after_moves(before)
    advanced: list[Any] = list(map(ReversiState, black, white, player, legal, squares, flipped))
    if not all(legal):
        for state in compress(advanced, map(not_, legal)):
            state.pass_or_end()
    return advanced if all(flipped) else [state if state.flipped else None for state in advanced]
