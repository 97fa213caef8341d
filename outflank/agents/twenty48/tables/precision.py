"""A chance in 16 bits. What is stored is the root of the risk, since most moves differ only in chances near 1."""

import numpy as np

from outflank.kernels.jit import helper

_STEPS = 65535


@helper
def encoded(chance: float) -> int:
    return int(np.sqrt(max(np.float32(1) - chance, np.float32(0))) * np.float32(_STEPS) + np.float32(0.5))


@helper
def decoded(code: int) -> float:
    return 1.0 - (code / _STEPS) ** 2
