"""Solving a formation exactly, one layer at a time from the last."""

from collections.abc import Callable
from concurrent.futures import Executor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outflank.agents.twenty48.tables import layer_kernels
from outflank.agents.twenty48.tables.formation import Formation
from outflank.agents.twenty48.tables.index import GOAL, index_arrays, index_record, layer_sizes
from outflank.kernels.memory import address_of

_SLOTS_IN_A_PART = 1 << 19


class PackedLayer(NamedTuple):
    """A layer as it is stored: a bit for each slot that has a value, and those values in order."""

    kept: NDArray[np.uint64]
    counts: NDArray[np.uint32]
    codes: list[NDArray[np.uint16]]


class Solver:
    """Holds the values of the layer that it solved last, which is `layer`, and of the two after it.

    `states[0]` belongs to `layer` and `states[1]` to the next. Those two are all that the work needs to go on.
    """

    def __init__(self, formation: Formation, threads: Executor) -> None:
        self.formation, self._threads = formation, threads
        self.arrays = index_arrays(formation)
        self.index = index_record(self.arrays)
        self.sizes = layer_sizes(self.arrays)
        self.layer = formation.layers
        room = _words(self.sizes.max()) * 64 + 1
        self.states = [np.zeros(room, np.float32) for _ in range(3)]
        before_the_slots = -GOAL
        values = np.zeros(before_the_slots + room, np.float32)
        values[before_the_slots + GOAL] = 1
        self.afterstates = values[before_the_slots:]
        self._chosen = np.zeros(room, np.uint8)
        self._codes = np.zeros(room, np.uint16)

    def solve_next(self) -> None:
        self.layer = layer = self.layer - 1
        self.states.insert(0, self.states.pop())
        states, with_two, with_four = map(address_of, self.states)
        afterstates, chosen = address_of(self.afterstates), address_of(self._chosen)
        self._chosen[: _words(self.sizes[layer]) * 64] = 0
        layers, is_for_score = self.formation.layers, not self.formation.goal
        self._in_parts(layer_kernels.average_tiles, layer, layers, afterstates, with_two, with_four)
        self._in_parts(layer_kernels.choose_moves, layer, is_for_score, afterstates, states, chosen)

    def packed(self) -> PackedLayer:
        """Valid until the next layer is packed."""
        kept = np.zeros(_words(self.sizes[self.layer]), np.uint64)

        def pack(words: tuple[int, int]) -> NDArray[np.uint16]:
            slots = slice(64 * words[0], 64 * words[1])
            codes, floor = self._codes[slots], self.formation.floor
            return codes[
                : layer_kernels.pack(
                    self.afterstates[slots], self._chosen[slots], floor, kept[slice(*words)], codes
                )
            ]

        edges = [len(kept) * part // self._parts for part in range(self._parts + 1)]
        codes = list(self._threads.map(pack, pairwise(edges)))
        return PackedLayer(kept, layer_kernels.counts_before(kept), codes)

    @property
    def _parts(self) -> int:
        return int(self.sizes[self.layer]) // _SLOTS_IN_A_PART + 1

    def _in_parts(self, work: Callable[..., None], *arguments: Any) -> None:
        parts = self._parts
        list(self._threads.map(lambda part: work(self.index, *arguments, part, parts), range(parts)))


def _words(slots: int) -> int:
    return (int(slots) + 63) // 64
