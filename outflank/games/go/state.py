"""Go on 19x19 as a `State`. A move is a point, counted along the rows, or `PASS`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase
from typing import Any

from sgfmill import boards

from outflank.games.checked_state import CheckedState

SIZE = 19
PASS = SIZE * SIZE
_LETTERS = ascii_lowercase[:SIZE]
NAMES = (*(column + row for row in _LETTERS for column in _LETTERS), "")
"""Each move as SGF writes it. A pass is the empty text."""

_EMPTY = "."
_STONES = "XO"
"""Black's and White's, by the number of the player."""


def _neighbours_of(point: int) -> list[int]:
    row, column = divmod(point, SIZE)
    beside = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
    return [SIZE * row + column for row, column in beside if 0 <= row < SIZE and 0 <= column < SIZE]


_NEIGHBOURS = [_neighbours_of(point) for point in range(PASS)]


@dataclass(frozen=True, slots=True)
class GoState(CheckedState):
    """A position under the simple ko rule, without self-capture or komi. Two passes in a row end the game."""

    board: str = _EMPTY * PASS
    """A character for each point: X for Black, O for White, or a dot."""
    player: int = 0
    ko: int | None = None
    """The point where the player may not capture back at once."""
    passes: int = 0
    """How many of the latest moves were passes."""

    @property
    def is_over(self) -> bool:
        return self.passes >= 2

    @property
    def legal_moves(self) -> Sequence[int]:
        return _LegalMoves(self)

    @property
    def score(self) -> int:
        """Black's lead by area, with every stone counted as alive."""
        counted = boards.Board(SIZE)
        black, white = (self._points_of(stone) for stone in _STONES)
        counted.apply_setup(black, white, [])
        return int(counted.area_score())

    def is_legal(self, move: int) -> bool:
        if self.is_over or not 0 <= move <= PASS:
            return False
        if move == PASS:
            return True
        if self.board[move] != _EMPTY or move == self.ko:
            return False
        for neighbour in _NEIGHBOURS[move]:
            if self.board[neighbour] == _EMPTY:
                return True
        is_self_capture = bool(_group_without_liberties(self.play(move).board, move))
        return not is_self_capture

    def play(self, move: int) -> "GoState":
        opponent = 1 - self.player
        if move == PASS:
            return GoState(self.board, opponent, passes=self.passes + 1)
        board = _with_point(self.board, move, _STONES[self.player])
        hostile = [point for point in _NEIGHBOURS[move] if board[point] == _STONES[opponent]]
        captured: set[int] = set()
        for point in hostile:
            captured |= _group_without_liberties(board, point)
        for point in captured:
            board = _with_point(board, point, _EMPTY)
        # A lone stone that took one stone, and has no other liberty, could be taken back for ever.
        is_ko = len(captured) == 1 and hostile == _NEIGHBOURS[move]
        return GoState(board, opponent, ko=captured.pop() if is_ko else None)

    def move_name(self, move: int) -> str:
        return "pass" if move == PASS else NAMES[move]

    def __str__(self) -> str:
        return "\n".join(self.board[first : first + SIZE] for first in range(0, PASS, SIZE))

    def _points_of(self, stone: str) -> list[tuple[int, int]]:
        return [divmod(point, SIZE) for point in range(PASS) if self.board[point] == stone]


class _LegalMoves(Sequence[int]):
    """Listed only on demand, so that `move in state.legal_moves` tests one point and not the whole board."""

    def __init__(self, state: GoState) -> None:
        self._state = state

    @cached_property
    def _moves(self) -> list[int]:
        return [move for move in range(PASS + 1) if self._state.is_legal(move)]

    def __contains__(self, move: Any) -> bool:
        return self._state.is_legal(move)

    def __getitem__(self, index: Any) -> Any:
        return self._moves[index]

    def __iter__(self) -> Iterator[int]:
        return iter(self._moves)

    def __len__(self) -> int:
        return len(self._moves)


def _with_point(board: str, point: int, content: str) -> str:
    return board[:point] + content + board[point + 1 :]


def _group_without_liberties(board: str, start: int) -> set[int]:
    """The stones that are connected to the one at `start`, or none if they have a liberty."""
    group, unvisited = {start}, [start]
    while unvisited:
        for point in _NEIGHBOURS[unvisited.pop()]:
            if board[point] == _EMPTY:
                return set()
            if board[point] == board[start] and point not in group:
                group.add(point)
                unvisited.append(point)
    return group
