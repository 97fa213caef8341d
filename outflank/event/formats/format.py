"""What every pairing format has. Each is a function of the stored event, which is why all of them resume."""

import math
from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter
from typing import ClassVar, TypeAlias

from outflank.event.entrants import active
from outflank.event.schedule import PendingPairing, still_pending
from outflank.event.settings import Settings
from outflank.stats.spsa import Trial
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, Lineup, Pairing

Meeting: TypeAlias = tuple[int | None, ...]
"""The entrants of one pairing. In a bye, None stands for the second."""


class Format:
    """Says who meets whom next, and how many games are to come. It holds no state; get one from `format_of`.

    A subclass gives `next_pairings`. The defaults suit a format whose pairings do not depend on results.
    """

    name: ClassVar[str]
    """As settings have it."""
    can_grow: ClassVar[bool] = False
    """Whether agents can enter after the start."""
    needs_two_players: ClassVar[bool] = False
    has_baselines: ClassVar[bool] = False
    pairs_by_rating: ClassVar[bool] = False
    """Whether agents meet their equals, so that win rates do not rank them."""
    is_self_play: ClassVar[bool] = False
    """Whether the entrants are one agent, so that nothing is ranked."""
    waits_for_everyone: ClassVar[bool] = False
    """Whether no more is paired until all the games so far are played, even those of an agent that cannot start."""
    has_bracket: ClassVar[bool] = False
    has_tie_breaks: ClassVar[bool] = False
    points_heading: ClassVar[str] = ""
    """Set if it ranks by rounds, and not by rating."""
    legend: ClassVar[tuple[str, ...]] = ()
    """Sentences that explain its standings."""

    def title(self, agents: int) -> str:
        """The words for such an event, as in "round robin"."""
        return self.name

    def openings_wanted(self, settings: Settings, most_games: int, player_count: int) -> int:
        """The most that it can use, if its longest pairing has `most_games`."""
        return math.ceil(most_games / player_count)

    def next_pairings(self, event: StoredEvent, settings: Settings, absent: Collection[int]) -> list[Pairing]:
        """What to schedule once everything so far is played. Nothing means that the event is over."""
        raise NotImplementedError

    def games_to_come(self, event: StoredEvent, settings: Settings) -> int:
        """In the pairings that are not yet made."""
        return sum(pairing.games for pairing in self.next_pairings(event, settings, ()))

    def games_left(self, event: StoredEvent, settings: Settings) -> int:
        """In the pairings so far, and in those to come."""
        return sum(map(len, unplayed(event))) + self.games_to_come(event, settings)

    def next_pending(
        self, event: StoredEvent, settings: Settings, absent: Collection[int] = ()
    ) -> list[PendingPairing]:
        """The games to play now, after storing any pairings that are due. Those of `absent` entrants wait."""
        while True:
            unfinished = unplayed(event)
            playable = [pending for pending in unfinished if not any(p in absent for p in pending.players)]
            if playable or (unfinished and self.waits_for_everyone):
                return playable
            if not (upcoming := self.next_pairings(event, settings, absent)):
                return []
            event.add_pairings(upcoming)

    def progress(self, event: StoredEvent, settings: Settings, round_number: int) -> tuple[str, Trial | None]:
        """A few words for monitors while this round is played, and any parameters that its games try."""
        return "", None

    def with_total(self, settings: Settings, entrants: list[Entrant], pairings: list[Pairing]) -> Settings:
        """The settings with any total of games that it works out for itself."""
        return settings

    def with_newcomers(self, settings: Settings, newcomers: int) -> Settings:
        """The settings from `with_total`, once that many more agents have entered."""
        return settings


def players_of(event: StoredEvent) -> list[int]:
    """The numbers of the entrants that still play."""
    return [entrant.number for entrant in active(event.entrants())]


def unplayed(event: StoredEvent) -> list[PendingPairing]:
    """What is left of the pairings so far."""
    stored = map(itemgetter(0), event.games.results())
    return still_pending(event.pairings(), stored, set(players_of(event)), event.traits)


def numbered(
    meetings: Iterable[Meeting],
    earlier: list[Pairing],
    games: int,
    games_against: Mapping[int, int] | None = None,
) -> list[Pairing]:
    """Every pairing starts from the first opening, and a rematch goes on where the last one stopped.

    `games_against` gives another number of games for some of the agents that come last in a meeting.
    """
    round_number = earlier[-1].round + 1 if earlier else 1
    first_game = earlier[-1].first_game + earlier[-1].games if earlier else 1
    openings_used = {tuple(sorted(p.players)): p.first_opening + p.games // len(p.players) for p in earlier}
    pairings = []
    for meeting in meetings:
        players: Lineup = tuple(player for player in meeting if player is not None)
        count = 0 if None in meeting else (games_against or {}).get(players[-1], games)
        first_opening = openings_used.get(tuple(sorted(players)), 0)
        pairings.append(Pairing(round_number, players, first_game, count, first_opening))
        first_game += count
    return pairings
