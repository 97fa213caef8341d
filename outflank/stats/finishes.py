"""Estimates from each game's finishing order and scores, for any number of seats.

The games of one group share a deal, so the group is the sample. docs/reference/statistics.md gives the methods.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.stats.elo import error_of_mean, wilson_interval

Array: TypeAlias = NDArray[np.float64]
Indexes: TypeAlias = NDArray[np.intp]

# So many groups of each agent's are taken to have shown that games are independent.
_PRIOR_GROUPS = 4
_ENOUGH_GROUPS = 10


class Mean(NamedTuple):
    """A weighted mean of values that come in groups. `squares` sums the squares of the groups' sums about it."""

    value: float
    weight: float
    groups: int
    squares: float

    @property
    def error(self) -> float | None:
        """Half the width of Student's 95% interval. A few groups that happen to agree tell nothing of it."""
        if self.groups < _ENOUGH_GROUPS and self.squares < 1e-18:
            return None
        return error_of_mean(self.groups, self.squares * (self.groups / self.weight) ** 2)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, for values from 0 to 1."""
        if_independent = self.value * (1 - self.value) * self.weight * (1 - 1 / self.groups)
        return wilson_interval(self.value, self.weight, self.squares, if_independent)


class _Comparisons(NamedTuple):
    """Two seats, the games that compare them, and the first one's points in each: 1, 1/2 or 0."""

    first: int
    second: int
    games: Indexes
    points: Array


@dataclass(frozen=True)
class Finishes:
    """Arrays with a row for each game and, but for `groups`, a column for each seat. A game given up has NaN scores."""

    groups: Indexes
    players: Indexes
    places: Indexes
    scores: Array

    @classmethod
    def of(cls, pages: Iterable[list[Any]], seats: int) -> Self:
        """From rows of a game's number, its players, their places, and their scores or None."""
        rows = np.concatenate([np.empty((0, 1 + 3 * seats)), *(np.array(page, float) for page in pages)])
        numbers, players, places, scores = np.split(rows, [1, 1 + seats, 1 + 2 * seats], axis=1)
        groups = np.unique((numbers[:, 0] - 1) // seats, return_inverse=True)[1]
        return cls(groups, players.astype(np.intp), places.astype(np.intp), scores)

    @property
    def seats(self) -> int:
        return int(self.players.shape[1])

    def with_agent(self, agent: int) -> "Finishes":
        """Only the games in which it had a seat."""
        games = (self.players == agent).any(axis=1)
        return Finishes(self.groups[games], self.players[games], self.places[games], self.scores[games])

    def _comparisons(self) -> Iterator[_Comparisons]:
        """A game that was given up compares only the seat that did so with each of the others."""
        was_played_out = ~np.isnan(self.scores[:, 0])
        for first, second in combinations(range(self.seats), 2):
            lead = np.sign(self.places[:, second] - self.places[:, first])
            games = np.flatnonzero(was_played_out | (lead != 0))
            yield _Comparisons(first, second, games, (1 + lead[games]) / 2)

    def _means(self, keys: Indexes, values: Array, weights: Array) -> dict[int, Mean]:
        """The arguments have a row for each game, and a column for each seat."""
        counts, group_count = weights > 0, int(self.groups.max(initial=0)) + 1
        cells, cell_of = np.unique((keys * group_count + self.groups[:, None])[counts], return_inverse=True)
        sums, sizes = np.bincount(cell_of, (values * weights)[counts]), np.bincount(cell_of, weights[counts])
        present, key_of, groups = np.unique(cells // group_count, return_inverse=True, return_counts=True)
        totals = np.bincount(key_of, sizes)
        means = np.bincount(key_of, sums) / totals
        squares = np.bincount(key_of, (sums - sizes * means[key_of]) ** 2)
        columns = (column.tolist() for column in (means, totals, groups, squares))
        return dict(zip(present.tolist(), map(Mean, *columns), strict=True))

    def mean_scores(self) -> dict[int, Mean]:
        """By agent. A game that it gave up counts as the worst score that anyone has had, and one that another gave up
        does not count.
        """
        is_scored = ~np.isnan(self.scores)
        if not is_scored.any():
            return {}
        scores = np.where(is_scored, self.scores, self.scores[is_scored].min())
        return self._means(self.players, scores, (is_scored | (self.places > 1)).astype(float))

    def seat_scores(self) -> dict[int, Mean]:
        """By seat, over the games that were played out."""
        seats = np.broadcast_to(np.arange(self.seats), self.players.shape)
        return self._means(seats, np.nan_to_num(self.scores), (~np.isnan(self.scores)).astype(float))

    def shares(self) -> dict[int, Mean]:
        """By agent: the share of the other agents that it came before. A tie counts half."""
        points, compared = np.zeros(self.players.shape), np.zeros(self.players.shape)
        for first, second, games, won in self._comparisons():
            differ = self.players[games, first] != self.players[games, second]
            for seat, own in ((first, won), (second, 1 - won)):
                points[games, seat] += own * differ
                compared[games, seat] += differ
        shares = points / np.maximum(compared, 1)
        return self._means(self.players, shares, compared / (self.seats - 1))

    def strengths(self, agents: int, prior: float) -> tuple[Array, Array]:
        """The most probable strengths in logits, and their covariance. Each seat's advantage is fitted beside them."""
        from scipy import sparse  # slow to import

        size, group_count = agents + self.seats, int(self.groups.max()) + 1
        # The comparisons within a game are correlated. With this weight they hold as much information as the game.
        weight = 3 / (self.seats + 1)

        def terms(estimate: Array) -> tuple[Any, Array]:
            """Each group's slope of the log likelihood, and the information."""
            slopes, information = sparse.csr_array((group_count, size)), np.zeros((size, size))
            for first, second, games, points in self._comparisons():
                count, seats = len(games), np.broadcast_to([agents + first, agents + second], (len(games), 2))
                columns = np.hstack([self.players[games][:, [first, second]], seats]).ravel()
                signs = sparse.csr_array(
                    (np.tile([1.0, -1.0], 2 * count), columns, 4 * np.arange(count + 1)), (count, size)
                )
                chances = 0.5 + 0.5 * np.tanh(signs @ estimate / 2)
                misses = weight * (points - chances), (self.groups[games], np.arange(count))
                slopes += sparse.csr_array(misses, (group_count, count)) @ signs
                information += (signs.T @ (signs * (weight * chances * (1 - chances))[:, None])).toarray()
            return slopes, information

        estimate = np.zeros(size)
        for _ in range(500):  # Newton's method, in short steps
            slopes, information = terms(estimate)
            inverse = np.linalg.inv(information + prior * np.eye(size))
            step = inverse @ (slopes.sum(axis=0) - prior * estimate)
            estimate += step / max(1.0, longest := np.abs(step).max())
            if longest < 1e-6:
                break
        # A sandwich estimate. The fit absorbs some of the misses, and thin data is drawn towards independent games.
        rated = len(np.unique(self.players))
        free = group_count * (self.seats - 1)
        share_left = max(0.0, 1 - (rated - 1) / free)
        guess = _PRIOR_GROUPS * rated / (group_count * self.seats)
        spread = ((slopes.T @ slopes).toarray() + guess * information) / (share_left + guess)
        covariance = inverse @ (spread + prior * np.eye(size)) @ inverse
        return estimate[:agents], covariance[:agents, :agents]
