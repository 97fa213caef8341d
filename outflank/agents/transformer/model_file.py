"""A move-token model as one safetensors file, with its recipe in the metadata."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from outflank.agents.transformer.network import Architecture, Network
from outflank.agents.weights import misshapen, once_per_file, too_new
from outflank.support.errors import OutflankError
from outflank.support.files import DATA, open_binary, replacing

SHIPPED_MODEL = DATA / "transformer.safetensors"
SHIPPED_MODELS = {"reversi": SHIPPED_MODEL, "go": DATA / "transformer-go.safetensors"}
FORMAT_VERSION = 1
_TOKENS = {"reversi": 65, "go": 363}
_MOST_LAYERS = 1000


@dataclass(frozen=True)
class Header:
    """What a model file says of itself: its game, its sizes, and in `recipe` how it was trained."""

    game: Literal["reversi", "go"]
    architecture: Architecture
    is_folded: bool
    """Whether it saw every game turned to the same first move, as Reversi's symmetries allow."""
    recipe: dict[str, Any]
    version: int = FORMAT_VERSION


def save_model(path: Path, header: Header, weights: Mapping[str, NDArray[Any]]) -> None:
    halves = {name: np.ascontiguousarray(array, np.float16) for name, array in weights.items()}
    with replacing(path) as stream:
        stream.write(safetensors.numpy.save(halves, {"outflank": msgspec.json.encode(header).decode()}))


@once_per_file
def load_model(path: Path) -> tuple[Header, Network]:
    """Refuses a file that is damaged, too new, or whose arrays do not fit its header."""
    try:
        with open_binary(path), safetensors.safe_open(path, "numpy") as file:
            document = json.loads(file.metadata()["outflank"])
            if document["version"] > FORMAT_VERSION:
                raise too_new(path)
            header = msgspec.convert(document, Header)
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 - not a dict
    except (safetensors.SafetensorError, msgspec.MsgspecError, ValueError, KeyError, TypeError, OSError):
        raise OutflankError(f"{path} is not an Outflank transformer model, or it is damaged") from None
    architecture = header.architecture
    if not (
        architecture.tokens == _TOKENS[header.game]
        and architecture.context > 60
        and 0 < architecture.layers <= _MOST_LAYERS
        and architecture.heads > 0
        and architecture.width % architecture.heads == 0
        and {name: array.shape for name, array in weights.items()} == architecture.shapes()
        and all(np.isfinite(array).all() for array in weights.values())
    ):
        raise misshapen(path, "the model that it describes")
    return header, Network(architecture, weights)
