"""The champion's model, from a weights file."""

from pathlib import Path

from outflank.agents.reversi.champion.search.model import Model, is_well_shaped
from outflank.agents.weights import Weights, load_weights, misshapen, once_per_file
from outflank.support.files import DATA

SHIPPED_WEIGHTS = DATA / "patterns.npz"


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
