"""Reversi behind the game interface. Its messages hold bitboards, and squares as bytes."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from msgspec import Meta

from outflank.games.checked_state import CheckedState
from outflank.games.look import Look
from outflank.games.reversi import symmetry
from outflank.games.reversi.game import Game, squares_of, transcript
from outflank.games.reversi.position import START, Position
from outflank.games.reversi.square import NAMES, SQUARES, Square, squares_in
from outflank.games.reversi.state import ReversiState, advance
from outflank.games.rules import Moves, Rules
from outflank.games.terms import Color
from outflank.games.wire import Bitboards, Count, GameCopy, Row, Seconds, Wire
from outflank.support.files import DATA

if TYPE_CHECKING:
    from outflank.games.rules import Rules

Bitboard: TypeAlias = Annotated[int, Meta(ge=0)]  # msgpack itself stops at 64 bits

_START_TEXT = str(START)
_ALL_SQUARES = bytes(range(64))
_MOVE = re.compile(r"[a-h][1-8](?![a-z0-9])", re.IGNORECASE)
SHIPPED_OPENINGS = DATA / "openings.txt"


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
        return int(Square(answer))

    def read_line(self, line: Iterable[Any], position: Position) -> list[int]:
        return [int(Square(move)) for move in line]


class Reversi(Rules):
    """Agents get a `Position` and `Square`s. Games that are rotations or reflections count as the same."""

    margin_unit = "discs"
    margin_note = "Empty squares count for the winner."
    has_forced_passes = True
    has_set_ups = True
    forfeit_margin = 64
    pack_moves = bytes
    wire_type = ReversiWire

    def new_start(self) -> ReversiState:
        return ReversiState.of(START)

    def advance(self, plays: Sequence[tuple[Any, int]]) -> Sequence[CheckedState | None]:
        return advance(plays)

    def why_illegal(self, state: Any, move: int) -> str:
        if not 0 <= move < 64:
            return "is not on the board"
        return "is on a square that is taken" if (state.black | state.white) >> move & 1 else "flips no disc"

    def set_up(self, text: str) -> ReversiState:
        return ReversiState.of(Position.parse(text))

    def position_of(self, state: CheckedState) -> Position:
        assert isinstance(state, ReversiState)
        return state.position

    def state_of(self, position: Position) -> ReversiState:
        return ReversiState.of(position)

    def transcript(self, moves: Moves) -> str:
        return transcript(moves)

    def moves_of(self, transcript: str) -> bytes:
        return squares_of(transcript)

    def move_names(self, state: CheckedState, moves: Moves) -> list[str]:
        return [NAMES[move] for move in moves]

    def written(self, set_up: str | None, moves: Moves) -> str:
        return transcript(moves)

    def illegal_move_name(self, move: int) -> str:
        return NAMES[move] if 0 <= move < 64 else str(move)

    def page_script(self) -> str:
        return Path(__file__).with_name("page.js").read_text(encoding="utf-8")

    def game_key(self, set_up: str | None, moves: Moves) -> bytes:
        return symmetry.game_key(Position.parse(set_up) if set_up else START, bytes(moves))

    def position_key(self, state: CheckedState) -> Hashable:
        return symmetry.position_key(self.position_of(state))

    def moves_in_the_other(self, moves: Moves, state: CheckedState, other: CheckedState) -> bytes:
        position, image = self.position_of(state), self.position_of(other)
        turning = next(s for s in symmetry.SYMMETRIES if symmetry.transformed(position, s) == image)
        return bytes(moves).translate(turning)

    def default_openings(self, wanted: int, seed: int) -> list[str]:
        return [line for line in SHIPPED_OPENINGS.read_text("utf-8").splitlines() if not line.startswith("#")]

    def trial_openings(self) -> Mapping[str, list[str]]:
        return {
            "endgames": list(islice(_games_until(lambda position: position.empties == 5), 2)),
            "passes": list(islice(_games_until(_follows_a_pass), 3)),
        }

    def timed_trial_opening(self) -> str:
        return next(_games_until(lambda position: position.empties == 24))


def _games_until(suits: Callable[[Position], bool]) -> Iterator[str]:
    """Random games, cut off at the first position that suits."""
    rng = Random(0)
    while True:
        game = Game()
        while not (game.is_over or suits(game.position)):
            game.play(rng.choice(game.position.legal_moves))
        if not game.is_over:
            yield game.transcript


def _follows_a_pass(position: Position) -> bool:
    """Until someone passes, Black moves whenever the number of empty squares is even."""
    return position.empties > 6 and (position.to_move is Color.BLACK) != (position.empties % 2 == 0)
