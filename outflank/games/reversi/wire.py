"""Reversi in messages. On the usual board they hold bitboards, and squares as bytes."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, TypeAlias

from msgspec import Meta

from outflank.games.checked_state import CheckedState
from outflank.games.look import Look
from outflank.games.reversi.board import Board
from outflank.games.reversi.position import START, Position, usual_position
from outflank.games.reversi.square import Square, squares_in
from outflank.games.reversi.state import ReversiState
from outflank.games.rules import Rules
from outflank.games.terms import COLORS, Color
from outflank.games.wire import AnyTurnRow, Bitboards, Count, GameCopy, Row, Seconds, TurnRow, Wire

Bitboard: TypeAlias = Annotated[int, Meta(ge=0)]  # msgpack itself stops at 64 bits

_START_TEXT = str(START)
_ALL_SQUARES = bytes(range(64))
_MOVE = re.compile(r"[a-p]\d\d?(?![a-z0-9])", re.IGNORECASE)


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

    def __init__(self, rules: Rules, start: str, seat: int) -> None:
        self.start = START if start == _START_TEXT else Position.parse(start)
        self._color = COLORS[seat]

    def follow(self, row: Any) -> tuple[Any, list[Any], Sequence[int]]:
        return usual_position(row.black, row.white, self._color), squares_in(row.legal), row.moves


class AnyBoardWire(Wire):
    """Agents get a `Position` and its `Square`s, while the messages are those of any game."""

    move_noun = "a square"

    def __init__(self, rules: Rules, board: Board) -> None:
        super().__init__(rules)
        self._board, self.move_type = board, board.square_type

    def turn_row(self, game: int, state: Any, moves: Sequence[int], told: int, made: int) -> AnyTurnRow:
        return TurnRow(game, len(moves), list(map(int, state.legal_moves)), moves[told:])

    def are_moves(self, numbers: Sequence[int]) -> bool:
        return not numbers or (min(numbers) >= 0 and max(numbers) < self._board.area)

    def exec_request(self, position: Any, clocks: list[str]) -> str:
        return " ".join([str(position), *clocks])

    def exec_move(self, position: Any, line: str) -> str | None:
        word = _MOVE.match(line)
        return word[0] if word and word[0].lower() in self._board.numbers else None

    def seat_to_move(self, position: Position) -> int:
        return COLORS.index(position.to_move)

    def listed(self, moves: Sequence[int]) -> list[Square]:
        squares = self._board.squares
        return [squares[move] for move in moves]

    def history(self, start: Position, moves: Sequence[int]) -> list[tuple[Color | None, Any]]:
        position, history = start, list[tuple[Color | None, Square | None]]()
        for move in (*self.listed(moves), None):
            if not (position.legal_moves or position.is_over):
                history.append((position.to_move, None))
                position = position.pass_turn()
            if move is not None:
                history.append((position.to_move, move))
                position = position.play(move)
        return history

    def read_move(self, answer: Any, position: Position) -> int:
        return int(self._board.square(answer))

    def read_line(self, line: Iterable[Any], position: Position) -> list[int]:
        return [int(self._board.square(move)) for move in line]


class UsualBoardWire(AnyBoardWire):
    """Replaces the general messages with Reversi's own."""

    row_type = ReversiTurnRow
    copy_type = _ReversiCopy
    new_history = bytearray

    def start_text(self, set_up: str | None) -> str:
        return set_up or _START_TEXT

    def turn_row(self, game: int, state: Any, moves: Sequence[int], told: int, made: int) -> ReversiTurnRow:
        return ReversiTurnRow(game, len(moves), state.black, state.white, state.legal, bytes(moves))

    def problem_with(self, rows: Sequence[Any]) -> str | None:
        for row in rows:
            if row.black & row.white or row.legal & (row.black | row.white) or not row.legal:
                return "a turn's bitboards overlap, or it has no legal move"
            if row.moves.translate(None, _ALL_SQUARES):
                return "a list of moves holds a number that is not a square"
        return None

    def bitboards(self, state: CheckedState, moves: Sequence[int]) -> Bitboards:
        assert isinstance(state, ReversiState)
        return Bitboards((state.black, state.white), bytes(moves), state.flipped)

    def look_of(self, bitboards: Bitboards) -> Look:
        last = bitboards.moves[-1] if bitboards.moves else None
        return ReversiState(*bitboards.discs, 0, 0, last, bitboards.flipped).look
