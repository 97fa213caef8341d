"""Adaptive: each round pairs the agents whose order is least certain. docs/reference/statistics.md gives the method."""

import math
from collections.abc import Collection, Sequence
from itertools import takewhile

from msgspec import structs

from outflank.event.formats.format import Format, numbered, players_of, unplayed
from outflank.event.formats.lineups import with_copies
from outflank.event.settings import LADDER_GAMES, Settings
from outflank.stats.samples import Samples
from outflank.stats.spsa import Trial
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, Lineup, Pairing

_GAMES_FOR_EACH_AGENT, _LEAST_SHARE = 100, 2
# Pairings grow with the event, so that the fits and the starting of agents stay a small share of its time.
_LEAST_SHARE_OF_A_ROUND = 0.01
# In logits squared. It keeps near neighbours worth pairing when their ratings are already well known.
_NEARNESS = 0.1
# Games between neighbours alone would leave the gaps across the field, and so the ratings, poorly known.
_ROUNDS_FOR_ONE_ON_GAPS = 4
# It may be given more games at any time.
_OPENINGS = 3000


def default_total(agents: int) -> int:
    """Never more than a round robin has by default."""
    return min(_GAMES_FOR_EACH_AGENT * agents, LADDER_GAMES * max(1, math.comb(agents, 2)))


class Adaptive(Format):
    """It plays `total_games` in all, of which each agent or version brings an equal share."""

    name = "adaptive"
    can_grow = pairs_by_rating = True

    def title(self, agents: int) -> str:
        return "adaptive ladder"

    def openings_wanted(self, settings: Settings, most_games: int, player_count: int) -> int:
        return _OPENINGS

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        pairings, present = event.pairings(), [player for player in players_of(event) if player not in absent]
        round_number = pairings[-1].round + 1 if pairings else 1
        seats, played = event.player_count, event.games.count()
        groups_left = (self._total(event, settings) - played) // seats
        few = with_copies(present, event) if len(present) < seats else []
        if groups_left < 1 or not (few or len(present) >= seats):
            return []
        tables = len(few) or math.ceil(len(present) / (2 * seats))
        groups = max(settings.games // seats, math.ceil(_LEAST_SHARE_OF_A_ROUND * played / (seats * tables)))
        groups = min(groups, groups_left)
        tables, is_on_gaps = min(tables, groups_left // groups), round_number % _ROUNDS_FOR_ONE_ON_GAPS == 0
        meetings = few[:tables] or _least_certain(
            event.games.samples(), present, tables, seats, is_on_gaps=is_on_gaps
        )
        # The same agents meet too seldom to get far through the openings, so every group of games takes the next one.
        return [
            p._replace(first_opening=p.first_game // seats)
            for p in numbered(meetings, pairings, seats * groups)
        ]

    def games_to_come(self, event: StoredEvent, settings: Settings) -> int:
        promised = event.games.count() + sum(map(len, unplayed(event)))
        players, seats = players_of(event), event.player_count
        can_play = len(players) >= seats or with_copies(players, event)
        return max(0, self._total(event, settings) - promised) // seats * seats if can_play else 0

    def progress(self, event: StoredEvent, settings: Settings, round_number: int) -> tuple[str, Trial | None]:
        return f"round {round_number} (win rates do not rank)", None

    def _total(self, event: StoredEvent, settings: Settings) -> int:
        if not settings.total_shares:
            settings = self.with_total(settings, event.entrants(), event.pairings())
        return settings.total_games or 0

    def with_total(self, settings: Settings, entrants: list[Entrant], pairings: list[Pairing]) -> Settings:
        """With `total_games` and `total_shares` set.

        Without stored shares, the total may have been multiplied by each new version. An agent's share is then found
        from the games that were scheduled before the first such version played.
        """
        if settings.total_games and settings.total_shares:
            return settings
        versions = [entrant for entrant in entrants if entrant.status != "left_out"]
        total, shares = settings.total_games or default_total(len(versions)), max(1, len(versions))
        if successors := {entrant.successor for entrant in entrants if entrant.successor is not None}:
            before = takewhile(lambda pairing: max(pairing.players) < min(successors), pairings)
            founders = sum(entrant.number < min(successors) for entrant in versions)
            share = max(_LEAST_SHARE, sum(pairing.games for pairing in before) / max(1, founders))
            if share * shares < total:
                total = max(math.ceil(share * shares), sum(pairing.games for pairing in pairings))
                shares = round(total / share)
        return structs.replace(settings, total_games=total, total_shares=shares)

    def with_newcomers(self, settings: Settings, newcomers: int) -> Settings:
        assert settings.total_games and settings.total_shares
        more = 2 * math.ceil(newcomers * settings.total_games / settings.total_shares / 2)
        return structs.replace(
            settings, total_games=settings.total_games + more, total_shares=settings.total_shares + newcomers
        )


def _least_certain(
    samples: Sequence[Samples], players: list[int], count: int, seats: int, *, is_on_gaps: bool
) -> list[Lineup]:
    """A table begins with the two agents whose games are worth most. Each further seat goes to whoever adds most."""
    import numpy as np  # the other formats start sooner without it

    from outflank.stats.ratings import Array, posterior

    agents = 1 + max([*players, *(max(sample.first, sample.second) for sample in samples)])
    strengths, covariance = posterior(agents, samples)
    first, second = (np.array(players)[places] for places in np.triu_indices(len(players), 1))

    def of_difference(matrix: Array) -> Array:
        return np.asarray(matrix[first, first] + matrix[second, second] - 2 * matrix[first, second])

    gap, variance = strengths[first] - strengths[second], of_difference(covariance)
    information = 0.25 * (1 - np.tanh(gap / 2) ** 2)
    if is_on_gaps:  # by how much a pair of games would lower the sum of all the ratings' variances
        worth = of_difference(covariance @ covariance) * information / (1 + 2 * variance * information)
    else:
        worth = variance * information * np.exp(-(gap**2) / (2 * (variance + _NEARNESS)))
    # Rounded, so that the last bits of a machine's arithmetic do not decide between equals.
    worth, between = worth.astype(np.float32), np.zeros((agents, agents))
    between[first, second] = between[second, first] = worth
    meetings: list[Lineup] = []
    free = set(players)
    for at in np.argsort(-worth, kind="stable"):
        if free.issuperset(table := [int(first[at]), int(second[at])]):
            while len(table) < seats:
                table.append(max(sorted(free.difference(table)), key=between[table].sum(axis=0).__getitem__))
            meetings.append(tuple(table))
            free.difference_update(table)
            if len(meetings) == count:
                break
    return meetings
