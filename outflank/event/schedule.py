"""The games that are still to be played, and what each starts from."""

import hashlib
import math
import struct
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

from outflank.event.entrants import baselines_among, may_have_rubric, remotes_among, spec_of, without_openings
from outflank.event.settings import Settings
from outflank.games.checked_state import CheckedState
from outflank.games.registry import rules_for
from outflank.games.rules import Moves, Rules
from outflank.games.spec import RulesSpec
from outflank.games.terms import Traits
from outflank.results.game import ChosenMove
from outflank.server.seats import ScheduledGame
from outflank.stats.spsa import Trial, Values
from outflank.store.damage import decoding
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, Opening, Pairing, first_agents_seat

_DEALS_IN_THE_FIRST_BLOCK = 32


class ReplayedOpening(NamedTuple):
    """An opening's moves, and the state that they lead to."""

    set_up: str | None
    moves: Moves
    state: CheckedState


def replayed(rules: Rules, opening: Opening) -> ReplayedOpening:
    set_up, transcript = opening
    with decoding("the openings"):
        moves = rules.moves_of(transcript)
        return ReplayedOpening(set_up, moves, rules.state_after(set_up, moves))


@dataclass
class Schedule:
    """Gives each game of an event its opening and its seeds.

    They depend on nothing but the event's seed, the game's place in its pairing and its agents' `own_draws`, so
    neither -j nor a resume can change them.

    In a game without colours, the games of a group share their draws of chance, which are called its deal. No
    process may then play a deal twice; see `PendingPairing`.
    """

    rules: RulesSpec
    openings: Mapping[int, Opening]
    """By their place in the playing order. A `part` has only some."""
    opening_count: int
    seed: int
    is_against_baselines: bool = False
    """Every agent then gets the same seeds, so that its results do not depend on who else has entered."""
    trial: Trial | None = None
    """In tuning: the parameters of the round in play."""
    own_draws: Mapping[int, int] = field(default_factory=dict)
    """By entrant, for those who do not meet the same chance as the others."""
    remotes: Set[int] = frozenset()
    """The entrants whose processes cannot be ended, so that each of their games has a deal of its own."""
    without_openings: Set[int] = frozenset()
    """The entrants whose games all start from the first position."""
    unfinished: dict[int, list[ChosenMove]] = field(default_factory=dict)
    """By number, the games that go on from moves that have been saved."""
    _replayed: dict[int, ReplayedOpening] = field(default_factory=dict)

    @classmethod
    def of_event(cls, event: StoredEvent, settings: Settings) -> Self:
        openings, entrants = event.openings(), event.entrants()
        has_baselines = may_have_rubric(settings, event.player_count) and bool(baselines_among(entrants))
        schedule = cls(
            event.rules.spec, dict(enumerate(openings)), len(openings), settings.seed, has_baselines
        )
        schedule.follow(entrants)
        schedule.unfinished = event.games.unfinished()
        return schedule

    def follow(self, entrants: list[Entrant]) -> None:
        """From now on these are the event's entrants."""
        self.own_draws = {entrant.number: draws for entrant in entrants if (draws := spec_of(entrant).draws)}
        self.without_openings = without_openings(entrants)
        self.remotes = remotes_among(entrants)

    def part(self, pairing: Pairing, numbers: range) -> "Schedule":
        """For sending to a worker: the same games, with only the openings that they need."""
        needed = {self._opening_index(pairing, number) for number in numbers}
        unfinished = {number: moves for number, moves in self.unfinished.items() if number in numbers}
        return replace(
            self, openings={at: self.openings[at] for at in needed}, unfinished=unfinished, _replayed={}
        )

    def _opening_index(self, pairing: Pairing, number: int) -> int:
        """Each player has an opening once in each seat."""
        pair = (number - pairing.first_game) // len(pairing.players)
        return (pairing.first_opening + pair) % self.opening_count

    def game(self, pairing: Pairing, number: int) -> ScheduledGame:
        index = self._opening_index(pairing, number)
        opening = self.openings[index]
        chosen: Sequence[ChosenMove] | None = self.unfinished.get(number, ())
        if not self.without_openings.isdisjoint(pairing.players):
            index, opening, chosen = -1, (None, ""), None
        if index not in self._replayed:
            self._replayed[index] = replayed(rules_for(self.rules), opening)
        place, seats = number - pairing.first_game, len(pairing.players)
        key = ((pairing.second or 0) << 32) + place if self.is_against_baselines else number
        if seats == 1:  # agents that play alone all get the same draws
            draws = place
        elif self.has_deals and self.remotes.isdisjoint(pairing.players):
            draws = key - place % seats
        else:  # one process plays the whole group, so its first game would reveal them
            draws = key
        seeds = _seeds(self.seed, key)
        for seat in range(len(seeds), seats, 2):
            seeds += _seeds(self.seed, key, purpose=b"seat %d" % seat)
        chance = chance_seed(self.seed, draws)
        for player in pairing.players:
            if player in self.own_draws:
                chance = chance_seed(self.own_draws[player], chance >> 1)
        return ScheduledGame(number, *self._replayed[index], seeds, chance, self._options(number), chosen)

    @cached_property
    def has_deals(self) -> bool:
        rules = rules_for(self.rules)
        return not rules.traits.has_colors and (rules.traits.is_hidden or rules.has_chance)

    def deals_of(self, pending: "PendingPairing") -> Hashable | None:
        """Equal for any two that may have deals in common. It is None where a process may play anything."""
        pairing = pending.pairing
        shared_by = pairing.second if self.is_against_baselines else pairing.first_game
        return (shared_by, pending.block) if self.has_deals else None

    def _options(self, number: int) -> tuple[Values, ...]:
        if self.trial is None:
            return ()
        values = self.trial.values((number - 1) // 2)
        return values[::-1] if first_agents_seat(number) else values


def chance_seed(seed: int, draws: int) -> int:
    """In a game for one player, `draws` is the game's place among an agent's games, from 0."""
    return _seeds(seed, draws, purpose=b"chance")[0]


def _seeds(seed: int, number: int, purpose: bytes = b"") -> tuple[int, ...]:
    digest = hashlib.blake2b(struct.pack("<qq", seed, number), digest_size=16, person=purpose)
    return struct.unpack("<QQ", digest.digest())


@dataclass(slots=True, eq=False)
class PendingPairing:
    """The games of one pairing that are still to be played. Tables take them with `take_run` or `take_fresh`.

    Where groups share their deals, it holds only one game of each group in a `block` of them. A process that has
    played for it must not play for another with the same deals.
    """

    pairing: Pairing
    fresh: deque[range]
    """The numbers of the games that have not been tried yet."""
    singly: deque[int] = field(default_factory=deque)
    """Void games, each to be replayed with nothing else at its table."""
    tables: int = 0
    """How many tables are playing it."""
    block: int = 0

    @property
    def players(self) -> tuple[int, ...]:
        return self.pairing.players

    def __len__(self) -> int:
        return len(self.singly) + sum(map(len, self.fresh))

    def take_run(self, most: int) -> range:
        numbers = self.fresh.popleft()
        if len(numbers) > most:
            self.fresh.appendleft(numbers[most:])
        return numbers[:most]

    def take_fresh(self) -> int:
        return self.take_run(1)[0]


def still_pending(
    pairings: list[Pairing], stored: Iterable[int], players: set[int], traits: Traits
) -> list[PendingPairing]:
    """`stored` holds the numbers of the finished games, in order."""
    unfinished, finished = list[PendingPairing](), iter(stored)
    upcoming = next(finished, None)
    for pairing in pairings:
        gaps: deque[range] = deque()
        first, end = pairing.first_game, pairing.first_game + pairing.games
        while upcoming is not None and upcoming < end:
            if upcoming > first:
                gaps.append(range(first, upcoming))
            first, upcoming = upcoming + 1, next(finished, None)
        if first < end:
            gaps.append(range(first, end))
        if gaps and players.issuperset(pairing.players):
            unfinished += (
                [PendingPairing(pairing, gaps)] if traits.has_colors else _with_no_deal_twice(pairing, gaps)
            )
    return unfinished


def _with_no_deal_twice(pairing: Pairing, gaps: Iterable[range]) -> Iterator[PendingPairing]:
    """Each block needs new processes. The first are short, so that whole groups soon come in, and later ones longer."""
    seats, parts = len(pairing.players), defaultdict[tuple[int, int], deque[range]](deque)
    size = _DEALS_IN_THE_FIRST_BLOCK * seats
    for gap in gaps:
        while gap:
            block = math.isqrt((gap.start - pairing.first_game) // size)
            count = pairing.first_game + size * (block + 1) ** 2 - gap.start
            for at in range(min(seats, count, len(gap))):
                parts[block, (gap[at] - 1) % seats].append(gap[at:count:seats])
            gap = gap[count:]
    return (PendingPairing(pairing, fresh, block=block) for (block, _), fresh in sorted(parts.items()))
