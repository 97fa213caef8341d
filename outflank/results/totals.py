"""Sums over many games, and the rankings that need nothing more."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

from outflank.games.terms import Places, outcome_of


class Totals(NamedTuple):
    """The games in which the same entrants had the same seats and came in the same places. Sums are by seat."""

    players: tuple[int, ...]
    places: Places
    games: int
    scored: int
    """Those of them that have scores."""
    given_up: int
    """Those that ended in a forfeit or a resignation."""
    scores: tuple[float, ...]
    moves: tuple[int, ...]
    seconds: tuple[float, ...]


@dataclass(slots=True)
class Tally:
    """One entrant's sums over some of its games. A game counts once for each seat that it had."""

    games: int = 0
    wins: int = 0
    losses: int = 0
    places: int = 0
    scored: int = 0
    given_up: int = 0
    """By anyone in them."""
    score: float = 0.0
    moves: int = 0
    seconds: float = 0.0

    @property
    def draws(self) -> int:
        return self.games - self.wins - self.losses

    def add(self, totals: Totals, seat: int) -> None:
        lead = outcome_of(totals.places, seat)
        self.games += totals.games
        self.wins += totals.games * (lead > 0)
        self.losses += totals.games * (lead < 0)
        self.places += totals.games * totals.places[seat]
        self.scored += totals.scored
        self.given_up += totals.given_up
        self.score += totals.scores[seat]
        self.moves += totals.moves[seat]
        self.seconds += totals.seconds[seat]


class Scores(NamedTuple):
    """One agent's games of a game for one player: how many, the mean score, and the sum of squares about it."""

    entrant: int
    games: int
    mean: float
    squares: float


def tallies(totals: Iterable[Totals], only_seat: int | None = None) -> defaultdict[int, Tally]:
    """By entrant, over its games in every seat or in one."""
    found = defaultdict[int, Tally](Tally)
    for group in totals:
        for seat, entrant in enumerate(group.players):
            if only_seat in (None, seat):
                found[entrant].add(group, seat)
    return found


def by_mean_score(entrants: Iterable[int], totals: Iterable[Totals]) -> list[int]:
    """The ranking by score. Of equal means, the one with fewer games given up comes first."""
    keys = {n: (-round(own.score / own.games, 9), own.given_up) for n, own in tallies(totals).items()}
    return sorted(entrants, key=lambda entrant: (entrant not in keys, keys.get(entrant)))


def head_to_head(totals: Iterable[Totals]) -> dict[tuple[int, int], tuple[int, int, int]]:
    """For each agent and opponent that have met: how often it came before the other, level with it, and after it.

    A game that a third one gave up does not compare the two.
    """
    met: dict[tuple[int, int], tuple[int, int, int]] = {}
    for group in totals:
        for (agent, own), (opponent, other) in permutations(zip(group.players, group.places, strict=True), 2):
            games = group.games - group.given_up * (own == other)
            if games and agent != opponent:
                wins, draws, losses = met.get((agent, opponent), (0, 0, 0))
                met[agent, opponent] = (
                    wins + games * (own < other),
                    draws + games * (own == other),
                    losses + games * (own > other),
                )
    return met
