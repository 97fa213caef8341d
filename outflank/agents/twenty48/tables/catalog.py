"""The champion's tables, and when it asks each.

With n large tiles in place, a table builds the tile that equals the least of them, beside it. The search merges
the two and puts the large tiles back in order, and then another table takes over. A table for each goal does better
than one for the largest goal alone, and the smaller ones cost little.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from outflank.agents.twenty48.tables.formation import Formation, Layout

Size: TypeAlias = Literal["small", "large"]

FLOOR = 0.02
_LOWEST_GOAL = 5


class Use(NamedTuple):
    """When a table is asked. No two neighbouring large tiles may be equal, and none may be below the goal.

    - A tile equal to the goal must stand on one of `anchor_cells`. With `takes_larger`, all may be above it instead.
    - With `must_descend`, the large tiles fall along each row and each column.
    - With `must_differ`, no two are equal anywhere, since the search should first merge those.
    - The table's move is taken only if its chance is above `least_chance`.
    """

    formation: Formation
    anchor_cells: tuple[int, ...]
    takes_larger: bool = False
    must_descend: bool = False
    must_differ: bool = False
    least_chance: float = 0.0
    layout: int = 0


class _Family(NamedTuple):
    """Tables that differ only in their goals.

    `top` draws the first two rows, as for `Layout.drawn`. `bottoms` draws the other two for each goal from 32 up, and
    the small set takes the first `small` of them. `spare` is the room for other tiles beside the goal, as their sum.
    """

    name: str
    top: str
    bottoms: Sequence[str]
    small: int
    anchor_cells: tuple[int, ...]
    spare: int = 48
    takes_larger: bool = True


def _rows(third: str, *fourths: int) -> list[str]:
    return [f"{third} {str(below) * 4}" for below in fourths]


_FOR_TWELVE_CELLS = ("1111 2222", "2222 3333", "2222 4444", "2233 5555")
_FAMILIES = (
    _Family("five", "###1 ##*1", _rows("1111", 2, 2, 3, 3, 4), 4, (5, 2)),
    # The second row's first tile has fallen behind its neighbours, so it is doubled from below.
    _Family("repair", "###1 ###1", _rows("*111", 2, 2, 3, 3, 3), 4, (4,), takes_larger=False),
    _Family("six", "###1 ###*", _rows("11*1", 2, 2, 3, 3, 2, 3), 5, (6,)),
    _Family("four", "###1 #*11", _FOR_TWELVE_CELLS, 3, (4,), spare=32),
    # Its goal is not beside its least tile. That measured better, since it leads to the shape of "five".
    _Family("square", "##*1 ##11", _FOR_TWELVE_CELLS, 3, (5,), spare=32),
    _Family("three", "###1 *111", _rows("1111", 2), 1, (2,), spare=24),
)
_LARGEST_GOAL_WITH_TWINS = 6
_LEAST_CHANCE_WITH_ROOM = 0.9


def _uses_of(family: _Family, size: Size) -> Iterator[Use]:
    """The largest goal first."""
    bottoms = family.bottoms[: family.small] if size == "small" else family.bottoms
    # With 11 free cells or more, a board in disorder or with a poor chance is better left to the search.
    has_room = family.top.count("#") < 6
    for goal, bottom in reversed(list(enumerate(bottoms, _LOWEST_GOAL))):
        layout = Layout.drawn(f"{family.top} {bottom}", goal)
        yield Use(
            Formation(f"{family.name}-{1 << goal}", (layout,), goal, (1 << goal) + family.spare, FLOOR),
            family.anchor_cells,
            takes_larger=goal == _LOWEST_GOAL + len(bottoms) - 1 and family.takes_larger,
            must_descend=has_room,
            must_differ=has_room and goal > _LARGEST_GOAL_WITH_TWINS,
            least_chance=_LEAST_CHANCE_WITH_ROOM if has_room else 0.0,
        )


SETS: Mapping[Size, list[Use]] = {
    "small": [use for family in _FAMILIES for use in _uses_of(family, "small")],
    "large": [use for family in _FAMILIES for use in _uses_of(family, "large")],
}
"""In the order in which they are asked. The large set holds all the tables of the small one."""
