"""Ways to pair off a field, given what each pair would cost."""

from collections.abc import Iterator
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]
"""The lower number comes first."""

_MOST_TRIES = 300


def cheapest(costs: dict[Pair, int]) -> list[Pair]:
    """The cheapest of the matchings that have the most pairs."""
    import networkx  # slow to import, and only Swiss needs it

    graph = networkx.Graph([(*pair, {"weight": cost}) for pair, cost in costs.items()])
    return sorted((min(pair), max(pair)) for pair in networkx.min_weight_matching(graph))


def _without(costs: dict[Pair, int], pairs: list[Pair]) -> dict[Pair, int]:
    return {pair: cost for pair, cost in costs.items() if pair not in pairs}


def cheapest_leaving_more(costs: dict[Pair, int], field: int, more: int) -> list[Pair] | None:
    """A cheap perfect matching after which `more` others can be made of unused pairs, if one is soon found.

    The cheapest alone can be a trap: it may leave two groups of odd size that have met each other in full.
    """
    tries = 0

    def choices(unused: dict[Pair, int]) -> Iterator[list[Pair]]:
        """The cheapest perfect matching, and then the cheapest that avoids each one of its pairs."""
        nonlocal tries
        tries += 1
        best = cheapest(unused)
        if 2 * len(best) == field:
            yield best
            tries += len(best)
            others = {tuple(cheapest(_without(unused, [pair]))) for pair in best}
            whole = sorted(list(other) for other in others if 2 * len(other) == field)
            yield from sorted(whole, key=lambda pairs: sum(unused[pair] for pair in pairs))

    def search(unused: dict[Pair, int], after: int) -> list[Pair] | None:
        for pairs in choices(unused):
            if not after or search(_without(unused, pairs), after - 1):
                return pairs
            if tries > _MOST_TRIES:
                break
        return None

    return search(costs, more)
