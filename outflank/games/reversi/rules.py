"""Reversi behind the game interface."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from outflank.games.checked_state import CheckedState
from outflank.games.reversi import symmetry
from outflank.games.reversi.game import Game, squares_of, transcript
from outflank.games.reversi.position import START, Position
from outflank.games.reversi.square import NAMES
from outflank.games.reversi.state import ReversiState, advance
from outflank.games.reversi.wire import ReversiWire
from outflank.games.rules import Moves, Rules
from outflank.games.terms import Color
from outflank.support.files import DATA

SHIPPED_OPENINGS = DATA / "openings.txt"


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
