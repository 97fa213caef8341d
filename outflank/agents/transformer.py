"""A GPT-2 that has only read games: its forward pass in NumPy, and its safetensors file with the recipe."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from outflank.agents.weights import misshapen, once_per_file, too_new
from outflank.support.errors import OutflankError
from outflank.support.files import DATA, open_binary, replacing

Floats: TypeAlias = NDArray[np.float32]
Memory: TypeAlias = dict[int, tuple[Floats, Floats]]
"""Each layer's keys and values for the tokens so far."""

_EPSILON = 1e-5
SHIPPED_MODEL = DATA / "transformer.safetensors"
SHIPPED_MODELS = {"reversi": SHIPPED_MODEL, "go": DATA / "transformer-go.safetensors"}
FORMAT_VERSION = 1
_TOKENS = {"reversi": 65, "go": 363}
_MOST_LAYERS = 1000


@dataclass(frozen=True)
class Architecture:
    """The sizes of a GPT-2. It knows `tokens` different tokens, and reads up to `context` of them at once."""

    tokens: int
    context: int
    layers: int
    width: int
    heads: int

    @property
    def inner_width(self) -> int:
        """Half GPT-2's usual: on a small budget, following the board takes attention more than memory."""
        return 2 * self.width

    def shapes(self) -> dict[str, tuple[int, ...]]:
        width, inner = self.width, self.inner_width
        block = {
            "ln_1": (width,),
            "attn.c_attn": (width, 3 * width),
            "attn.c_proj": (width, width),
            "ln_2": (width,),
            "mlp.c_fc": (width, inner),
            "mlp.c_proj": (inner, width),
        }
        parts = {f"h.{layer}.{name}": shape for layer in range(self.layers) for name, shape in block.items()}
        shapes: dict[str, tuple[int, ...]] = {
            "wte.weight": (self.tokens, width),
            "wpe.weight": (self.context, width),
        }
        for name, shape in (parts | {"ln_f": (width,)}).items():
            shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
        return shapes


class Network:
    """A GPT-2's weights. `logits` scores every token that could come next."""

    def __init__(self, architecture: Architecture, weights: Mapping[str, NDArray[Any]]) -> None:
        self.architecture = architecture
        self.weights = {name: array.astype(np.float32) for name, array in weights.items()}

    def logits(self, tokens: NDArray[Any], memory: Memory | None = None) -> Floats:
        """For each game and token. With `memory`, the tokens go on from those of the earlier calls."""
        memory = {} if memory is None else memory
        seen = memory[0][0].shape[2] if memory else 0
        x = self.weights["wte.weight"][tokens] + self.weights["wpe.weight"][seen : seen + tokens.shape[1]]
        for layer in range(self.architecture.layers):
            x = x + self._attention(layer, self._normalized(f"h.{layer}.ln_1", x), memory)
            hidden = self._linear(f"h.{layer}.mlp.c_fc", self._normalized(f"h.{layer}.ln_2", x))
            x = x + self._linear(f"h.{layer}.mlp.c_proj", np.maximum(hidden, 0))
        return self._normalized("ln_f", x) @ self.weights["wte.weight"].T

    def _linear(self, name: str, x: Floats) -> Floats:
        return x @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def _normalized(self, name: str, x: Floats) -> Floats:
        centred = x - x.mean(axis=-1, keepdims=True)
        scaled = centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + _EPSILON)
        return np.asarray(scaled * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"])

    def _attention(self, layer: int, x: Floats, memory: Memory) -> Floats:
        games, length, _ = x.shape
        projected = self._linear(f"h.{layer}.attn.c_attn", x).reshape(
            games, length, 3, self.architecture.heads, -1
        )
        queries, keys, values = projected.transpose(2, 0, 3, 1, 4)
        if layer in memory:
            earlier_keys, earlier_values = memory[layer]
            keys = np.concatenate((earlier_keys, keys), axis=2)
            values = np.concatenate((earlier_values, values), axis=2)
        memory[layer] = keys, values
        total = keys.shape[2]
        scores = queries @ keys.swapaxes(2, 3) / np.float32(queries.shape[-1] ** 0.5)
        # The causal mask: no token attends to a later one.
        scores += np.triu(np.full((length, total), -np.inf, np.float32), total - length + 1)
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed = (shares / shares.sum(axis=-1, keepdims=True)) @ values
        return self._linear(f"h.{layer}.attn.c_proj", mixed.swapaxes(1, 2).reshape(x.shape))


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
