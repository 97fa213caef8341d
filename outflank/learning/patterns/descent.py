"""Gradient descent on the champion's network, in floats, one position at a time.

An embedding is corrected at once, and moves less as it is seen more (Adagrad with a count). The layers after the
pooled vector take part in every position, so they collect a batch of gradients and then take one step of Adam.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numba
import numpy as np
from numba import float32, float64, int64, uint64, void
from numpy.typing import NDArray

from outflank.agents.reversi.board import legal_moves
from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.evaluation.features import (
    EMBEDDINGS,
    LANES,
    SHAPE_STARTS,
    SHAPES,
    VIEWS,
    board_embeddings,
    index_table,
    pattern_indices,
)
from outflank.agents.reversi.champion.evaluation.network import (
    ARRAYS,
    HIDDEN,
    HIDDEN_SHIFT,
    OUTPUT_SHIFT,
    STAGE_PLIES,
    STAGES,
    WIDTH,
)
from outflank.agents.reversi.champion.search.state import empties_of
from outflank.kernels.floats import Floats, above, at_least, at_most, load_floats, store_floats, total, zeros
from outflank.kernels.jit import float_helper, helper, kernel
from outflank.kernels.memory import address_of, aligned_zeros, float32s, int32s, packed, prefetch

OUTPUT_DISCS = 10
"""The discs that an output of 1 stands for."""
HIGHEST_SUM = 1.0
"""A view's sums are held to this, which is the largest byte in the finished network."""
FIRST_VISITS, MOST_VISITS = 1000.0, 30_000.0
"""An embedding's rate is one over the square root of its visits, which are counted between these two."""

_BYTE = 127 / HIGHEST_SUM
_HIDDEN_ONE = 2**18
_OUTPUT_ONE = OUTPUT_DISCS * DISC * 2**OUTPUT_SHIFT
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

# The later layers are rows of WIDTH floats in one array. A row of UNITS has the hidden units' biases, and then
# their weights in the output.
HIDDEN_ROWS, POOLED_ROWS, UNIT_ROWS = 0, STAGES * HIDDEN, STAGES * HIDDEN + 64
LAYER_ROWS = UNIT_ROWS + 64

BATCH = 512
_LAYER_RATE = 0.003
_WARM_UP_STEPS = 300
_DECAY = 0.0005
_BOARD_RATE = 0.3  # a feature of the whole board gets the gradients of all eight views
_LARGEST_ERROR = 1.5  # beyond this the loss is linear (Huber)
_FEATURES = LANES + 3

_ADDRESSES = ("index_table", "embeddings", "visits", "layers", "gradients", "means", "squares", "scratch")
RECORD = np.dtype([(name, np.int64) for name in (*_ADDRESSES, "steps")])
SCRATCH_BYTES = 4 * (VIEWS * WIDTH + HIDDEN + 2 * _FEATURES)
Record: TypeAlias = Any

_STARTS = np.array(SHAPE_STARTS)


@helper
def _features_of(net: Record, sample: int) -> list[int]:
    """Two lists take turns, so that the next position's embeddings are fetched while this one is learned."""
    return int32s(net.scratch + 4 * (VIEWS * WIDTH + HIDDEN + sample % 2 * _FEATURES))


