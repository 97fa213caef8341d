"""What training produces, laid out for the kernels: pattern weights, mobility weights and ProbCut margins.

A configuration's weight is the sum of two parts: one for the *stage* (four plies), and one for the *tempo*
(sixteen plies, and whether the empty squares are odd or even). Scores are in 1/32 of a disc.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.agents.reversi.champion.search import probcut
from outflank.agents.reversi.champion.search.patterns import (
    CONFIGURATIONS,
    row_digits,
    weight_count,
    weight_numbers,
)
from outflank.kernels.memory import aligned_zeros

DISC = 32
STAGES, TEMPOS = 16, 8
MOBILITIES = 24
"""Counts of legal moves that have a weight of their own."""
PHASE_WEIGHTS = CONFIGURATIONS + 4 * MOBILITIES**2
"""A phase is a stage's odd or even plies. Its pattern weights are followed by each ply's mobility weights."""


def shapes() -> dict[str, tuple[int, ...]]:
    return {
        "stages": (STAGES, weight_count()),
        "tempos": (TEMPOS, weight_count()),
        "mobility": (64, MOBILITIES**2),
        "probcut": (2, probcut.COEFFICIENTS),
    }


class Model:
    """The arrays that kernels evaluate with. Searches only read them, so any number can share one model."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """The arrays must have `shapes()`."""
        self.rows = aligned_zeros(row_digits().size, np.uint16)
        self.rows[:] = row_digits().ravel()
        self.weights = np.zeros((STAGES, 2, PHASE_WEIGHTS), np.int16)
        for stage in range(STAGES):
            self.weights[stage, :, CONFIGURATIONS:] = arrays["mobility"][4 * stage : 4 * stage + 4].ravel()
            for odd in (0, 1):
                summed = arrays["stages"][stage] + arrays["tempos"][stage // 4 * 2 + odd]
                self.weights[stage, odd, :CONFIGURATIONS] = summed[weight_numbers()]
        self.deviations = np.minimum(DISC * probcut.deviations(arrays["probcut"]), 64 * DISC).astype(np.int16)
