"""Reversi behind the game interface, on any of its boards."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from outflank.games.checked_state import CheckedState
from outflank.games.registry import rules_for
from outflank.games.reversi import symmetry
from outflank.games.reversi.board import USUAL, Board, board_of
from outflank.games.reversi.game import Game
from outflank.games.reversi.position import Position
from outflank.games.reversi.state import ReversiState, advance
from outflank.games.reversi.wire import AnyBoardWire, UsualBoardWire
from outflank.games.rules import Moves, Rules
from outflank.games.spec import DEFAULT_RULES, LARGE_REVERSI, SMALL_REVERSI, RulesSpec
from outflank.games.terms import Color
from outflank.games.wire import Wire
from outflank.support.errors import OutflankError
from outflank.support.files import DATA

SHIPPED_OPENINGS = DATA / "openings.txt"
_PLAIN_CHOICES = DATA / "plain_choices.txt"


class Reversi(Rules):
    """Agents get a `Position` and `Square`s. Games that are rotations or reflections count as the same."""

    margin_unit = "discs"
    has_forced_passes = True
    has_set_ups = True
    has_chance = False
    pack_moves = bytes

    def __init__(self, spec: RulesSpec, size: int = 8, reversed: bool = False) -> None:
        try:
            self.board = board = board_of(size, reversed)
        except ValueError as error:
            raise OutflankError(str(error)) from None
        super().__init__(RulesSpec(spec.target, board.options))
        self._first = Position.start(size, reversed)
        self.forfeit_margin = board.area
        self.margin_note = f"{'Fewer discs win. ' if reversed else ''}Empty squares count for the winner."
        if board is not USUAL:
            self.kind = SMALL_REVERSI if size <= 8 else LARGE_REVERSI

    def new_wire(self) -> Wire:
        return (UsualBoardWire if self.board is USUAL else AnyBoardWire)(self, self.board)

    def new_start(self) -> ReversiState:
        return ReversiState.of(self._first)

    def advance(self, plays: Sequence[tuple[Any, int]]) -> Sequence[CheckedState | None]:
        return advance(plays)

    def why_illegal(self, state: Any, move: int) -> str:
        if not 0 <= move < self.board.area:
            return "is not on the board"
        return "is on a square that is taken" if (state.black | state.white) >> move & 1 else "flips no disc"

    def description(self) -> str:
        return (
            f"The game is Reversi (Othello) on {self.board.size}x{self.board.size} squares. Black's discs are X, and "
            "White's are O. A move puts a disc on an empty square so that it encloses a straight line of the "
            "opponent's discs between itself and another of your own, in at least one of the eight directions. All "
            "enclosed discs are flipped. A player who has no move is passed over, and the game ends when neither has "
            f"one. Whoever then has {'fewer' if self.board.is_reversed else 'more'} discs wins. A move is written as "
            "its column's letter and its row's number."
        )

    def set_up(self, text: str) -> ReversiState:
        return ReversiState.of(self._parsed(text))

    def _parsed(self, set_up: str) -> Position:
        return Position.parse(set_up, self.board.is_reversed, size=self.board.size)

    def position_of(self, state: CheckedState) -> Position:
        assert isinstance(state, ReversiState)
        return state.position

    def state_of(self, position: Position) -> ReversiState:
        return ReversiState.of(position)

    def transcript(self, moves: Moves) -> str:
        return self.board.transcript(moves)

    def moves_of(self, transcript: str) -> bytes:
        return self.board.moves_of(transcript)

    def move_names(self, state: CheckedState, moves: Moves) -> list[str]:
        return [self.board.names[move] for move in moves]

    def written(self, set_up: str | None, moves: Moves) -> str:
        return self.board.transcript(moves)

    def illegal_move_name(self, move: int) -> str:
        return self.board.names[move] if 0 <= move < self.board.area else str(move)

    def page_script(self) -> str | None:
        return Path(__file__).with_name("page.js").read_text(encoding="utf-8")

    def game_key(self, set_up: str | None, moves: Moves) -> bytes:
        return symmetry.game_key(self._parsed(set_up) if set_up else self._first, bytes(moves))

    def position_key(self, state: CheckedState) -> Hashable:
        return symmetry.position_key(self.position_of(state))

    def moves_in_the_other(self, moves: Moves, state: CheckedState, other: CheckedState) -> bytes:
        position, image = self.position_of(state), self.position_of(other)
        tables = symmetry.symmetries_of(self.board.size)
        return bytes(moves).translate(next(s for s in tables if symmetry.transformed(position, s) == image))

    def default_openings(self, wanted: int, seed: int) -> list[str]:
        if self.board is not USUAL:
            return super().default_openings(wanted, seed)
        return _lines_of(SHIPPED_OPENINGS)

    def trial_openings(self) -> Mapping[str, list[str]]:
        after_a_pass = list(islice(self._games_until(_follows_a_pass), 3))
        before_a_pass = [
            self.transcript(self.moves_of(game)[:-1]) for game in after_a_pass[:2]
        ]  # for a search
        return {
            "endgames": list(islice(self._games_until(lambda position: position.empties == 5), 2)),
            "passes": list(dict.fromkeys(after_a_pass + before_a_pass)),
        }

    def plain_choices(self) -> dict[str, int]:
        games = map(self.moves_of, _lines_of(_PLAIN_CHOICES) if self.board is USUAL else [])
        return {self.transcript(moves[:-1]): moves[-1] for moves in games}

    def opponents_moves(self, state: CheckedState) -> list[str]:
        position = self.position_of(state)
        return list(map(str, position.moves_for(position.to_move.opponent)))

    def timed_trial_opening(self) -> str:
        return next(self._games_until(lambda position: position.empties == min(24, self.board.area // 2)))

    def _games_until(self, suits: Callable[[Position], bool]) -> Iterator[str]:
        """Random games, cut off at the first position that suits."""
        rng = Random(0)
        while True:
            game = Game(self._first)
            while not (game.is_over or suits(game.position)):
                game.play(rng.choice(game.position.legal_moves))
            if not game.is_over:
                yield game.transcript


def _lines_of(file: Path) -> list[str]:
    return [line for line in file.read_text("utf-8").splitlines() if not line.startswith("#")]


def rules_on(board: Board) -> Rules:
    return rules_for(RulesSpec(DEFAULT_RULES, board.options))


def _follows_a_pass(position: Position) -> bool:
    """Until someone passes, Black moves whenever the number of empty squares is even."""
    is_early = position.empties > min(6, position.size - 2)
    return is_early and (position.to_move is Color.BLACK) != (position.empties % 2 == 0)
