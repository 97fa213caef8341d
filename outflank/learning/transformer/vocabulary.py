"""The vocabularies of the two games that a language model can learn: Reversi and Go."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal, TypeAlias

from outflank.games.checked_state import CheckedState
from outflank.games.go import state as go
from outflank.games.go.sgf import HEADER
from outflank.games.registry import default_rules
from outflank.games.reversi import START
from outflank.games.reversi.square import NAMES
from outflank.games.reversi.symmetry import SYMMETRIES, opening_with_f5, transformed

Moves: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Vocabulary:
    """The moves that a model of one game can write, and how they are named. The rules are in `start`."""

    game: Literal["reversi", "go"]
    start: CheckedState
    board_size: int
    move_names: Sequence[str]
    longest_game: int
    """The most moves of a game that a model sees."""
    may_stop_early: bool
    """Whether a record may end while there are legal moves, as most records of Go do."""
    sgf_header: str
    symmetries: Sequence[Sequence[int]]
    """Those that keep the starting position. Each gives the image of every move."""

    def canonical(self, moves: Moves) -> Moves:
        """Equal for games that are rotations or reflections of each other."""
        return min(image_of(moves, symmetry) for symmetry in self.symmetries)

    def legal_length(self, moves: Sequence[int]) -> tuple[int, CheckedState]:
        """How many moves are legal before the first that is not, and the state after them."""
        state = self.start
        for played, move in enumerate(moves):
            if move not in state.legal_moves:
                return played, state
            state = state.play(move)
        return len(moves), state

    def random_game(self, rng: Random, length: int | None = None) -> Moves:
        state = self.start
        moves: list[int] = []
        while len(moves) < (length or self.longest_game) and not state.is_over:
            move = int(rng.choice(state.legal_moves))
            moves.append(move)
            state = state.play(move)
        return tuple(moves)


def image_of(moves: Moves, symmetry: Sequence[int]) -> Moves:
    return tuple(symmetry[move] for move in moves)


def folded(moves: Moves) -> Moves:
    """A game of Reversi, turned or mirrored so that it opens with f5."""
    return tuple(opening_with_f5(bytes(moves)))


def _go_symmetry(number: int) -> list[int]:
    """The three bits of `number` mirror the rows, mirror the columns, and swap rows with columns."""
    images = []
    for point in range(go.PASS):
        row, column = divmod(point, go.SIZE)
        if number & 1:
            row = go.SIZE - 1 - row
        if number & 2:
            column = go.SIZE - 1 - column
        if number & 4:
            row, column = column, row
        images.append(go.SIZE * row + column)
    return [*images, go.PASS]


REVERSI = Vocabulary(
    game="reversi",
    start=default_rules().start,
    board_size=8,
    move_names=NAMES,
    longest_game=60,
    may_stop_early=False,
    sgf_header="(;GM[2]FF[4]SZ[8]",
    symmetries=[symmetry for symmetry in SYMMETRIES if transformed(START, symmetry) == START],
)
GO = Vocabulary(
    game="go",
    start=go.GoState(),
    board_size=go.SIZE,
    move_names=go.NAMES,
    longest_game=191,
    may_stop_early=True,
    sgf_header=HEADER,
    symmetries=[_go_symmetry(number) for number in range(8)],
)
BY_GAME = {vocabulary.game: vocabulary for vocabulary in (REVERSI, GO)}
