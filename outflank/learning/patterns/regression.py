"""Least squares for the pattern weights, one position at a time.

While it is fitted, a weight has three parts: one for the whole game, one for the tempo and one for the stage. So a
configuration that is rare at one stage borrows from the others. Each part moves less as it is seen more.
"""

from typing import Any

import numpy as np
from numba import float32, float64, int32, uint16, uint64, void
from numpy.typing import NDArray

from outflank.agents.reversi.board import legal_moves
from outflank.agents.reversi.champion.search.evaluation import mobility_index
from outflank.agents.reversi.champion.search.model import DISC, MOBILITIES, STAGES, TEMPOS
from outflank.agents.reversi.champion.search.patterns import (
    LANES,
    PATTERNS,
    TABLE_STARTS,
    row_digits,
    weight_count,
    weight_numbers,
)
from outflank.agents.reversi.champion.search.state import empties_of
from outflank.kernels.jit import helper, kernel

_PARTS = 1 + TEMPOS + STAGES
_MOBILITY_WEIGHTS = 64 * MOBILITIES**2
_STARTS = np.array(TABLE_STARTS)
_TERMS = 3 * PATTERNS + 1
_BYTE = uint64(255)
# The labels' noise beside a new part's rate of 1. A rate falls with the square root of the part's visits.
_NOISE = 25.0
_VISITS_TO_SETTLE = 6.0


@helper
def _find_terms(
    rows: NDArray[Any],
    numbers: NDArray[Any],
    per_part: int,
    mine: int,
    theirs: int,
    indices: NDArray[Any],
    terms: NDArray[Any],
) -> None:
    indices[:] = 0
    for row in range(8):
        ones, twos = mine >> uint64(8 * row) & _BYTE, theirs >> uint64(8 * row) & _BYTE
        for lane in range(LANES):
            indices[lane] += rows[row, ones, lane] + 2 * rows[row, twos, lane]
    empties = empties_of(mine, theirs)
    tempo, stage = 1 + empties // 16 * 2 + empties % 2, 1 + TEMPOS + empties // 4
    for lane in range(PATTERNS):
        number = numbers[_STARTS[lane] + indices[lane]]
        terms[3 * lane] = number
        terms[3 * lane + 1] = tempo * per_part + number
        terms[3 * lane + 2] = stage * per_part + number
    mobility = mobility_index(legal_moves(mine, theirs), legal_moves(theirs, mine))
    terms[_TERMS - 1] = _PARTS * per_part + empties * MOBILITIES**2 + mobility


@kernel(
    void(float32[:, ::1], uint16[:, :, ::1], int32[::1], uint64[:, ::1], float32[::1], float64, float32[::1]),
    allocates=True,
)
def _descend(
    cells: NDArray[Any],
    rows: NDArray[Any],
    numbers: NDArray[Any],
    boards: NDArray[Any],
    labels: NDArray[Any],
    step_size: float,
    errors: NDArray[Any],
) -> None:
    per_part = (len(cells) - _MOBILITY_WEIGHTS) // _PARTS
    indices, terms = np.zeros(LANES, np.int32), np.zeros(_TERMS, np.uint32)
    for sample in range(len(labels)):
        _find_terms(rows, numbers, per_part, boards[sample, 0], boards[sample, 1], indices, terms)
        error, variance = labels[sample], float32(_NOISE)
        for term in terms:
            error -= cells[term, 0]
            variance += cells[term, 1]
        errors[sample] = error
        if step_size:
            step = float32(step_size * error / variance)
            for term in terms:
                rate = cells[term, 1]
                cells[term, 0] += step * rate
                cells[term, 1] = rate - rate * rate * rate * float32(0.5 / _VISITS_TO_SETTLE)


class Regression:
    """The weights while they are fitted. `learn` makes one pass over positions; `arrays` gives the model's weights."""

    def __init__(self, cells: NDArray[np.float32] | None = None) -> None:
        """A cell is a part's value and its rate."""
        if cells is None:
            cells = np.tile(np.array([0, 1], np.float32), (self.size(), 1))
        self.cells = cells

    @staticmethod
    def size() -> int:
        return _PARTS * weight_count() + _MOBILITY_WEIGHTS

    def learn(self, boards: NDArray[Any], labels: NDArray[Any], step_size: float) -> NDArray[np.float32]:
        """Returns each position's error before it was learned from. A `step_size` of 0 only measures."""
        errors = np.zeros_like(labels)
        _descend(self.cells, row_digits(), weight_numbers(), boards, labels, step_size, errors)
        return errors

    def raise_rates(self, factor: float) -> None:
        """Let the weights move more freely again, as they must when the labels have improved."""
        self.cells[:, 1] = np.minimum(self.cells[:, 1] * factor, 1)

    def arrays(self) -> dict[str, NDArray[Any]]:
        values = DISC * self.cells[:, 0]
        whole, tempos, stages = np.split(values[:-_MOBILITY_WEIGHTS].reshape(_PARTS, -1), [1, 1 + TEMPOS])
        parts = {
            "stages": stages,
            "tempos": whole + tempos,
            "mobility": values[-_MOBILITY_WEIGHTS:].reshape(64, -1),
        }
        return {name: np.rint(part).astype(np.int16) for name, part in parts.items()}
