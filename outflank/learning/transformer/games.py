"""The two games that a language model can learn, as far as it needs them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Protocol, TypeAlias

from outflank.games.go import board as go
from outflank.games.go.sgf import HEADER
from outflank.games.reversi import START, Game
from outflank.games.reversi.square import NAMES
from outflank.games.reversi.symmetry import SYMMETRIES, transformed

Moves: TypeAlias = tuple[int, ...]


class Board(Protocol):
    @property
    def mover(self) -> str: ...
    def is_legal(self, move: int) -> bool: ...
    def legal_moves(self) -> Sequence[int]: ...
    def play(self, move: int) -> None: ...


class _ReversiBoard(Game):
    @property
    def mover(self) -> str:
        return self.position.to_move[0].upper()

    def is_legal(self, move: int) -> bool:
        return move in self.position.legal_moves

    def legal_moves(self) -> Sequence[int]:
        return self.position.legal_moves

    def play(self, move: int | str) -> None:
        super().play(move)


@dataclass(frozen=True)
class Rules:
    name: str
    size: int
    move_names: Sequence[str]
    longest: int
    """The most moves of a game that a model sees."""
    may_stop_early: bool
    sgf_header: str
    symmetries: Sequence[Sequence[int]]
    """Those that keep the starting position."""
    new_board: Callable[[], Board]

    def canonical(self, moves: Moves) -> Moves:
        return min(tuple(symmetry[move] for move in moves) for symmetry in self.symmetries)

    def legal_length(self, moves: Sequence[int]) -> tuple[int, Board]:
        """How many moves are legal before the first that is not, and the board after them."""
        board = self.new_board()
        for played, move in enumerate(moves):
            if not board.is_legal(move):
                return played, board
            board.play(move)
        return len(moves), board

    def random_game(self, rng: Random, length: int | None = None) -> Moves:
        board, moves = self.new_board(), list[int]()
        while len(moves) < (length or self.longest) and (legal := board.legal_moves()):
            moves.append(int(rng.choice(legal)))
            board.play(moves[-1])
        return tuple(moves)


def _go_image(point: int, symmetry: int) -> int:
    row, column = (
        go.SIZE - 1 - at if symmetry & flip else at
        for at, flip in zip(divmod(point, go.SIZE), (1, 2), strict=True)
    )
    return go.SIZE * column + row if symmetry & 4 else go.SIZE * row + column


REVERSI = Rules(
    "reversi", 8, NAMES, 60, False, "(;GM[2]FF[4]SZ[8]",
    [symmetry for symmetry in SYMMETRIES if transformed(START, symmetry) == START], _ReversiBoard,
)  # fmt: skip
GO = Rules(
    "go", go.SIZE, go.NAMES, 191, True, HEADER,
    [[*(_go_image(point, symmetry) for point in range(go.PASS)), go.PASS] for symmetry in range(8)], go.Board,
)  # fmt: skip
BY_NAME = {rules.name: rules for rules in (REVERSI, GO)}
