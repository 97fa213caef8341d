"""A table for the snake, which most people play, made from one given board.

The four middle cells of the top two rows are frozen, and the goal is to double the tile in the third cell of the
second row. Large tiles in the outer columns may slide down and come back.
"""

from itertools import combinations, product

from outflank.agents.twenty48.tables.catalog import FLOOR, Use
from outflank.agents.twenty48.tables.formation import Formation, Layout
from outflank.games.twenty48.board import Tiles, ranks_of
from outflank.support.errors import OutflankError

EXAMPLE = "EDCBA98121100000"
_FROZEN, _HEAD, _GOAL_CELLS = (1, 2, 5, 6), 6, (7, 10)
_OUTER_COLUMNS = ((0, 4, 8), (3, 7, 11))
_GOALS = range(4, 11)
_SPARE = 48


def _symmetries(ranks: list[int]) -> list[list[int]]:
    rows = [ranks[at : at + 4] for at in (0, 4, 8, 12)]
    grids = (rows, [list(column) for column in zip(*rows, strict=True)])
    turned = product(grids, (1, -1), (1, -1))
    return [[rank for row in grid[::down] for rank in row[::across]] for grid, down, across in turned]


def _is_a_snake(ranks: list[int]) -> bool:
    goal = ranks[_HEAD]
    large = {cell for cell, rank in enumerate(ranks) if rank >= goal}
    may_be_large = {*_FROZEN, *_OUTER_COLUMNS[0], *_OUTER_COLUMNS[1]}
    has_twins = any(ranks[one] == ranks[other] for one, other in ((1, 2), (1, 5), (2, 6), (5, 6)))
    is_frozen = large.issuperset({0, *_FROZEN}) and large <= may_be_large
    return (
        goal in _GOALS and is_frozen and not has_twins and goal not in (ranks[cell] for cell in _GOAL_CELLS)
    )


def uses_for(tiles: Tiles) -> list[Use]:
    """One for each layout of the one table."""
    snakes = list(filter(_is_a_snake, _symmetries(ranks_of(tiles))))
    if not snakes:
        raise OutflankError(
            f"that board is no snake. It needs its large tiles along one side and in the next row, as in {EXAMPLE}, "
            "and the last of them, from 16 to 1024, in that row's third cell"
        )
    ranks = max(snakes)
    goal = ranks[_HEAD]
    counts = [sum(ranks[cell] >= goal for cell in column) for column in _OUTER_COLUMNS]
    places = product(*(combinations(column, n) for column, n in zip(_OUTER_COLUMNS, counts, strict=True)))
    layouts = [_layout({*_FROZEN, *left, *right}, goal) for left, right in places]
    name = f"snake-{counts[0]}-{counts[1]}-{1 << goal}"
    formation = Formation(name, tuple(layouts), goal, (1 << goal) + _SPARE, FLOOR)
    return [Use(formation, (_HEAD,), layout=at) for at in range(len(layouts))]


def _layout(large: set[int], goal: int) -> Layout:
    signs = (
        "#" if cell in large else "*" if cell in _GOAL_CELLS else "2" if cell >= 12 else "1"
        for cell in range(16)
    )
    return Layout.drawn("".join(signs), goal)
