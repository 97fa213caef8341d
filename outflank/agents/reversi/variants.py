"""The boards that kernels play on. A smaller one lies in the top left corner of the usual bitboards.

A kernel is told which by its number, the `variant`, which is 0 for the usual game.
"""

import numpy as np

from outflank.agents.reversi.board import count, legal_moves
from outflank.games.reversi import Position, Square
from outflank.games.reversi.board import Board, board_of
from outflank.kernels.jit import helper

BOARDS = [board_of(size, is_reversed) for size in (8, 6, 4) for is_reversed in (False, True)]


def widened(bits: int, board: Board) -> int:
    """One of the board's own bitboards, with rows of eight."""
    if board.size == 8:
        return bits
    return sum((bits >> board.size * row & (1 << board.size) - 1) << 8 * row for row in range(board.size))


def discs_of(position: Position) -> tuple[int, int]:
    """The mover's and the opponent's, as kernels take them."""
    return widened(position.mine, position.board), widened(position.theirs, position.board)


def square_of(number: int, board: Board) -> Square:
    """From a kernel's number for it."""
    return board.squares[number // 8 * board.size + number % 8]


_ON_THE_BOARD = np.array([widened(board.full, board) for board in BOARDS], np.uint64)
_AREAS = np.array([board.area for board in BOARDS], np.int64)
_SIGNS = np.array([-1 if board.is_reversed else 1 for board in BOARDS], np.int64)


@helper
def moves_in(variant: int, mine: int, theirs: int) -> int:
    moves: int = legal_moves(mine, theirs) & _ON_THE_BOARD[variant]
    return moves


@helper
def margin_in(variant: int, mine: int, theirs: int) -> int:
    """My lead when the game is over. Empty squares go to the winner."""
    own, other = count(mine), count(theirs)
    if own == other:
        return 0
    margin: int = _SIGNS[variant] * (
        _AREAS[variant] - 2 * other if own > other else 2 * own - _AREAS[variant]
    )
    return margin
