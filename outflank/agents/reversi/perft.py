"""Leaf counts, the known answers that check move generation.

A forced pass uses one ply. A finished game is one leaf at its own depth and at every greater one.
"""

from outflank.agents.reversi.board import count, first, legal_moves, play, without_first
from outflank.games.reversi import START, Position
from outflank.kernels.jit import helper, kernel

# Compiled code defers Ctrl-C, so Python walks the plies above this depth.
_DEEPEST_KERNEL_CALL = 8


@helper
def _last_ply(mine: int, theirs: int) -> int:
    return max(count(legal_moves(mine, theirs)), 1)


@kernel("int64(uint64, uint64, int64)")
def _leaves(mine: int, theirs: int, depth: int) -> int:
    if depth <= 1:
        return _last_ply(mine, theirs) if depth else 1
    moves = legal_moves(mine, theirs)
    if not moves:
        return _leaves(theirs, mine, depth - 1) if legal_moves(theirs, mine) else 1
    total = 0
    while moves:
        next_mine, next_theirs = play(mine, theirs, first(moves))
        moves = without_first(moves)
        if depth == 2:
            total += _last_ply(next_mine, next_theirs)
        else:
            total += _leaves(next_mine, next_theirs, depth - 1)
    return total


def perft(depth: int, position: Position = START) -> int:
    if depth <= _DEEPEST_KERNEL_CALL or position.is_over:
        return _leaves(position.mine, position.theirs, depth)
    children = [position.play(move) for move in position.legal_moves] or [position.pass_turn()]
    return sum(perft(depth - 1, child) for child in children)
