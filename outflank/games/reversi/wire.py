"""Reversi in messages: bitboards, and squares as bytes. These bytes are those of the first release."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from msgspec import Meta

from outflank.games.checked_state import CheckedState
from outflank.games.look import Look
from outflank.games.reversi.position import START, Position
from outflank.games.reversi.square import SQUARES, Square, squares_in
from outflank.games.reversi.state import ReversiState
from outflank.games.terms import Color
from outflank.games.wire import Bitboards, Count, GameCopy, Row, Seconds, Wire

if TYPE_CHECKING:
    from outflank.games.rules import Rules

Bitboard: TypeAlias = Annotated[int, Meta(ge=0)]  # msgpack itself stops at 64 bits

_START_TEXT = str(START)
_ALL_SQUARES = bytes(range(64))
_MOVE = re.compile(r"[a-h][1-8](?![a-z0-9])", re.IGNORECASE)


class ReversiTurnRow(Row):
    """A request for a move, with the whole board and all of the game's moves, which are at most 60 bytes."""

    game: Count
    ply: Count
    black: Bitboard
    white: Bitboard
    legal: Bitboard
    moves: Annotated[bytes, Meta(max_length=64)]
    time_allowed: Seconds | None = None
    clock: Seconds | None = None
    opponent_clock: Seconds | None = None


class _ReversiCopy(GameCopy):
    """Each row holds the whole position, so there is nothing to keep up."""

    def __init__(self, rules: "Rules", start: str, color: Color) -> None:
        self.start = START if start == _START_TEXT else Position.parse(start)
        self._color = color

    def follow(self, row: Any) -> tuple[Any, list[Any], Sequence[int]]:
        return Position(row.black, row.white, self._color), squares_in(row.legal), row.moves


class ReversiWire(Wire):
    """Replaces each of the general forms with Reversi's own."""

    row_type = ReversiTurnRow
    copy_type = _ReversiCopy
    move_type = Square
    move_noun = "a square"
    new_history = bytearray

    def start_text(self, set_up: str | None) -> str:
        return set_up or _START_TEXT

    def turn_row(self, game: int, state: Any, moves: Sequence[int], told: int) -> ReversiTurnRow:
        return ReversiTurnRow(game, len(moves), state.black, state.white, state.legal, bytes(moves))

    def problem_with(self, rows: Sequence[Any]) -> str | None:
        for row in rows:
            if row.black & row.white or row.legal & (row.black | row.white) or not row.legal:
                return "a turn's bitboards overlap, or it has no legal move"
            if row.moves.translate(None, _ALL_SQUARES):
                return "a list of moves holds a number that is not a square"
        return None

    def are_moves(self, numbers: Sequence[int]) -> bool:
        return not numbers or (min(numbers) >= 0 and max(numbers) < 64)

    def bitboards(self, state: CheckedState, moves: Sequence[int]) -> Bitboards:
        assert isinstance(state, ReversiState)
        return Bitboards((state.black, state.white), bytes(moves), state.flipped)

    def look_of(self, bitboards: Bitboards) -> Look:
        last = bitboards.moves[-1] if bitboards.moves else None
        return ReversiState(*bitboards.discs, 0, 0, last, bitboards.flipped).look

    def exec_request(self, position: Any, clocks: list[str]) -> str:
        return " ".join([str(position), *clocks])

    def exec_move(self, position: Any, line: str) -> str | None:
        return line[:2] if _MOVE.match(line) else None

    def color_to_move(self, position: Position) -> Color:
        return position.to_move

    def listed(self, moves: Sequence[int]) -> list[Square]:
        return [SQUARES[move] for move in moves]

    def read_move(self, answer: Any, position: Position) -> int:
        return int(Square(answer))

    def read_line(self, line: Iterable[Any], position: Position) -> list[int]:
        return [int(Square(move)) for move in line]
