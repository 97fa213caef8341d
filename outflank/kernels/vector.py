"""Building blocks for kernels that emit LLVM code: vectors of four 64-bit lanes, and bit counting.

LLVM lowers the vectors to AVX2, NEON or scalar code, whichever the machine has.
"""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WORD = ir.IntType(64)
LANES = ir.VectorType(WORD, 4)


def constant_lanes(values: Iterable[int]) -> Any:
    return ir.Constant(LANES, [ir.Constant(WORD, value) for value in values])


ZERO = constant_lanes([0] * 4)


def in_every_lane(builder: Any, word: Any) -> Any:
    first = builder.insert_element(ZERO, word, ir.Constant(ir.IntType(32), 0))
    return builder.shuffle_vector(first, ZERO, ir.Constant(ir.VectorType(ir.IntType(32), 4), [0] * 4))


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    """Calls one of LLVM's built-in functions, whose result has the given type."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments, **options)


def union(builder: Any, lanes: Any) -> Any:
    """The bitwise OR of the four lanes."""
    return call_llvm(builder, "llvm.vector.reduce.or.v4i64", WORD, lanes)


def typed(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """What Numba wants from an intrinsic: its signature, and `emit` to write its LLVM code from the arguments."""
    return signature, lambda context, builder, _, arguments: emit(builder, *arguments)


def _count(typing: Any, bits: Any) -> Any:
    return typed(types.int64(types.uint64), lambda builder, word: builder.ctpop(word))


def _first(typing: Any, bits: Any) -> Any:
    never_zero = ir.Constant(ir.IntType(1), 1)
    return typed(types.int64(types.uint64), lambda builder, word: builder.cttz(word, never_zero))


def _either(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def emit(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
        chosen = builder.select(condition, if_true, if_false)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    word = types.unliteral(if_true)
    return typed(word(types.boolean, word, word), emit)


either: Callable[[bool, int, int], int] = intrinsic(_either)
"""`if_true if condition else if_false` without a jump, for a condition that the processor cannot predict."""
count: Callable[[int], int] = intrinsic(_count)
"""The number of bits that are set."""
first: Callable[[int], int] = intrinsic(_first)
"""The number of the lowest bit that is set. There must be one."""
