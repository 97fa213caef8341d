"""Results grouped into independent samples, which every estimate starts from."""

from collections.abc import Sequence
from typing import NamedTuple


class Samples(NamedTuple):
    """`times` independent samples of `games` games each (a pair, or a lone game) between two agents."""

    first: int
    second: int
    games: int
    points: float  # the first agent's, in each sample; a draw is half a point
    times: int


def groups(samples: Sequence[Samples]) -> list[set[int]]:
    """The sets of agents that are linked by games. Ratings from different sets cannot be compared."""
    group_of: dict[int, set[int]] = {}
    for sample in samples:
        one, other = (group_of.setdefault(agent, {agent}) for agent in (sample.first, sample.second))
        if one is not other:
            one |= other
            group_of.update(dict.fromkeys(other, one))
    return [group for agent, group in sorted(group_of.items()) if agent == min(group)]
