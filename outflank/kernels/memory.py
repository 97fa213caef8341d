"""Raw memory for kernels: no reference counts, no index checks, and words that threads may share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from outflank.kernels.vector import WORD, call_llvm, typed

_CACHE_LINE = 64
_INT32 = ir.IntType(32)


def aligned_zeros(length: int, dtype: Any) -> NDArray[Any]:
    """An array that starts on a cache line. Keep it alive while kernels hold its address."""
    size = length * np.dtype(dtype).itemsize
    block = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -block.ctypes.data % _CACHE_LINE
    return np.asarray(block[start : start + size].view(dtype))


def packed(arrays: Sequence[NDArray[Any]]) -> NDArray[np.uint8]:
    """The arrays' bytes, one after another, from the start of a cache line."""
    memory = aligned_zeros(sum(array.nbytes for array in arrays), np.uint8)
    return np.concatenate([array.ravel().view(np.uint8) for array in arrays], out=memory)


def address_of(array: NDArray[Any]) -> int:
    return int(array.ctypes.data)


def pointer(builder: Any, address: Any, kind: Any, index: Any) -> Any:
    return builder.gep(builder.inttoptr(address, kind.as_pointer()), [index])


def keep_in_memory(builder: Any, on_stack: Any, kind: Any) -> Any:
    """A pointer through which stored vectors are loaded one lane at a time. Picking lanes from registers is slower."""
    lanes = builder.bitcast(on_stack, kind.as_pointer())
    # An empty instruction that might write there keeps LLVM from removing the loads.
    builder.asm(ir.FunctionType(ir.VoidType(), [lanes.type]), "", "r,~{memory}", [lanes], side_effect=True)
    return lanes


def _load(typing: Any, address: Any, index: Any) -> Any:
    def emit(builder: Any, address: Any, index: Any) -> Any:
        return builder.load_atomic(pointer(builder, address, WORD, index), "monotonic", 8)

    return typed(types.int64(types.int64, types.int64), emit)


def _store(typing: Any, address: Any, index: Any, word: Any) -> Any:
    def emit(builder: Any, address: Any, index: Any, word: Any) -> Any:
        builder.store_atomic(word, pointer(builder, address, WORD, index), "monotonic", 8)
        return word

    return typed(types.int64(types.int64, types.int64, types.int64), emit)


def _load_short(typing: Any, address: Any, index: Any) -> Any:
    def emit(builder: Any, address: Any, index: Any) -> Any:
        return builder.sext(builder.load(pointer(builder, address, ir.IntType(16), index)), WORD)

    return typed(types.int64(types.int64, types.int64), emit)


def _prefetch(typing: Any, address: Any) -> Any:
    def emit(builder: Any, address: Any) -> Any:
        line = builder.inttoptr(address, cgutils.voidptr_t)
        read_data_and_keep_it = [_INT32(0), _INT32(3), _INT32(1)]
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), line, *read_data_and_keep_it)
        return address

    return typed(types.int64(types.int64), emit)


def _stack_words(element: Any) -> Any:
    def by_square(typing: Any) -> Any:
        return typed(types.CPointer(element)(), lambda builder: cgutils.alloca_once(builder, WORD, 64))

    return intrinsic(by_square)


def _array_of(element: Any) -> Any:
    def at_address(typing: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return types.CPointer(element)(types.int64), emit

    return intrinsic(at_address)


uint8s: Callable[[int], list[int]] = _array_of(types.uint8)
"""The array that starts at an address. The next five are the same for other types."""
int8s: Callable[[int], list[int]] = _array_of(types.int8)
uint16s: Callable[[int], list[int]] = _array_of(types.uint16)
int32s: Callable[[int], list[int]] = _array_of(types.int32)
int64s: Callable[[int], list[int]] = _array_of(types.int64)
float32s: Callable[[int], list[float]] = _array_of(types.float32)
load: Callable[[int, int], int] = intrinsic(_load)
"""The 64-bit word at an index from an address, read atomically."""
store: Callable[[int, int, int], int] = intrinsic(_store)
load_short: Callable[[int, int], int] = intrinsic(_load_short)
prefetch: Callable[[int], int] = intrinsic(_prefetch)
number_for_each_square: Callable[[], list[int]] = _stack_words(types.int64)
"""64 words on the stack, not cleared."""
bitboard_for_each_square: Callable[[], list[int]] = _stack_words(types.uint64)
