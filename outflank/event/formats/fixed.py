"""The formats whose pairings do not depend on results."""

from collections.abc import Collection, Iterable
from itertools import combinations, product

from outflank.event.entrants import baselines_among, newest_version
from outflank.event.formats.format import Format, Meeting, numbered, players_of
from outflank.event.settings import Settings
from outflank.store.event import StoredEvent
from outflank.store.rows import Pairing


def _not_yet_paired(meetings: Iterable[Meeting], pairings: list[Pairing]) -> list[Meeting]:
    met = {(pairing.first, pairing.second) for pairing in pairings}
    return [meeting for meeting in meetings if meeting not in met]


class RoundRobin(Format):
    """Every agent meets every other."""

    name = "round-robin"
    can_grow = True

    def title(self, agents: int) -> str:
        return "match" if agents == 2 else "round robin"

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        pairings = event.pairings()
        return numbered(
            _not_yet_paired(combinations(players_of(event), 2), pairings), pairings, settings.games
        )


class Gauntlet(Format):
    """Every other agent meets each baseline. Without baselines, they all meet the first agent."""

    name = "gauntlet"
    can_grow = has_baselines = True

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        pairings, entrants, players = event.pairings(), event.entrants(), players_of(event)
        meetings: Iterable[Meeting]
        if baselines := baselines_among(entrants):
            others = [player for player in players if player not in baselines]
            meetings = product(others, sorted(baselines.keys() & players))
        else:
            first = newest_version(entrants[0], entrants).number
            meetings = (meeting for meeting in combinations(players, 2) if first in meeting)
        own_games = {number: mark.games + mark.games % 2 for number, mark in baselines.items() if mark.games}
        return numbered(_not_yet_paired(meetings, pairings), pairings, settings.games, own_games)


class Solo(Format):
    """In a game for one player, each agent has one pairing of its own."""

    name = "solo event"
    can_grow = has_baselines = True

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        earlier, games = event.pairings(), settings.games
        have_one = {pairing.first for pairing in earlier}
        newcomers = [player for player in players_of(event) if player not in have_one]
        first_game = 1 + sum(pairing.games for pairing in earlier)
        return [
            Pairing(1, player, None, first_game + at * games, games, 0) for at, player in enumerate(newcomers)
        ]


class Open(Format):
    """A standalone server pairs agents as they come, so no game is ever owed."""

    name = "open"

    def title(self, agents: int) -> str:
        return "open event"

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        return []

    def games_left(self, event: StoredEvent, settings: Settings) -> int:
        return 0
