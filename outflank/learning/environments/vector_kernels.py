"""The compiled part of `VectorEnv`. `discs` has a row for each game: the mover's bitboard, and the opponent's."""

from typing import Any, TypeAlias

from numba import uint64
from numpy.typing import NDArray

from outflank.agents.reversi.board import ONE, any_of, bit, final_margin, legal_moves, play
from outflank.games.reversi import START
from outflank.kernels.jit import kernel

Array: TypeAlias = NDArray[Any]

_FIRST_MINE, _FIRST_THEIRS = uint64(START.mine), uint64(START.theirs)


@kernel("int64(uint64[:, ::1], int64[::1])")
def first_illegal(discs: Array, squares: Array) -> int:
    """The index of the first game whose move is illegal, or -1."""
    for game in range(len(discs)):
        square = squares[game]
        if not (0 <= square < 64 and legal_moves(discs[game, 0], discs[game, 1]) & bit(square)):
            return game
    return -1


@kernel("void(uint64[:, ::1], int8[::1], int64[::1], float32[::1], boolean[::1])")
def step(discs: Array, players: Array, squares: Array, rewards: Array, finished: Array) -> None:
    for game in range(len(discs)):
        opponent, mover = play(discs[game, 0], discs[game, 1], squares[game])
        if legal_moves(opponent, mover):
            discs[game, 0], discs[game, 1], players[game] = opponent, mover, 1 - players[game]
        elif legal_moves(mover, opponent):
            discs[game, 0], discs[game, 1] = mover, opponent
        else:
            rewards[game], finished[game] = max(-1, min(1, final_margin(mover, opponent))), True
            discs[game, 0], discs[game, 1], players[game] = _FIRST_MINE, _FIRST_THEIRS, 0


@kernel("void(uint64[:, ::1], float32[:, ::1], boolean[:, ::1])")
def observe(discs: Array, observations: Array, legal: Array) -> None:
    for game in range(len(discs)):
        mine, theirs = discs[game, 0], discs[game, 1]
        moves = legal_moves(mine, theirs)
        for square in range(64):
            observations[game, square] = 1.0 if mine >> uint64(square) & ONE else 0.0
            observations[game, 64 + square] = 1.0 if theirs >> uint64(square) & ONE else 0.0
            legal[game, square] = moves >> uint64(square) & ONE


@kernel("void(uint64[:, ::1], float64[::1], int64[::1])")
def random_moves(discs: Array, chances: Array, squares: Array) -> None:
    for game in range(len(discs)):
        squares[game] = any_of(legal_moves(discs[game, 0], discs[game, 1]), chances[game])