@helper
def _find_features(net: Record, mine: int, theirs: int, features: list[int]) -> None:
    my_moves, their_moves = legal_moves(mine, theirs), legal_moves(theirs, mine)
    indices = pattern_indices(net.index_table, mine, theirs, my_moves, their_moves)
    for lane in range(LANES):
        features[lane] = _STARTS[lane // VIEWS] + indices[lane]
    features[LANES], features[LANES + 1], features[LANES + 2] = board_embeddings(
        mine, theirs, my_moves, their_moves
    )


@helper
def _pooled(net: Record, features: list[int]) -> Floats:
    """Leaves each view's slopes, which are 1 or 0, in the scratch space."""
    shared, pooled = zeros(), zeros()
    for at in range(LANES, _FEATURES):
        shared += load_floats(net.embeddings, features[at])
    for view in range(VIEWS):
        sums = shared
        for shape in range(SHAPES):
            sums += load_floats(net.embeddings, features[shape * VIEWS + view])
        store_floats(net.scratch, view, above(sums, 0) + above(sums, HIGHEST_SUM) * -1)
        pooled += at_most(at_least(sums, 0), HIGHEST_SUM)
    return pooled


@helper
def _hidden_values(net: Record) -> list[float]:
    return float32s(net.scratch + 4 * VIEWS * WIDTH)


@helper
def _output(net: Record, pooled: Floats, empties: int) -> float:
    hidden, units = _hidden_values(net), float32s(net.layers + 4 * WIDTH * (UNIT_ROWS + empties))
    output = total(pooled * load_floats(net.layers, POOLED_ROWS + empties))
    for unit in range(HIDDEN):
        weights = load_floats(net.layers, HIDDEN_ROWS + empties // STAGE_PLIES * HIDDEN + unit)
        hidden[unit] = max(total(pooled * weights) + units[unit], float32(0))
        output += hidden[unit] * units[HIDDEN + unit]
    return output


@helper
def _add_to(address: int, row: int, floats: Floats) -> None:
    store_floats(address, row, load_floats(address, row) + floats)


@helper
def _back_to_pooled(net: Record, pooled: Floats, empties: int, error: float) -> Floats:
    """Adds to the later layers' gradients, and returns the pooled vector's."""
    hidden, at = _hidden_values(net), 4 * WIDTH * (UNIT_ROWS + empties)
    units, unit_gradients = float32s(net.layers + at), float32s(net.gradients + at)
    _add_to(net.gradients, POOLED_ROWS + empties, pooled * error)
    gradient = load_floats(net.layers, POOLED_ROWS + empties) * error
    for unit in range(HIDDEN):
        share = error * units[HIDDEN + unit] * float32(hidden[unit] > 0)
        unit_gradients[unit] += share
        unit_gradients[HIDDEN + unit] += error * hidden[unit]
        row = HIDDEN_ROWS + empties // STAGE_PLIES * HIDDEN + unit
        _add_to(net.gradients, row, pooled * share)
        gradient += load_floats(net.layers, row) * share
    return gradient


@helper
def _correct(net: Record, feature: int, gradient: Floats, rate: float, next_feature: int) -> None:
    for line in range(0, 4 * WIDTH, 64):
        prefetch(net.embeddings + 4 * WIDTH * next_feature + line)
    prefetch(net.visits + 4 * next_feature)
    visits = float32s(net.visits)
    step = rate / np.sqrt(visits[feature])
    visits[feature] = min(visits[feature] + float32(1), float32(MOST_VISITS))
    kept = load_floats(net.embeddings, feature) * (float32(1) - step * float32(_DECAY))
    store_floats(net.embeddings, feature, kept + gradient * step)


@float_helper
def _step_layers(net: Record, rate: float) -> None:
    net.steps += 1
    step = float32(_LAYER_RATE * rate * min(net.steps / _WARM_UP_STEPS, 1))
    layers, gradients = float32s(net.layers), float32s(net.gradients)
    means, squares = float32s(net.means), float32s(net.squares)
    for at in range(LAYER_ROWS * WIDTH):
        # The small amounts keep unused weights' averages out of the slow range of denormal floats.
        gradient, gradients[at] = gradients[at] + float32(1e-15), 0
        means[at] += float32(0.1) * (gradient - means[at])
        squares[at] += float32(0.003) * (gradient * gradient + float32(1e-6) - squares[at])
        layers[at] += step * means[at] / np.sqrt(squares[at])


@kernel(void(numba.from_dtype(RECORD), uint64[:, ::1], float32[::1], float64))
def descend(net: Record, boards: NDArray[Any], labels: NDArray[Any], rate: float) -> None:
    """Learns from each position in turn. There must be at least one. `rate` is from 0 to 1."""
    _find_features(net, boards[0, 0], boards[0, 1], _features_of(net, int64(0)))
    for sample in range(len(labels)):
        features, coming = _features_of(net, sample), _features_of(net, sample + 1)
        following = min(sample + 1, len(labels) - 1)
        _find_features(net, boards[following, 0], boards[following, 1], coming)

        empties = empties_of(boards[sample, 0], boards[sample, 1])
        pooled = _pooled(net, features)
        error = labels[sample] / OUTPUT_DISCS - _output(net, pooled, empties)
        gradient = _back_to_pooled(
            net, pooled, empties, float32(min(max(error, -_LARGEST_ERROR), _LARGEST_ERROR))
        )
        of_all_views = zeros()
        for view in range(VIEWS):
            of_view = gradient * load_floats(net.scratch, view)
            of_all_views += of_view
            for shape in range(SHAPES):
                lane = shape * VIEWS + view
                _correct(net, features[lane], of_view, float32(rate), coming[lane])
        for at in range(LANES, _FEATURES):
            _correct(net, features[at], of_all_views, float32(rate * _BOARD_RATE), coming[at])
        if sample % BATCH == BATCH - 1 or sample == following:
            _step_layers(net, rate)


def _floats(*shape: int) -> NDArray[np.float32]:
    return aligned_zeros(int(np.prod(shape)), np.float32).reshape(shape)


class Learner:
    """The network's weights as floats, with the state of their optimisers. `state` has all that a checkpoint needs."""

    def __init__(self, seed: int) -> None:
        self._record = aligned_zeros(1, RECORD)
        self.state: dict[str, NDArray[Any]] = {
            "embeddings": _floats(EMBEDDINGS, WIDTH),
            "visits": np.full(EMBEDDINGS, FIRST_VISITS, np.float32),
            **{name: _floats(LAYER_ROWS, WIDTH) for name in ("layers", "means", "squares")},
            "steps": self._record["steps"],
        }
        self._working_memory: dict[str, NDArray[Any]] = {
            "index_table": packed([index_table()]),
            "gradients": _floats(LAYER_ROWS, WIDTH),
            "scratch": aligned_zeros(SCRATCH_BYTES, np.uint8),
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
        hidden, from_pooled, units = np.split(self.state["layers"], [POOLED_ROWS, UNIT_ROWS])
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
            descend(self._record[0], boards, labels, rate)

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {}
        for name, weights in self._weights().items():
            kind = ARRAYS[name][1]
            scaled, largest = weights * np.float32(_SCALES[name]), min(np.iinfo(kind).max, 2**30)
            arrays[name] = np.rint(scaled.clip(-largest, largest, out=scaled), out=scaled).astype(kind)
        return arrays
