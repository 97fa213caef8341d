"""Move generation and flipping as LLVM vector code.

The four line directions are the lanes of one `<4 x i64>`. Shifting the lanes left walks towards h8, and
shifting them right walks towards a1.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from outflank.games.reversi.bitboard import FULL, INNER_COLUMNS, ray
from outflank.kernels.vector import LANES, WORD, ZERO, constant_lanes, in_every_lane, typed, union

DIRECTIONS = ((0, 1), (1, -1), (1, 0), (1, 1))  # rows down, columns right


def steps(squares: int) -> Any:
    return constant_lanes(squares * (8 * down + right) for down, right in DIRECTIONS)


def _rays(builder: Any, square: Any, sign: int) -> Any:
    """The squares seen from `square` in each lane, towards h8 (sign 1) or a1 (sign -1)."""
    name = "rays_towards_h8" if sign > 0 else "rays_towards_a1"
    table = builder.module.globals.get(name)
    if table is None:
        rows = []
        for at in range(64):
            rows.append(constant_lanes(sum(ray(at, sign * down, sign * right)) for down, right in DIRECTIONS))
        table = cgutils.global_constant(builder, name, ir.Constant(ir.ArrayType(LANES, 64), rows))
    return builder.load(builder.gep(table, [ir.Constant(WORD, 0), square]))


def _beyond_runs(builder: Any, shift: Callable[[Any, Any], Any], mine: Any, flippable: Any) -> Any:
    """The square after each run of flippable discs that starts next to one of mine."""
    run = builder.and_(flippable, shift(mine, steps(1)))
    run = builder.or_(run, builder.and_(flippable, shift(run, steps(1))))
    pairs = builder.and_(flippable, shift(flippable, steps(1)))
    for _ in range(2):  # two discs at a time, up to the longest run of six
        run = builder.or_(run, builder.and_(pairs, shift(run, steps(2))))
    return shift(run, steps(1))


def _emit_legal_moves(builder: Any, mine: Any, theirs: Any) -> Any:
    no_wrapping = constant_lanes(INNER_COLUMNS if right else FULL for _, right in DIRECTIONS)
    flippable = builder.and_(in_every_lane(builder, theirs), no_wrapping)
    own = in_every_lane(builder, mine)
    beyond = builder.or_(
        _beyond_runs(builder, builder.shl, own, flippable),
        _beyond_runs(builder, builder.lshr, own, flippable),
    )
    return builder.and_(union(builder, beyond), builder.not_(builder.or_(mine, theirs)))


def _emit_flips(builder: Any, mine: Any, theirs: Any, square: Any) -> Any:
    """On each ray, the discs before the first square that is not theirs flip if that square is mine."""
    own = in_every_lane(builder, mine)
    not_theirs = in_every_lane(builder, builder.not_(theirs))

    def if_mine(stop: Any, run: Any) -> Any:
        return builder.select(builder.icmp_unsigned("!=", builder.and_(stop, own), ZERO), run, ZERO)

    rays = _rays(builder, square, 1)
    stops = builder.and_(rays, not_theirs)
    lowest = builder.and_(stops, builder.sub(ZERO, stops))
    towards_h8 = if_mine(lowest, builder.and_(rays, builder.sub(lowest, constant_lanes([1] * 4))))

    rays = _rays(builder, square, -1)
    shadow = builder.and_(rays, not_theirs)
    for squares in (1, 2, 4):  # AVX2 cannot find a lane's highest bit, so smear it down the ray
        shadow = builder.or_(shadow, builder.lshr(shadow, steps(squares)))
    highest = builder.and_(rays, builder.xor(shadow, builder.lshr(shadow, steps(1))))
    towards_a1 = if_mine(highest, builder.xor(rays, builder.and_(rays, shadow)))

    return union(builder, builder.or_(towards_h8, towards_a1))


def _legal_moves(typing: Any, mine: Any, theirs: Any) -> Any:
    return typed(types.uint64(types.uint64, types.uint64), _emit_legal_moves)


def _flips(typing: Any, mine: Any, theirs: Any, square: Any) -> Any:
    return typed(types.uint64(types.uint64, types.uint64, types.int64), _emit_flips)


legal_moves: Callable[[int, int], int] = intrinsic(_legal_moves)
flips: Callable[[int, int, int], int] = intrinsic(_flips)
