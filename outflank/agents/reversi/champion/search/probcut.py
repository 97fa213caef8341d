"""How far a shallow search strays from a deep one (Buro's ProbCut), as a fitted formula.

The logarithm of the deviation is linear in a few terms. One set of coefficients is for searches to a depth, and
one for searches to the end of the game.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

COEFFICIENTS = 6
# Past the samples the formula is held level, because a fitted curve may turn anywhere out there.
MOST_EMPTIES_SOLVED = 22
DEEPEST_SAMPLE = 12


def probe_depth(empties: Any, depth: Any) -> Any:
    """The shallow depth: about two fifths of the deep one, with its parity, or 0 up to depth 3.

    A search to the end of the game gets a shallower probe. The conditions are written as arithmetic because both
    kernels and whole NumPy arrays go through this function.
    """
    return ((depth + 2 * (depth >= empties)) // 5 * 2 - 2 * (depth >= empties) + depth % 2) * (depth > 3)


def terms(empties: Any, shallow: Any, deep: Any) -> NDArray[np.float64]:
    share = empties / 60
    columns = (
        1,
        share,
        share**2,
        np.log1p(shallow),
        np.log(np.maximum(deep - shallow, 1)),
        (deep - shallow) % 2,
    )
    return np.stack(np.broadcast_arrays(*columns), axis=-1).astype(np.float64)


def level(deviation: float) -> NDArray[np.float64]:
    """The coefficients that give the same deviation everywhere."""
    coefficients = np.zeros((2, COEFFICIENTS))
    coefficients[:, 0] = np.log(deviation)
    return coefficients


def deviations(coefficients: NDArray[Any]) -> NDArray[np.float64]:
    """In discs, by empty squares and depth: the static evaluation's, then the probe's."""
    empties, depth = np.indices((64, 64))
    table = []
    for probe in (0 * depth, np.maximum(probe_depth(empties, depth), 0)):
        shallow = np.minimum(probe, DEEPEST_SAMPLE - 4)
        midgame = (
            terms(empties, shallow, shallow + np.minimum(depth - probe, DEEPEST_SAMPLE + depth % 2))
            @ coefficients[0]
        )
        solved = np.minimum(empties, MOST_EMPTIES_SOLVED + empties % 2)
        endgame = terms(solved, shallow, solved) @ coefficients[1]
        table.append(np.exp(np.clip(np.where(depth >= empties, endgame, midgame), -5, 5)))
    return np.stack(table, axis=-1)
