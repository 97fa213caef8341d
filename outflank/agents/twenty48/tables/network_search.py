"""Expectimax within one table's boards, with the network's risks at its leaves. Depth counts as in `search.py`.

The network alone is too rough to choose a move. Most of a board's risk lies in its next few tiles, though, and the
search counts those exactly.
"""

from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from outflank.agents.twenty48.packed import EACH_CELL, SYMMETRIES, empty_cells, move_after, slid
from outflank.agents.twenty48.rules import Ranks
from outflank.agents.twenty48.search import NO_MOVE, SEARCH, Search, begin_search, entry_for, search_moves
from outflank.agents.twenty48.tables.catalog import FLOOR
from outflank.agents.twenty48.tables.cover import NO_LAYER, Table, as_in_table
from outflank.agents.twenty48.tables.network import (
    ESTIMATED_TABLE,
    NETWORK,
    STEP,
    cells_at_least,
    risk_of,
    steps_of,
)
from outflank.games.twenty48.board import CHANCE_OF_A_TWO
from outflank.kernels.jit import helper, kernel
from outflank.kernels.vector import count, first

# In place of a sum of weights. They give risks of 1 and 0.
_LEAVES_TABLE, _REACHES_GOAL = 1 << 13, -(1 << 13)
_MARGIN = round(1.5 / STEP)
"""A move is not searched if its log-odds are so far above the best one's. The root allows twice as much."""


@helper
def _is_inside(table: Table, board: int) -> bool:
    return bool(board & table.large == table.large and cells_at_least(table.caps, board) == EACH_CELL)


@helper
def _has_goal(table: Table, board: int) -> bool:
    """Only the cells that are meant for the goal have caps that allow it."""
    return cells_at_least(board & ~table.large, table.goal * EACH_CELL) != 0


@helper
def _after(search: Search, table: Table, layer: int, board: int, move: int) -> tuple[int, int]:
    """The slid board, and the sum of its weights."""
    after = slid(search.slides, board, move)
    if after == board or layer >= table.layers or not _is_inside(table, after):
        return after, _LEAVES_TABLE
    return after, _REACHES_GOAL if _has_goal(table, after) else steps_of(table, after)


@helper
def _after_each(search: Search, table: Table, layer: int, board: int) -> tuple[Any, int]:
    """`_after` for the four moves, and the least of their sums."""
    moves = (
        _after(search, table, layer, board, 0),
        _after(search, table, layer, board, 1),
        _after(search, table, layer, board, 2),
        _after(search, table, layer, board, 3),
    )
    return moves, min(moves[0][1], moves[1][1], moves[2][1], moves[3][1])


@kernel(types.float64(SEARCH, ESTIMATED_TABLE, types.int64, types.int64, types.int64, types.float64))
def _expected_risk(search: Search, table: Table, layer: int, board: int, depth: int, chance: float) -> float:
    """The mean over the next tile, for a board just after a slide. `chance` is that of the path to it."""
    entry = entry_for(search, board)
    if entry.board == board and entry.stamp >= search.stamp + depth:
        return float(np.float64(entry.value))
    search.nodes += 1
    if search.nodes > search.node_limit:
        return 0.0
    empties, total = empty_cells(board), 0.0
    for rank, likelihood in ((2, 1 - CHANCE_OF_A_TWO), (1, CHANCE_OF_A_TWO)):
        share, cells = likelihood / count(empties), empties
        is_last_tile = depth == 1 or chance * share < search.least_chance
        while cells:
            moves, least = _after_each(search, table, layer + rank, board | rank << first(cells))
            cells &= cells - 1
            if is_last_tile or least in (_LEAVES_TABLE, _REACHES_GOAL):
                total += share * risk_of(least)
                continue
            best = 1.0
            for after, steps in moves:
                if steps <= least + _MARGIN:
                    best = min(
                        best, _expected_risk(search, table, layer + rank, after, depth - 1, chance * share)
                    )
            total += share * best
    entry.board, entry.value, entry.stamp = board, total, search.stamp + depth
    return total


@helper
def _estimated_move(search: Search, network: NDArray[Any], ranks: Ranks, depth: int) -> int:
    """The move of the first table that covers the board, or `NO_MOVE`. A board one move from the goal gets none."""
    for table in network:
        best, least_risk = NO_MOVE, 1 - max(table.least_chance, FLOOR)
        for symmetry in range(SYMMETRIES):
            board, layer = as_in_table(table, ranks, symmetry)
            if layer == NO_LAYER or _has_goal(table, board):
                continue
            moves, least = _after_each(search, table, layer, board)
            if least == _REACHES_GOAL:
                return NO_MOVE
            begin_search(search, depth)
            for move in range(4):
                after, steps = moves[move_after(symmetry, move)]
                if steps != _LEAVES_TABLE and steps <= least + 2 * _MARGIN:
                    risk = (
                        _expected_risk(search, table, layer, after, depth, 1.0) if depth else risk_of(steps)
                    )
                    if risk < least_risk:
                        best, least_risk = move, risk
        if best != NO_MOVE:
            return best
    return NO_MOVE


@kernel(types.int64(NETWORK, SEARCH, types.uint8[::1], types.int64, types.float64[::1]))
def search_with_network(
    network: NDArray[Any], search: Search, ranks: Ranks, depth: int, values: NDArray[np.float64]
) -> int:
    """Where no table covers the board, it is `search_moves`, and only then does it write the `values`."""
    move = _estimated_move(search, network, ranks, depth)
    return search_moves(search, ranks, depth, values) if move == NO_MOVE else move
