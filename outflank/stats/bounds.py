"""Which ratings the games determine, and which they only bound.

The gap between two agents has a finite best estimate only if each has scored against the other, directly or through
other agents. Agents that are linked in this way form a tier.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.stats.samples import Samples, groups

Bound: TypeAlias = Literal["lower", "upper"]


def reachable(points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Entry (i, j) says whether a chain of agents that scored against the next leads from i to j."""
    reach = (points > 0) | np.eye(len(points), dtype=bool)
    for middle in range(len(points)):  # Warshall's algorithm
        reach[reach[:, middle]] |= reach[middle]
    return reach


def main_tiers(
    reach: NDArray[np.bool_],
    samples: Sequence[Samples],
    strengths: NDArray[np.float64],
    anchor: int | None,
    broken: Collection[int],
) -> list[int]:
    """The agents of one tier from each group that met: the anchor's, or the largest, or the nearest to the middle.

    `broken` agents add nothing to a tier's size, since they score only by each other's forfeits.
    """

    def merit(tier: list[int]) -> tuple[bool, int, float]:
        size = sum(agent not in broken for agent in tier)
        return anchor in tier, size, -round(abs(strengths[tier].mean()), 6)

    members: list[int] = []
    for group in groups(samples):
        tiers = defaultdict(list)
        for agent in sorted(group):
            first_of_tier = int(np.argmax(reach[agent] & reach[:, agent]))
            tiers[first_of_tier].append(agent)
        members += max(tiers.values(), key=merit)
    return members


def bound_of(agent: int, main: list[int], reach: NDArray[np.bool_], elo: float) -> Bound | None:
    if agent in main:
        return None
    if reach[agent, main].any():
        return "lower"
    if reach[main, agent].any():
        return "upper"
    return "lower" if elo > 0 else "upper"
