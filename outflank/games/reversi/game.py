"""A game: a start, the moves since, and the forced passes between them."""

import re
from collections.abc import Iterable

from outflank.games.reversi.board import USUAL
from outflank.games.reversi.position import START, Position
from outflank.games.reversi.square import AnySquare, Square
from outflank.games.terms import Color, IllegalMoveError, winner_by

# For the usual board.
transcript, squares_of = USUAL.transcript, USUAL.moves_of


def after_forced_pass(position: Position) -> Position:
    mine, theirs = position.mine, position.theirs
    if position.board.legal_moves(mine, theirs) or not position.board.legal_moves(theirs, mine):
        return position
    return position.pass_turn()


class Game:
    """Makes forced passes itself, so `position.legal_moves` is empty only when the game is over.

    `start` and `moves` may be text, as in `Game(moves="f5d6")`.
    """

    def __init__(self, start: Position | str | None = None, moves: Iterable[AnySquare] = ()) -> None:
        self.start = Position.parse(start) if isinstance(start, str) else start or START
        self.position = after_forced_pass(self.start)
        self.moves: list[Square] = []
        if isinstance(moves, str):
            moves = re.findall(r"(?s).(?:1\d|.)?", moves)
        for move in moves:
            self.play(move)

    def play(self, square: AnySquare) -> None:
        """Makes a move, which changes the game."""
        try:
            move = self.start.board.square(square)
            self.position = after_forced_pass(self.position.play(move))
        except ValueError as error:
            cause = "the game is already over" if self.is_over else error
            raise IllegalMoveError(f"move {len(self.moves) + 1}: {cause}") from None
        self.moves.append(move)

    @property
    def transcript(self) -> str:
        """The moves as text, such as "f5d6c3"."""
        return self.start.board.transcript(self.moves)

    @property
    def is_over(self) -> bool:
        """Whether neither side has a move."""
        return self.position.is_over

    @property
    def winner(self) -> Color | None:
        """None in a draw, and until the game is over."""
        return winner_by(self.position.margin(Color.BLACK)) if self.is_over else None
