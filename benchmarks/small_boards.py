"""The table solver on small boards of 2048, whose answers with best play are known."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import NamedTuple

import numba
import numpy as np

from benchmarks.measure import arguments
from outflank.agents.twenty48.packed import empty_cells, rank_at, slid
from outflank.agents.twenty48.tables.formation import WALL, Formation, Layout
from outflank.agents.twenty48.tables.index import index_arrays, index_record, layer_sizes, slot_of
from outflank.agents.twenty48.tables.layer_kernels import SCORE_OFFSET
from outflank.agents.twenty48.tables.solver import Solver
from outflank.event.settings import cores
from outflank.kernels.vector import first

CHANCES = {1: 0.9, 2: 0.1}


class Answers(NamedTuple):
    states: int
    up_to_symmetry: int
    expected_score: float
    chance: float


KNOWN = {
    (2, 2, 32): Answers(662, 110, 66.964149, 0.082887289),
    (2, 3, 128): Answers(85_844, 21_752, 480.258272, 0.056992160),
    (3, 3, 512): Answers(388_921_077, 48_713_519, 5468.49, 0.736774177),
}


def grid_of(rows, columns):
    """The cells of the small board. It lies at the bottom, which keeps the table's index small."""
    return np.arange(16).reshape(4, 4)[4 - rows :, :columns]


def formation_of(grid, goal):
    cap = goal or grid.size + 1
    layout = Layout(
        tuple(cap if cell in grid else WALL for cell in range(16)), tuple(grid.flat) if goal else ()
    )
    return Formation("small board", (layout,), goal, 4 << grid.size)


def starts(grid):
    """Each first board, with its layer and its probability."""
    walls = sum(WALL << 60 - 4 * cell for cell in range(16) if cell not in grid)
    for (one, other), ranks in product(product(grid.ravel().tolist(), repeat=2), product(CHANCES, repeat=2)):
        if one != other:
            board = walls | ranks[0] << 60 - 4 * one | ranks[1] << 60 - 4 * other
            chance = CHANCES[ranks[0]] * CHANCES[ranks[1]] / grid.size / (grid.size - 1)
            yield board - (board >> 63 << 64), sum(ranks), chance


@numba.njit
def slot(index, layer, board):
    return slot_of(index, layer, board)


def value_at_the_start(grid, goal):
    with ThreadPoolExecutor(cores()) as threads:
        solver = Solver(formation_of(grid, goal), threads)
        while solver.layer > 2:
            solver.solve_next()
    values = (
        chance * float(solver.states[layer - 2][slot(solver.index, layer, board)])
        for board, layer, chance in starts(grid)
    )
    return sum(values)


def expected_score(grid):
    return value_at_the_start(grid, 0) - SCORE_OFFSET


@numba.njit
def reach_from(index, layer, boards, symmetries, with_two, with_four):
    """Writes each board that can follow into its slot. Counts those of `boards` that are the least of their images."""
    distinct = 0
    for board in boards:
        is_least = True
        for image in symmetries:
            order = 0
            for at in range(len(image)):
                order = order or rank_at(board, symmetries[0, at]) - rank_at(board, image[at])
            is_least &= order <= 0
        distinct += is_least
        for move in range(4):
            after = slid(index.slides, board, move)
            cells = empty_cells(after) if after != board else 0
            while cells:
                two, four = after | 1 << first(cells), after | 2 << first(cells)
                with_two[slot_of(index, layer + 1, two)] = two
                with_four[slot_of(index, layer + 2, four)] = four
                cells &= cells - 1
    return distinct


def reachable_states(grid):
    """By the solver's own index and slides: all of them, and up to symmetry."""
    arrays = index_arrays(formation_of(grid, 0))
    index, sizes = index_record(arrays), [*layer_sizes(arrays), 0, 0]
    images = [grid, grid.T] if len(grid) == len(grid.T) else [grid]
    symmetries = np.array(
        [g[::down, ::across].ravel() for g in images for down in (1, -1) for across in (1, -1)]
    )
    layers = {layer: np.zeros(sizes[layer], np.int64) for layer in (2, 3, 4)}
    for board, layer, _ in starts(grid):
        layers[layer][slot(index, layer, board)] = board
    states = distinct = 0
    for layer in range(2, len(sizes) - 2):
        layers.setdefault(layer + 2, np.zeros(sizes[layer + 2], np.int64))
        boards = layers.pop(layer)
        boards = boards[boards != 0]
        states += len(boards)
        distinct += reach_from(index, layer, boards, symmetries, layers[layer + 1], layers[layer + 2])
    return states, distinct


def answers(rows, columns, tile):
    grid = grid_of(rows, columns)
    return Answers(
        *reachable_states(grid), expected_score(grid), value_at_the_start(grid, tile.bit_length() - 1)
    )


if __name__ == "__main__":
    arguments(__doc__)
    for (rows, columns, tile), known in KNOWN.items():
        began, found = time.perf_counter(), answers(rows, columns, tile)
        print(f"{rows}x{columns}, chance of {tile}, in {time.perf_counter() - began:.0f} s", flush=True)
        print(f"  found {found}\n  known {known}")
        assert found[:2] == known[:2]
        assert np.allclose(found[2:], known[2:], rtol=1e-4, atol=0)
