"""The vocabularies of the two games that a language model can learn: Reversi and Go."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal, TypeAlias

from outflank.games.checked_state import CheckedState
from outflank.games.go.rules import go_rules
from outflank.games.go.sgf import point_names
from outflank.games.go.state import GoState
from outflank.games.registry import default_rules
from outflank.games.reversi import START
from outflank.games.reversi.square import NAMES
from outflank.games.reversi.symmetry import SYMMETRIES, opening_with_f5, transformed
from outflank.games.rules import Rules

Moves: TypeAlias = tuple[int, ...]

_GO_SIZE = 19
GO_PASS = _GO_SIZE * _GO_SIZE


@dataclass(frozen=True)
class Vocabulary:
    """The moves that a model of one game can write, and how they are named."""

    game: Literal["reversi", "go"]
    rules: Rules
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
        state = self.rules.start
        for played, move in enumerate(moves):
            (after,) = self.rules.advance([(state, move)])
            if after is None:
                return played, state
            state = after
        return len(moves), state

    def random_game(self, rng: Random, length: int | None = None) -> Moves:
        state = self.rules.start
        moves: list[int] = []
        while len(moves) < (length or self.longest_game) and not state.is_over:
            move = int(rng.choice(state.sensible_moves()))
            moves.append(move)
            state = state.play(move)
        return tuple(moves)


def image_of(moves: Moves, symmetry: Sequence[int]) -> Moves:
    return tuple(symmetry[move] for move in moves)


def folded(moves: Moves) -> Moves:
    """A game of Reversi, turned or mirrored so that it opens with f5."""
    return tuple(opening_with_f5(bytes(moves)))


def handicap_as_moves(start: GoState) -> Moves | None:
    """Black's stones with White's passes between them, or None for a set-up that is no handicap."""
    black, white = start.stones
    if white or start.player != bool(black):
        return None
    return tuple(start.as_moves())


def is_even(moves: Sequence[int]) -> bool:
    """Whether a game has no handicap."""
    return len(moves) < 2 or moves[1] != GO_PASS


def _go_symmetry(number: int) -> list[int]:
    """The three bits of `number` mirror the rows, mirror the columns, and swap rows with columns."""
    images = []
    for point in range(GO_PASS):
        row, column = divmod(point, _GO_SIZE)
        if number & 1:
            row = _GO_SIZE - 1 - row
        if number & 2:
            column = _GO_SIZE - 1 - column
        if number & 4:
            row, column = column, row
        images.append(_GO_SIZE * row + column)
    return [*images, GO_PASS]


REVERSI = Vocabulary(
    game="reversi",
    rules=default_rules(),
    board_size=8,
    move_names=NAMES,
    longest_game=60,
    may_stop_early=False,
    sgf_header="(;GM[2]FF[4]SZ[8]",
    symmetries=[symmetry for symmetry in SYMMETRIES if transformed(START, symmetry) == START],
)
GO = Vocabulary(
    game="go",
    rules=go_rules(_GO_SIZE),
    board_size=_GO_SIZE,
    move_names=point_names(_GO_SIZE),
    longest_game=255,
    may_stop_early=True,
    sgf_header="(;GM[1]FF[4]SZ[19]",
    symmetries=[_go_symmetry(number) for number in range(8)],
)
BY_GAME = {vocabulary.game: vocabulary for vocabulary in (REVERSI, GO)}
