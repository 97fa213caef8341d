"""The decorators that every kernel uses."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.typeinfer import register_dispatcher

from outflank.kernels import cache, checksums

Function = TypeVar("Function", bound=Callable[..., Any])

# Wrappers for calls from Python or C would take most of a helper's compile time.
_ONLY_FOR_KERNELS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba readies its whole compiler, and SciPy, before it reads its cache. That takes half a second in each
    agent's process, and compiled code needs only the runtime.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh = partial(rtsys.initialize, context)
        try:
            return super().load_overload(signature, context)
        finally:
            del context.refresh


def kernel(signature: Any, *, allocates: bool = False) -> Callable[[Function], Function]:
    """Compile at import, or load from the cache. One explicit signature keeps recursion cacheable.

    A kernel that allocates no array runs without reference counts, which a recursion pays for at each node.
    A kernel must not pass itself a constant: Numba would look for a version compiled for that value.
    """

    def compile_now(function: Function) -> Function:
        folder = cache.folder(function.__module__)
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            options = {"cache": True, "nogil": True, "error_model": "numpy", "_nrt": allocates}
            options["no_cfunc_wrapper"] = True
            with cache.explaining_failures(), checksums.checked(folder):
                dispatcher = numba.njit(**options)(function)
                dispatcher._cache = _QuickCache(function)
                with register_dispatcher(dispatcher):  # so that it can call itself
                    dispatcher.compile(signature)
                dispatcher.disable_compile()
                return cast(Function, dispatcher)
        finally:
            numba.config.CACHE_DIR = users_folder

    return compile_now


def helper(function: Function) -> Function:
    """A function for kernels to call. It is compiled into them, so it needs no cache of its own."""
    return cast(Function, numba.njit(forceinline=True, error_model="numpy", **_ONLY_FOR_KERNELS)(function))


def float_helper(function: Function) -> Function:
    """A helper whose sums may be reordered, which lets LLVM vectorise them."""
    return cast(Function, numba.njit(fastmath=True, error_model="numpy", **_ONLY_FOR_KERNELS)(function))
