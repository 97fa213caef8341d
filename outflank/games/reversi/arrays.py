"""Moves and flips on many boards at once, as NumPy arrays of bitboards."""

import struct
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.games.reversi.bitboard import FULL, INNER_COLUMNS

Bitboards: TypeAlias = NDArray[np.uint64]

# A row for each of the four lines through a square. A sideways run must not wrap round the edge.
_STEPS = np.array([[1], [7], [8], [9]], np.uint64)
_DOUBLE_STEPS = 2 * _STEPS
_FLIPPABLE = np.array([[INNER_COLUMNS], [INNER_COLUMNS], [FULL], [INNER_COLUMNS]], np.uint64)
_ONE = np.uint64(1)


def _runs(starts: Bitboards, theirs: Bitboards) -> tuple[Bitboards, Bitboards]:
    """For each line, the runs of their discs that begin next to `starts`, towards h8 and towards a1."""
    flippable = theirs & _FLIPPABLE
    up, down = starts << _STEPS & flippable, starts >> _STEPS & flippable
    up |= up << _STEPS & flippable
    down |= down >> _STEPS & flippable
    pairs_up = flippable << _STEPS & flippable
    pairs_down = pairs_up >> _STEPS
    for _ in range(2):  # a run has at most six discs
        up |= up << _DOUBLE_STEPS & pairs_up
        down |= down >> _DOUBLE_STEPS & pairs_down
    return up, down


def _on_any_line(bits: Bitboards) -> Bitboards:
    return np.asarray(np.bitwise_or.reduce(bits))


def legal_moves(mine: Bitboards, theirs: Bitboards) -> Bitboards:
    up, down = _runs(mine, theirs)
    return _on_any_line(up << _STEPS | down >> _STEPS) & ~(mine | theirs)


def flips(mine: Bitboards, theirs: Bitboards, placed: Bitboards) -> Bitboards:
    """A move that is not legal flips nothing."""
    up, down = _runs(placed & ~(mine | theirs), theirs)
    return _on_any_line(up * (up << _STEPS & mine != 0) | down * (down >> _STEPS & mine != 0))


def after_moves(columns: Sequence[int]) -> list[list[int]]:
    """From all the boards' black discs, then their white discs, their players and their moves.

    Returns the discs anew, the other players, those players' legal moves, and the flips.
    """
    packed = struct.pack(f"{len(columns)}Q", *columns)  # NumPy is slower at reading Python's ints
    black, white, player, moves = np.frombuffer(packed, np.uint64).reshape(4, -1)
    swap = (black ^ white) * player
    mine, theirs = black ^ swap, white ^ swap
    flipped = flips(mine, theirs, placed := _ONE << moves)
    mine, theirs = mine | flipped | placed, theirs ^ flipped
    swap = (mine ^ theirs) * player
    after = mine ^ swap, theirs ^ swap, player ^ _ONE, legal_moves(theirs, mine), flipped
    return [column.tolist() for column in after]
