"""Tuning: an agent plays itself in rounds, each with the parameters that the earlier rounds lead to."""

from collections.abc import Collection
from itertools import islice

from outflank.event.entrants import spec_of
from outflank.event.formats.format import Format, numbered, players_of
from outflank.event.settings import Settings
from outflank.stats.spsa import Spsa, Trial
from outflank.store.damage import damaged
from outflank.store.event import StoredEvent
from outflank.store.rows import Pairing

SIDES = ("plus", "minus")
"""The names of its two entrants, which are the same agent."""


class Tuning(Format):
    """Its `games` are the event's in all, and each round has as many as the search wants."""

    name = "tune"
    is_self_play = needs_two_players = True

    def title(self, agents: int) -> str:
        return "tuning"

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        pairs = search_so_far(event, settings).next_pairs
        meetings = [(0, 1)] if pairs and len(players_of(event)) == 2 else []
        return numbered(meetings, event.pairings(), 2 * len(pairs))

    def games_to_come(self, event: StoredEvent, settings: Settings) -> int:
        paired = sum(pairing.games for pairing in event.pairings())
        return settings.games - paired if len(players_of(event)) == 2 else 0

    def progress(self, event: StoredEvent, settings: Settings, round_number: int) -> tuple[str, Trial | None]:
        search = search_so_far(event, settings)
        return " ".join(f"{name}={value}" for name, value in search.best().items()), search.trial


def search_so_far(event: StoredEvent, settings: Settings) -> Spsa:
    """After the rounds that are finished. It is worked out from their games, so nothing else needs storing."""
    if not (parameters := spec_of(event.entrants()[0]).parameters):
        raise damaged("the tuned agent", "it has no parameters")
    search, results = Spsa(parameters, settings.games // 2, settings.seed), event.games.results()
    while pairs := search.next_pairs:
        games = list(islice(results, 2 * len(pairs)))
        if len(games) < 2 * len(pairs) or games[-1][0] != 2 * pairs.stop:
            break
        leads = [half_points - 1 for _, half_points in games]
        search.add_round(map(sum, zip(leads[::2], leads[1::2], strict=True)))
    return search
