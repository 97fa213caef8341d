"""Wipe-outs that are one or two moves away. An evaluation cannot see them, since having few discs is usually good."""

from numba import boolean, uint64

from outflank.agents.reversi.board import count, first, flips, legal_moves, play, without_first
from outflank.kernels.jit import helper, kernel

FEW_DISCS = 8
"""A side with more discs than this is hardly ever in danger."""
_FEW_DISCS_LEFT = 2


@helper
def _in_one_move(mine: int, theirs: int) -> bool:
    moves = legal_moves(mine, theirs)
    while moves and flips(mine, theirs, first(moves)) != theirs:
        moves = without_first(moves)
    return bool(moves)


@helper
def _has_no_escape(mine: int, theirs: int) -> bool:
    moves = legal_moves(mine, theirs)
    if not moves:
        return _in_one_move(theirs, mine)
    while moves:
        next_mine, next_theirs = play(mine, theirs, first(moves))
        if not _in_one_move(next_mine, next_theirs):
            return False
        moves = without_first(moves)
    return True


@kernel(boolean(uint64, uint64, uint64))
def can_force_wipe_out(mine: int, theirs: int, moves: int) -> bool:
    while moves:
        next_mine, next_theirs = play(mine, theirs, first(moves))
        if not next_mine or (count(next_mine) <= _FEW_DISCS_LEFT and _has_no_escape(next_mine, next_theirs)):
            return True
        moves = without_first(moves)
    return False
