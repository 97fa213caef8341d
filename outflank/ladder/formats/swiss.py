"""Swiss: agents with equal points meet, and no two meet again while that can be avoided."""

from collections import Counter, defaultdict
from typing import NamedTuple

from outflank.ladder.formats.history import History, Meeting

_BYE = -1


class Place(NamedTuple):
    """Compares by points and then by the tie-breaks, in order."""

    points: float
    buchholz: float
    lead: int
    discs: int


def rounds_for(players: int, given: int | None) -> int:
    """By default, enough to single out a winner and two more, but no more than a round robin."""
    return given or min((players - 1).bit_length() + 2, players - 1 + players % 2)


def places(history: History, players: list[int]) -> dict[int, Place]:
    """Best first; entry order settles what the tie-breaks leave. A bye is a point."""
    meetings = defaultdict(list)
    points: dict[int, float] = defaultdict(float)
    for met in history.seen_by_each():
        meetings[met.first].append(met)
        points[met.first] += 1 if met.second is None or met.lead > 0 else 0.5 if met.lead == 0 else 0
    found = {
        player: Place(
            points[player],
            sum(points[met.second] for met in meetings[player] if met.second is not None),
            sum(met.lead for met in meetings[player]),
            sum(met.discs for met in meetings[player]),
        )
        for player in players
    }
    return dict(sorted(found.items(), key=lambda item: item[1], reverse=True))


def next_round(history: History, players: list[int], rounds: int | None) -> list[Meeting]:
    """The cheapest perfect matching. Rematches and second byes cost most, then gaps in points, then in rank."""
    import networkx  # slow to import, and no other format needs it

    if history.rounds >= rounds_for(len(players), rounds) or len(players) < 2:
        return []
    standing = places(history, players)
    order = [*standing, *[_BYE] * (len(players) % 2)]
    half_points = {_BYE: -1} | {player: int(2 * place.points) for player, place in standing.items()}
    met = Counter((m.first, _BYE if m.second is None else m.second) for m in history.seen_by_each())
    per_gap = len(order) ** 2
    per_rematch = per_gap * len(order) * (2 * history.rounds + 2) ** 2
    # Nobody has met enough agents to need a partner from further away, and a sparse graph is quick to match.
    reach = 4 * history.rounds + 6
    graph = networkx.Graph()
    for rank, player in enumerate(order):
        for distance, other in enumerate(order[rank + 1 : rank + 1 + reach]):
            gap = half_points[player] - half_points[other]
            graph.add_edge(
                rank,
                rank + 1 + distance,
                weight=per_rematch * met[player, other] ** 2 + per_gap * gap**2 + distance,
            )
    ranks = sorted(sorted(pair) for pair in networkx.min_weight_matching(graph))
    return [(order[upper], None if order[lower] == _BYE else order[lower]) for upper, lower in ranks]
