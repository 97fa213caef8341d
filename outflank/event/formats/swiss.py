"""Swiss: agents with equal points meet, and no two meet again while that can be avoided."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import combinations
from typing import NamedTuple, TypeAlias

from outflank.event.formats.format import Meeting, numbered, players_of
from outflank.event.formats.rounds import ByRounds, History
from outflank.event.settings import Settings
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, Pairing

Pair: TypeAlias = tuple[int, int]
"""The lower number comes first."""

_MOST_TRIES = 300
_BYE = -1
_ROUNDS_AHEAD = 4
_MOST_ROUNDS = 64
"""That the default can come to."""


class Swiss(ByRounds):
    """An agent's points are the rounds that it has won, and half of those that it has tied."""

    name = "swiss"
    has_tie_breaks = True
    points_heading = "Points"
    legend = (
        "A round that is won, or a bye, gives 1 point, and a tied round gives half a point.",
        "Ties go by Buchholz (the opponents' points), then wins minus losses, then total margin.",
    )

    def openings_wanted(self, settings: Settings, most_games: int, player_count: int) -> int:
        return super().openings_wanted(settings, (settings.rounds or _MOST_ROUNDS) * most_games, player_count)

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        meetings = next_round(History.of(event), players_of(event), settings.rounds)
        return numbered(meetings, event.pairings(), settings.games)

    def games_to_come(self, event: StoredEvent, settings: Settings) -> int:
        players = len(players_of(event))
        rounds_so_far = max((pairing.round for pairing in event.pairings()), default=0)
        return max(0, rounds_for(players, settings.rounds) - rounds_so_far) * (players // 2) * settings.games

    def ranking(self, history: History, entrants: list[Entrant], order: list[int]) -> dict[int, float]:
        return {number: place.points for number, place in places(history, sorted(order)).items()}


class Place(NamedTuple):
    """An agent's standing. It compares by points and then by the tie-breaks, in the order of the fields.

    `buchholz` is the sum of its opponents' points, `lead` its wins minus its losses, and `discs` its total margin.
    """

    points: float
    buchholz: float
    lead: int
    discs: float


def rounds_for(players: int, given: int | None) -> int:
    """By default, enough to single out a winner and two more, but no more than a round robin."""
    if given:
        return given
    knockout_rounds = (players - 1).bit_length()
    round_robin_rounds = players if players % 2 else players - 1
    return min(knockout_rounds + 2, round_robin_rounds)


def places(history: History, players: list[int]) -> dict[int, Place]:
    """Best first; entry order settles what the tie-breaks leave."""
    meetings = defaultdict(list)
    points: dict[int, float] = defaultdict(float)
    for met in history.seen_by_each():
        meetings[met.first].append(met)
        points[met.first] += met.points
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
    rounds_after = rounds_for(len(players), rounds) - history.rounds - 1
    if rounds_after < 0 or len(players) < 2:
        return []
    standing = places(history, players)
    order = list(standing)
    if len(players) % 2:
        order.append(_BYE)
    half_points = {_BYE: -1} | {player: int(2 * place.points) for player, place in standing.items()}
    met = Counter((m.first, _BYE if m.second is None else m.second) for m in history.seen_by_each())
    per_gap = len(order) ** 2
    per_rematch = per_gap * len(order) * (2 * history.rounds + 2) ** 2
    # Nobody has met enough agents to need a partner from further away, and a sparse graph is quick to match.
    reach = 4 * history.rounds + 6
    costs, unmet = {}, {}
    for (upper, player), (lower, other) in combinations(enumerate(order), 2):
        if lower - upper <= reach:
            gap = half_points[player] - half_points[other]
            costs[upper, lower] = per_rematch * met[player, other] ** 2 + per_gap * gap**2 + lower - upper
            if not met[player, other]:
                unmet[upper, lower] = costs[upper, lower]
    # While each has yet to meet half the field, a round without a rematch exists (Dirac's theorem).
    ahead = min(rounds_after, _ROUNDS_AHEAD, len(order) - 2 - history.rounds)
    may_get_stuck = ahead > 0 and history.rounds + ahead >= len(order) // 2
    ranks = _cheapest_leaving_more(unmet, len(order), ahead) if may_get_stuck else None
    if not ranks:
        ranks = cheapest(costs)
    return [(order[upper], None if order[lower] == _BYE else order[lower]) for upper, lower in ranks]


def cheapest(costs: dict[Pair, int]) -> list[Pair]:
    """The cheapest of the matchings that have the most pairs."""
    import networkx  # slow to import, and only Swiss needs it

    graph = networkx.Graph([(*pair, {"weight": cost}) for pair, cost in costs.items()])
    return sorted((min(pair), max(pair)) for pair in networkx.min_weight_matching(graph))


def _without(costs: dict[Pair, int], pairs: list[Pair]) -> dict[Pair, int]:
    return {pair: cost for pair, cost in costs.items() if pair not in pairs}


def _cheapest_leaving_more(costs: dict[Pair, int], field: int, more: int) -> list[Pair] | None:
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
