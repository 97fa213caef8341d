"""The champion's model, from a weights file."""

from pathlib import Path

from outflank.agents.reversi.champion.search.model import Model, shapes
from outflank.agents.weights import load_weights, misshapen, once_per_file
from outflank.support.files import DATA

SHIPPED_WEIGHTS = DATA / "patterns.npz"


@once_per_file
def load_model(path: Path) -> Model:
    arrays = load_weights(path, kind="patterns").arrays
    if {name: array.shape for name, array in arrays.items()} != shapes():
        raise misshapen(path, "a pattern evaluation")
    return Model(arrays)


def shipped_model() -> Model:
    return load_model(SHIPPED_WEIGHTS)
