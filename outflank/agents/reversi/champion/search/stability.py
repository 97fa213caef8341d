"""Discs that can never be flipped, which cap the opponent's score."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic

from outflank.agents.reversi.board import count
from outflank.agents.reversi.champion.search.ordering import NO_SQUARES
from outflank.agents.reversi.vector import DIRECTIONS, steps
from outflank.games.reversi.bitboard import FULL, ray
from outflank.kernels.jit import helper
from outflank.kernels.vector import WORD, call_llvm, constant_lanes, in_every_lane, typed


def _with_room(squares: int, sign: int) -> list[int]:
    """In each lane, the squares from which the line runs on for that many more."""
    return [
        sum(1 << at for at in range(64) if len(ray(at, sign * down, sign * right)) >= squares)
        for down, right in DIRECTIONS
    ]


def _emit_sheltered(builder: Any, empty: Any, stable: Any) -> Any:
    """The squares where each line is full, or ends there, or has a stable disc beside them."""
    open_lines = in_every_lane(builder, empty)
    for squares in (1, 2, 4):
        up = builder.shl(builder.and_(open_lines, constant_lanes(_with_room(squares, 1))), steps(squares))
        down = builder.lshr(builder.and_(open_lines, constant_lanes(_with_room(squares, -1))), steps(squares))
        open_lines = builder.or_(open_lines, builder.or_(up, down))
    ends = constant_lanes(
        FULL ^ (up & down) for up, down in zip(_with_room(1, 1), _with_room(1, -1), strict=True)
    )
    anchors = in_every_lane(builder, stable)
    # A shift that wraps round the board lands on a line's end, which is sheltered anyway.
    beside = builder.or_(builder.shl(anchors, steps(1)), builder.lshr(anchors, steps(1)))
    lanes = builder.or_(builder.or_(builder.not_(open_lines), ends), beside)
    return call_llvm(builder, "llvm.vector.reduce.and.v4i64", WORD, lanes)


def _sheltered(typing: Any, empty: Any, stable: Any) -> Any:
    return typed(types.uint64(types.uint64, types.uint64), _emit_sheltered)


sheltered: Callable[[int, int], int] = intrinsic(_sheltered)


@helper
def highest_possible(mine: int, theirs: int, empties: int, threshold: int) -> int:
    """A bound on my final margin. It is worked out only if it has a fair chance of being under the threshold."""
    if threshold < 2 * empties - 6 or 64 - 2 * count(theirs) > threshold:
        return 64
    empty, stable = ~(mine | theirs), NO_SQUARES
    while True:
        more = theirs & sheltered(empty, stable)
        if more == stable:
            return 64 - 2 * count(stable)
        stable = more
