"""The formats whose pairings do not depend on results."""

from collections.abc import Collection, Iterable
from itertools import combinations, product

from outflank.event.entrants import baselines_among, newest_version
from outflank.event.formats.format import Format, numbered, players_of
from outflank.event.formats.lineups import are_too_many, balanced_sample, one_against_copies, with_copies
from outflank.event.settings import Settings, in_whole_groups
from outflank.store.event import StoredEvent
from outflank.store.rows import Lineup, Pairing


def _not_yet_paired(lineups: Iterable[Lineup], pairings: list[Pairing]) -> list[Lineup]:
    met = {pairing.players for pairing in pairings}
    return [lineup for lineup in lineups if lineup not in met]


class RoundRobin(Format):
    """Every agent meets every other. With more than two seats, that is at every table or at a sample of them."""

    name = "round-robin"
    can_grow = True

    def title(self, agents: int) -> str:
        return "match" if agents == 2 else "round robin"

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        pairings, players, seats = event.pairings(), players_of(event), event.player_count
        if len(players) < seats:
            lineups = _not_yet_paired(with_copies(players, event), pairings)
        elif are_too_many(len(players), seats):
            lineups = balanced_sample(players, seats, [pairing.players for pairing in pairings])
        else:
            lineups = _not_yet_paired(combinations(players, seats), pairings)
        return numbered(lineups, pairings, settings.games)


class Gauntlet(Format):
    """Every other agent meets each baseline, which takes all the other seats. Without baselines, the first agent
    meets each of the others in that way.
    """

    name = "gauntlet"
    can_grow = has_baselines = True

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        pairings, entrants, players = event.pairings(), event.entrants(), players_of(event)
        seats, baselines = event.player_count, baselines_among(entrants)
        if baselines:
            playing = sorted(baselines.keys() & players)
            meetings = list(product([player for player in players if player not in baselines], playing))
            # Nobody beats a partner, so a baseline's own tables set the mark.
            if event.games.are_ranked_by_score():
                meetings += zip(playing, playing, strict=True)
        else:
            first = newest_version(entrants[0], entrants).number
            meetings = [meeting for meeting in combinations(players, 2) if first in meeting]
            if seats > 2:
                meetings = [(first, sum(meeting) - first) for meeting in meetings]
        lineups = _not_yet_paired(one_against_copies(meetings, event), pairings)
        own_games = {
            number: in_whole_groups(mark.games, seats) for number, mark in baselines.items() if mark.games
        }
        return numbered(lineups, pairings, settings.games, own_games)


class Solo(Format):
    """In a game for one player, each agent has one pairing of its own."""

    name = "solo event"
    can_grow = has_baselines = True

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        earlier = event.pairings()
        newcomers = _not_yet_paired(((player,) for player in players_of(event)), earlier)
        return [pairing._replace(round=1) for pairing in numbered(newcomers, earlier, settings.games)]


class Open(Format):
    """A standalone server pairs agents as they come, so no game is ever owed."""

    name = "open"

    def title(self, agents: int) -> str:
        return "open event"

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        return []

    def games_left(self, event: StoredEvent, settings: Settings) -> int:
        return 0
