"""Filling the seats of a table, where there are too few agents for that, or too many ways to do it.

An agent that has several seats at a table is given a process for each. A remote agent has only one.
"""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import cycle, islice

from outflank.event.entrants import remotes_among
from outflank.store.event import StoredEvent
from outflank.store.rows import Lineup

_MOST_TABLES = 100


def with_copies(players: list[int], event: StoredEvent) -> list[Lineup]:
    """For fewer agents than seats. All are at every table, and each gets the spare seats equally often."""
    if event.traits.has_colors:
        return []
    remotes, spare = remotes_among(event.entrants()), event.player_count - len(players)
    local = [player for player in players if player not in remotes]
    copies = (sorted(islice(cycle(local), first, first + spare)) for first in range(len(local)))
    return list(dict.fromkeys((*players, *own) for own in copies))


def one_against_copies(meetings: Iterable[tuple[int, int]], event: StoredEvent) -> list[Lineup]:
    """In each meeting the second agent takes all the seats but one, or the first does if the second is remote."""
    remotes, lineups = remotes_among(event.entrants()), []
    for one, other in meetings:
        lineup = (one, *[one if other in remotes else other] * (event.player_count - 2), other)
        if all(lineup.count(remote) <= 1 for remote in remotes):
            lineups.append(lineup)
    return lineups


def are_too_many(agents: int, seats: int) -> bool:
    """Whether a sample must stand in for all the possible tables."""
    return math.comb(agents, seats) > max(_MOST_TABLES, agents * _tables_for_each(agents, seats) // seats)


def _tables_for_each(agents: int, seats: int) -> int:
    """As in a round robin of a game for two, or the few more that fill the last table."""
    return next(tables for tables in range(agents - 1, agents + seats) if agents * tables % seats == 0)


def balanced_sample(players: list[int], seats: int, earlier: list[Lineup]) -> list[Lineup]:
    """Further tables, until every agent has its share. Each seat goes to the agent that has the fewest tables, and
    among those to the one that has met the others at this table least.
    """
    at = {player: index for index, player in enumerate(players)}
    tables = [[at[player] for player in set(lineup)] for lineup in earlier if at.keys() >= set(lineup)]
    seated, share = (
        Counter(index for table in tables for index in table),
        _tables_for_each(len(players), seats),
    )
    if all(seated[index] >= len(players) - 1 for index in at.values()):
        return []
    import numpy as np  # the other formats start sooner without it

    # How many tables each two share, and on the diagonal how many each has.
    met = np.zeros((len(players), len(players)))
    for table in tables:
        met[np.ix_(table, table)] += 1
    lineups, rng = [], np.random.default_rng(len(earlier))
    while met.diagonal().min() < share:
        counts, table = met.diagonal(), []
        # One that lags far behind, as a newcomer does, may sit with anyone.
        cost = 1e9 * (counts if counts.max() - counts.min() <= 1 else counts >= share)
        # Or the same agents would always be left over, and would share tables.
        tie_breaks = rng.random(len(players)) / 2
        for seat in range(seats):
            table.append(int(np.argmin((cost if seat else counts) + tie_breaks)))
            cost = cost + met[table[-1]] ** 2
            cost[table] = np.inf
        met[np.ix_(table, table)] += 1
        lineups.append(tuple(players[index] for index in sorted(table)))
    return lineups
