"""A row of 64 floats that kernels hold in vector registers, and add and multiply like a number."""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from outflank.kernels.memory import pointer
from outflank.kernels.vector import call_llvm, typed

FLOATS = 64
Floats: TypeAlias = Any

_FLOAT = ir.FloatType()
_VECTOR = ir.VectorType(_FLOAT, FLOATS)
_INT = ir.IntType(32)


class _FloatsType(types.Type):  # type: ignore[misc]
    """Numba's type for `Floats`."""


_FLOATS = _FloatsType("floats")
register_model(_FloatsType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _widened(builder: Any, value: Any) -> Any:
    """A single number goes into every lane."""
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, FLOATS)(None))


def _lane_by_lane(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """An operation on `Floats` and either `Floats` or a number."""

    def operate(typing: Any, one: Any, other: Any) -> Any:
        signature = _FLOATS(_FLOATS, _FLOATS if other == _FLOATS else types.float32)
        return typed(signature, lambda builder, left, right: emit(builder, left, _widened(builder, right)))

    return intrinsic(operate)


def _define(symbols: tuple[Any, ...], instruction: str) -> None:
    operate = _lane_by_lane(lambda builder, *both: getattr(builder, instruction)(*both, flags=("contract",)))

    def choose(one: Any, other: Any) -> Any:
        return (lambda one, other: operate(one, other)) if one == _FLOATS else None

    choose.__annotations__ = {}  # Numba wants them to match the lambda's
    for symbol in symbols:
        overload(symbol, jit_options={"forceinline": True})(choose)


_define((operator.add, operator.iadd), "fadd")
_define((operator.mul,), "fmul")


def _load(typing: Any, address: Any, row: Any) -> Any:
    def emit(builder: Any, address: Any, row: Any) -> Any:
        return builder.load(pointer(builder, address, _VECTOR, row), align=4)

    return typed(_FLOATS(types.int64, types.int64), emit)


def _store(typing: Any, address: Any, row: Any, floats: Any) -> Any:
    def emit(builder: Any, address: Any, row: Any, floats: Any) -> Any:
        builder.store(floats, pointer(builder, address, _VECTOR, row), align=4)
        return row

    return typed(types.int64(types.int64, types.int64, _FLOATS), emit)


def _zeros(typing: Any) -> Any:
    return typed(_FLOATS(), lambda builder: _VECTOR(None))


def _total(typing: Any, floats: Any) -> Any:
    def emit(builder: Any, floats: Any) -> Any:
        add_up = "llvm.vector.reduce.fadd.v64f32"
        return call_llvm(builder, add_up, _FLOAT, _FLOAT(0), floats, fastmath=("reassoc",))

    return typed(types.float32(_FLOATS), emit)


def _compared(
    comparison: str, when_true: Callable[[Any, Any], Any], when_false: Callable[[Any, Any], Any]
) -> Any:
    return _lane_by_lane(
        lambda builder, one, other: builder.select(
            builder.fcmp_ordered(comparison, one, other), when_true(one, other), when_false(one, other)
        )
    )


load_floats: Callable[[int, int], Floats] = intrinsic(_load)
"""A row of the array that starts at an address."""
store_floats: Callable[[int, int, Floats], int] = intrinsic(_store)
zeros: Callable[[], Floats] = intrinsic(_zeros)
total: Callable[[Floats], float] = intrinsic(_total)
above: Callable[[Floats, float], Floats] = _compared(
    ">", lambda *_: _VECTOR([1] * FLOATS), lambda *_: _VECTOR(None)
)
"""1 in the lanes that are above a number, and 0 in the others."""
at_least: Callable[[Floats, float], Floats] = _compared(">", lambda one, _: one, lambda _, other: other)
at_most: Callable[[Floats, float], Floats] = _compared("<", lambda one, _: one, lambda _, other: other)
