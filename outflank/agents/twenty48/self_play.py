"""Whole games inside the kernels. A chance seed gives the game that the same agent plays under the referee."""

import time
from itertools import count
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from outflank.agents.twenty48.champion import Champion
from outflank.agents.twenty48.expectimax import Expectimax
from outflank.agents.twenty48.packed import wide
from outflank.agents.twenty48.rules import Ranks, add_tile, slide
from outflank.agents.twenty48.search import NO_MOVE, SEARCH, Search
from outflank.agents.twenty48.searcher import shared_searcher
from outflank.agents.twenty48.tables.lookup import NO_TABLE, NO_TABLES, TABLES, look_up
from outflank.agents.twenty48.tables.network import NETWORK, NO_NETWORK
from outflank.agents.twenty48.tables.network_search import search_with_network
from outflank.games.twenty48.rules import block_of
from outflank.kernels.jit import helper, kernel

_BLOCKS_AT_ONCE = 4
_BEYOND_ANY_BOARD = 1 << 20


class Played(NamedTuple):
    """One game: its score, its largest tile, how many slides it had, and the seconds that its thread worked."""

    score: int
    largest_tile: int
    moves: int
    seconds: float


@helper
def _progress(ranks: Ranks) -> int:
    """The sum of the different tiles."""
    present = 0
    for rank in ranks:
        present |= 1 << rank
    return present & ~1


@kernel(
    types.UniTuple(types.int64, 2)(
        SEARCH, TABLES, NETWORK, types.int64, types.uint8[::1], types.float64[::1], types.int64
    ),
    allocates=True,
)
def _play_on(
    search: Search,
    tables: NDArray[Any],
    network: NDArray[Any],
    depth: int,
    ranks: Ranks,
    draws: NDArray[np.float64],
    until: int,
) -> tuple[int, int]:
    """Makes a move for each draw, unless the game ends or reaches `until` first. Gives the moves and the points."""
    values, after, points = np.empty(4), np.empty(16, np.uint8), 0
    for made in range(len(draws)):
        if _progress(ranks) >= until:
            return made, points
        is_covered = look_up(tables, ranks, False, values) != NO_TABLE
        move = (
            wide(values.argmax())
            if is_covered
            else search_with_network(network, search, ranks, depth, values)
        )
        if move == NO_MOVE:
            return made, points
        points += slide(ranks, move, after)
        for cell in range(16):
            ranks[cell] = after[cell]
        add_tile(ranks, draws[made])
    return len(draws), points


def _draws(chance_seed: int, first_block: int) -> NDArray[np.float64]:
    blocks = (block_of(chance_seed, first_block + at) for at in range(_BLOCKS_AT_ONCE))
    return np.asarray((np.frombuffer(b"".join(blocks), "<u8") >> np.uint64(11)) / 2**53)


class Player:
    """Plays games with the depth and the tables of one agent. Any number of threads may call `play` at once."""

    def __init__(self, agent: Expectimax, stop: Event) -> None:
        self._depth, self._stop = agent.depth, stop
        self._tables, self._network = (
            (agent.tables, agent.network) if isinstance(agent, Champion) else (NO_TABLES, NO_NETWORK)
        )

    def play(self, chance_seed: int, ranks: Ranks | None = None, until: int = _BEYOND_ANY_BOARD) -> Played:
        """It gives up early once `stop` is set, and its figures then mean nothing.

        It plays on from `ranks`, and changes them in place. It stops once the different tiles add up to `until`.
        """
        searcher, ranks = shared_searcher(), np.zeros(16, np.uint8) if ranks is None else ranks
        began, moves, score = time.perf_counter(), 0, 0
        for first_block in count(0, _BLOCKS_AT_ONCE):
            draws = _draws(chance_seed, first_block)
            if not ranks.any():
                add_tile(ranks, draws[0])
                add_tile(ranks, draws[1])
                draws = draws[2:]
            made, points = _play_on(
                searcher.record, self._tables.records, self._network.records, self._depth, ranks, draws, until
            )
            moves, score = moves + made, score + points
            if made < len(draws) or self._stop.is_set():
                break
        return Played(score, 1 << int(ranks.max()), moves, time.perf_counter() - began)
