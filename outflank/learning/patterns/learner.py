"""The champion's network while it is trained, and its conversion to and from the whole numbers of a weights file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.evaluation.features import EMBEDDINGS, index_table
from outflank.agents.reversi.champion.evaluation.network import (
    ARRAYS,
    HIDDEN,
    HIDDEN_SHIFT,
    OUTPUT_SHIFT,
    STAGES,
    WIDTH,
)
from outflank.kernels.memory import address_of, aligned_zeros, packed
from outflank.learning.patterns import descent

_BYTE = 127 / descent.HIGHEST_SUM
_HIDDEN_ONE = 2**18
_OUTPUT_ONE = descent.OUTPUT_DISCS * DISC * 2**OUTPUT_SHIFT
# What each float is multiplied by in a weights file.
_SCALES = {
    "embeddings": _BYTE,
    "hidden": _HIDDEN_ONE / _BYTE,
    "biases": _HIDDEN_ONE,
    "from_hidden": _OUTPUT_ONE / (_HIDDEN_ONE >> HIDDEN_SHIFT),
    "from_pooled": _OUTPUT_ONE / _BYTE,
}
# A network that is trained further has learned its rare embeddings already, so they should move less.
_VISITS_OF_A_TRAINED_NETWORK = 4000


def _floats(*shape: int) -> NDArray[np.float32]:
    return aligned_zeros(int(np.prod(shape)), np.float32).reshape(shape)


class Learner:
    """The network's weights as floats, with the state of their optimisers. `state` has all that a checkpoint needs."""

    def __init__(self, seed: int) -> None:
        self._record = aligned_zeros(1, descent.RECORD)
        self.state: dict[str, NDArray[Any]] = {
            "embeddings": _floats(EMBEDDINGS, WIDTH),
            "visits": np.full(EMBEDDINGS, descent.FIRST_VISITS, np.float32),
            **{name: _floats(descent.LAYER_ROWS, WIDTH) for name in ("layers", "means", "squares")},
            "steps": self._record["steps"],
        }
        self._working_memory: dict[str, NDArray[Any]] = {
            "index_table": packed([index_table()]),
            "gradients": _floats(descent.LAYER_ROWS, WIDTH),
            "scratch": aligned_zeros(descent.SCRATCH_BYTES, np.uint8),
        }
        for name, array in (self.state | self._working_memory).items():
            if name != "steps":
                self._record[name] = address_of(array)

        rng, weights = np.random.default_rng(seed), self._weights()
        # They round to 0, so an embedding that is never used takes no room in a compressed file.
        weights["embeddings"][:] = (rng.random((EMBEDDINGS, WIDTH), np.float32) - 0.5) * (0.9 / _BYTE)
        # All stages begin alike, so that they agree on what each lane of an embedding means.
        weights["hidden"][:] = rng.normal(0, 0.05, (HIDDEN, WIDTH))
        weights["from_pooled"][:] = rng.normal(0, 0.04, WIDTH)
        weights["from_hidden"][:] = np.resize((0.3, -0.3), HIDDEN)

    def _weights(self) -> dict[str, NDArray[Any]]:
        """Views of `state`, shaped like a weights file's arrays."""
        hidden, from_pooled, units = np.split(self.state["layers"], [descent.POOLED_ROWS, descent.UNIT_ROWS])
        return {
            "embeddings": self.state["embeddings"],
            "hidden": hidden.reshape(STAGES, HIDDEN, WIDTH),
            "biases": units[:, :HIDDEN],
            "from_hidden": units[:, HIDDEN : 2 * HIDDEN],
            "from_pooled": from_pooled,
        }

    def start_from(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        for name, weights in self._weights().items():
            np.divide(arrays[name], np.float32(_SCALES[name]), out=weights, casting="unsafe")
        self.state["visits"][:] = _VISITS_OF_A_TRAINED_NETWORK

    def learn(self, boards: NDArray[Any], labels: NDArray[Any], rate: float) -> None:
        if len(labels):
            descent.descend(self._record[0], boards, labels, rate)

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {}
        for name, weights in self._weights().items():
            kind = ARRAYS[name][1]
            scaled, largest = weights * np.float32(_SCALES[name]), min(np.iinfo(kind).max, 2**30)
            arrays[name] = np.rint(scaled.clip(-largest, largest, out=scaled), out=scaled).astype(kind)
        return arrays
