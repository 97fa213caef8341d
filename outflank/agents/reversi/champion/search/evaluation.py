"""The static evaluation: the expected final margin, as a sum of pattern and mobility weights."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from outflank.agents.reversi.board import count, final_margin, legal_moves
from outflank.agents.reversi.champion.search.model import DISC, MOBILITIES, PHASE_WEIGHTS
from outflank.agents.reversi.champion.search.patterns import CONFIGURATIONS, LANES, TABLE_STARTS
from outflank.agents.reversi.champion.search.state import Search, empties_of
from outflank.kernels.jit import helper
from outflank.kernels.memory import load_short, pointer
from outflank.kernels.vector import WORD, typed

WIPE_OUT = 64 * DISC
INFINITY = WIPE_OUT + 2 * DISC

_SHORT = ir.IntType(16)
_VECTOR = ir.VectorType(_SHORT, 16)
_PARTS = LANES // 16


def _digits(builder: Any, rows: Any, discs: Any, part: int) -> Any:
    """What the discs add to sixteen patterns' indices: one vector from the table for each row."""
    total = ir.Constant(_VECTOR, None)
    for row in range(8):
        byte = builder.and_(builder.lshr(discs, WORD(8 * row)), WORD(255))
        index = builder.add(builder.mul(byte, WORD(_PARTS)), WORD(256 * _PARTS * row + part))
        total = builder.add(total, builder.load(pointer(builder, rows, _VECTOR, index), align=32))
    return total


def _emit_pattern_sum(builder: Any, rows: Any, weights: Any, mine: Any, theirs: Any) -> Any:
    """Working all indices out afresh costs about as much as updating them, and the search carries no state."""
    indices = cgutils.alloca_once(builder, _VECTOR, _PARTS)
    for part in range(_PARTS):
        twos = _digits(builder, rows, theirs, part)
        vector = builder.add(_digits(builder, rows, mine, part), builder.add(twos, twos))
        builder.store(vector, builder.gep(indices, [WORD(part)]))
    shorts = builder.bitcast(indices, _SHORT.as_pointer())
    # An empty instruction that might write there keeps these as loads. Picking lanes from a register is slower.
    builder.asm(ir.FunctionType(ir.VoidType(), [shorts.type]), "", "r,~{memory}", [shorts], side_effect=True)
    total = WORD(0)
    for lane, start in enumerate(TABLE_STARTS):
        index = builder.zext(builder.load(builder.gep(shorts, [WORD(lane)])), WORD)
        weight = builder.load(pointer(builder, weights, _SHORT, builder.add(index, WORD(start))))
        total = builder.add(total, builder.sext(weight, WORD))
    return total


def _pattern_sum(typing: Any, rows: Any, weights: Any, mine: Any, theirs: Any) -> Any:
    return typed(types.int64(types.int64, types.int64, types.uint64, types.uint64), _emit_pattern_sum)


pattern_sum: Callable[[int, int, int, int], int] = intrinsic(_pattern_sum)


@helper
def mobility_index(my_moves: int, their_moves: int) -> int:
    return min(count(my_moves), MOBILITIES - 1) * MOBILITIES + min(count(their_moves), MOBILITIES - 1)


@helper
def evaluate(search: Search, mine: int, theirs: int) -> int:
    """Exact when the game is over. An estimate never claims a wipe-out."""
    search.nodes += 1
    my_moves, their_moves = legal_moves(mine, theirs), legal_moves(theirs, mine)
    if not my_moves | their_moves:
        return DISC * final_margin(mine, theirs)
    empties = empties_of(mine, theirs)
    # The address of the phase's weights, which take two bytes each. `model` describes the layout.
    weights = search.weights + 2 * PHASE_WEIGHTS * ((empties >> 2) * 2 + (empties & 1))
    mobility = (
        CONFIGURATIONS + (empties & 3) * MOBILITIES * MOBILITIES + mobility_index(my_moves, their_moves)
    )
    score = pattern_sum(search.rows, weights, mine, theirs) + load_short(weights, mobility)
    return min(max(score, DISC - WIPE_OUT), WIPE_OUT - DISC)
