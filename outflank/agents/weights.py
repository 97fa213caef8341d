"""Weights files: a NumPy `.npz` of plain arrays, with a JSON header. They hold no pickle."""

import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from outflank.support.errors import OutflankError
from outflank.support.files import open_binary, replacing

Loaded = TypeVar("Loaded")

# A file has its kind's version, so older releases still read the kinds that have not changed.
_VERSIONS = {"patterns": 2, "patterns checkpoint": 2}
_HEADER = "outflank"


@dataclass(frozen=True)
class Weights:
    """The contents of a weights file. `kind` names what can use the arrays, such as "td" or "book"."""

    kind: str
    arrays: dict[str, NDArray[Any]]
    recipe: dict[str, Any]
    """The command, settings and seed that made them."""


def _version_of(kind: str) -> int:
    return _VERSIONS.get(kind, 1)


def misshapen(path: Path, expected: str) -> OutflankError:
    return OutflankError(f"{path} is damaged: its arrays do not form {expected}")


def too_new(path: Path) -> OutflankError:
    return OutflankError(f"{path} was written by a newer Outflank; upgrade to read it")


def once_per_file(load: Callable[[Path], Loaded]) -> Callable[[Path], Loaded]:
    """Every game makes a new agent, and they all share what was loaded."""
    loaded: dict[Path, Loaded] = {}

    def load_once(path: Path) -> Loaded:
        if path.absolute() not in loaded:
            loaded[path.absolute()] = load(path)
        return loaded[path.absolute()]

    return load_once


def save_weights(path: Path, weights: Weights, *, compress: bool = True) -> None:
    header = json.dumps(
        {"version": _version_of(weights.kind), "kind": weights.kind, "recipe": weights.recipe}
    )
    members: dict[str, Any] = {_HEADER: np.array(header), **weights.arrays}
    save = np.savez_compressed if compress else np.savez
    with replacing(path) as stream:
        save(stream, **members)


def load_weights(path: Path, kind: str) -> Weights:
    """Refuses a file of another kind or a newer version, or with a number that is not finite."""
    with open_binary(path) as stream:
        try:
            with np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
                arrays = {name: archive[name] for name in archive.files}
            header = json.loads(str(arrays.pop(_HEADER)))
            if header["version"] > _version_of(header["kind"]):
                raise too_new(path)
            weights = Weights(header["kind"], arrays, header["recipe"])
            finite = all(np.isfinite(array).all() for array in arrays.values())
        except (
            ValueError,
            KeyError,
            TypeError,
            OSError,
            EOFError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise OutflankError(f"{path} is not an Outflank weights file, or it is damaged") from error
    if weights.kind != kind:
        raise OutflankError(f"{path} holds weights for {weights.kind!r}, not for {kind!r}")
    if not finite:
        raise OutflankError(f"{path} is damaged: some weights are not finite numbers")
    return weights
