"""An n-tuple network that estimates the large set of tables in a few megabytes. `tools/network_2048.py` trains it.

It gives the *risk* of a board after a slide: the share by which its chance falls short of the best in its layer. The
log-odds of that risk are `PRIOR` plus one weight for each feature. A feature is either the ranks on a few cells, or
the whole board without its tiles below some rank. All features hash into one array of weights.
"""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from outflank.agents.twenty48.packed import EACH_CELL, LARGE, MULTIPLIER, packed_board
from outflank.agents.twenty48.tables import cover
from outflank.agents.twenty48.tables.catalog import SETS, Use
from outflank.agents.twenty48.tables.cover import Table
from outflank.agents.weights import load_weights
from outflank.kernels.jit import helper
from outflank.kernels.memory import address_of, int8s
from outflank.support.files import DATA

SHIPPED, KIND = DATA / "network-2048.npz", "2048 network"
WEIGHT_BITS = 22
PRIOR, STEP = -4.0, 1 / 24
"""A weight is a whole number of steps."""

# Each digit is a cell. Every table has weights of its own for the first kind, and all share those of the second.
_OWN_CELLS = "89abcd 9abdef abcdef 89cdef 37abef 37bdef 6789ab 2367ab 4589cd 569ade".split()  # noqa: SIM905
_SHARED_CELLS = "4567 89ab cdef 159d 26ae 37bf".split()  # noqa: SIM905
_LEAST_RANKS = np.array([3, 4, 5, 6])
_MASKS = np.array(
    [
        packed_board([LARGE * (f"{cell:x}" in cells) for cell in range(16)])
        for cells in _OWN_CELLS + _SHARED_CELLS
    ]
)
FEATURES = len(_MASKS) + len(_LEAST_RANKS)

_EVERY_OTHER_CELL, _EACH_BYTE = 0x0F0F0F0F0F0F0F0F, 0x0101010101010101
_RECORD = np.dtype(
    [
        *cover.FIELDS,
        *((name, np.int64) for name in ("weights", "large", "caps")),
        ("offsets", np.int64, FEATURES),
    ],
    align=True,
)
NETWORK = numba.from_dtype(_RECORD)[::1]
ESTIMATED_TABLE = NETWORK.dtype


class Network(NamedTuple):
    """A record for each table that is estimated, in the order in which they are asked, and the `weights` of all."""

    records: NDArray[Any]
    weights: NDArray[np.int8]

    @classmethod
    def of(cls, uses: Sequence[Use], weights: NDArray[np.int8]) -> "Network":
        records = np.zeros(len(uses), _RECORD)
        for record, use in zip(records, uses, strict=True):
            cover.fill_in(record, use)
            caps, name = use.formation.layouts[use.layout].caps, use.formation.name
            record["weights"], record["caps"] = address_of(weights), packed_board(caps)
            record["large"] = packed_board([cap * (cap == LARGE) for cap in caps])
            features = [*(f"{name} {cells}" for cells in _OWN_CELLS), *_SHARED_CELLS]
            features += [f"{name} from {rank}" for rank in _LEAST_RANKS]
            record["offsets"] = [_offset_of(feature) for feature in features]
        return cls(records, weights)


def _offset_of(feature: str) -> int:
    """A signed word that is the same on every machine. It gives each feature other weights."""
    return (zlib.crc32(feature.encode()) - 2**31) << 32


NO_NETWORK = Network.of([], np.zeros(1, np.int8))


@cache
def shipped() -> Network:
    return Network.of(SETS["large"], load_weights(SHIPPED, KIND).arrays["weights"])


@helper
def cells_at_least(board: int, least: int) -> int:
    """The lowest bit of each cell whose rank in `board` is at least that in `least`."""
    guard = _EACH_BYTE << 4
    low = (board & _EVERY_OTHER_CELL | guard) - (least & _EVERY_OTHER_CELL)
    high = (board >> 4 & _EVERY_OTHER_CELL | guard) - (least >> 4 & _EVERY_OTHER_CELL)
    return (low & guard) >> 4 | high & guard


@helper
def slot_of_feature(table: Table, board: int, feature: int) -> Any:
    if feature < len(_MASKS):
        seen = board & _MASKS[feature]
    else:
        seen = board & LARGE * cells_at_least(board, _LEAST_RANKS[feature - len(_MASKS)] * EACH_CELL)
    return np.uint64(seen * MULTIPLIER + table.offsets[feature]) >> np.uint64(64 - WEIGHT_BITS)


@helper
def steps_of(table: Table, board: int) -> int:
    """The sum of the board's weights."""
    steps, weights = 0, int8s(table.weights)
    for feature in range(FEATURES):
        steps += weights[slot_of_feature(table, board, feature)]
    return steps


@helper
def risk_of(steps: float) -> float:
    return float(1 / (1 + np.exp(-PRIOR - STEP * steps)))
