"""What training produces, laid out for the kernels: an evaluation, its ProbCut margins and the endgame's move order."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.agents.reversi.champion.evaluation import DISC, linear, network
from outflank.agents.reversi.champion.search import move_order, probcut
from outflank.agents.weights import Weights, load_weights, misshapen, once_per_file
from outflank.support.files import DATA

SHIPPED_WEIGHTS = DATA / "patterns.npz"


def holds_network(arrays: Mapping[str, NDArray[Any]]) -> bool:
    return "embeddings" in arrays


def is_well_shaped(arrays: Mapping[str, NDArray[Any]]) -> bool:
    """Kernels check no index, so a model may be made only of arrays that pass this test."""
    shapes = (
        network.shapes() | {"move_order": (2, move_order.WEIGHTS)}
        if holds_network(arrays)
        else linear.shapes()
    )
    shapes["probcut"] = (2, probcut.COEFFICIENTS)
    return {name: array.shape for name, array in arrays.items()} == shapes


class Model:
    """The memory that kernels evaluate with. Searches only read it, so any number can share one model."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.is_network = holds_network(arrays)
        self.weights = network.laid_out(arrays) if self.is_network else linear.laid_out(arrays)
        self.move_order = move_order.laid_out(arrays.get("move_order", move_order.plain_weights()))
        self.deviations = np.minimum(DISC * probcut.deviations(arrays["probcut"]), 64 * DISC).astype(np.int16)


def load_patterns(path: Path) -> Weights:
    weights = load_weights(path, kind="patterns")
    if not is_well_shaped(weights.arrays):
        raise misshapen(path, "a pattern evaluation")
    return weights


@once_per_file
def load_model(path: Path) -> Model:
    return Model(load_patterns(path).arrays)


def shipped_model() -> Model:
    return load_model(SHIPPED_WEIGHTS)
