"""Bradley-Terry ratings fitted to all games at once. docs/reference/statistics.md gives the method."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.stats.elo import ELO_PER_LOGIT, PRIOR_WEIGHT, Z95
from outflank.stats.finishes import Finishes
from outflank.stats.samples import Samples, groups

Bound: TypeAlias = Literal["lower", "upper"]
Array: TypeAlias = NDArray[np.float64]

PRIOR_ELO_DEVIATION = 1000.0
_PRIOR_PRECISION = (ELO_PER_LOGIT / PRIOR_ELO_DEVIATION) ** 2
_SPREAD_STEPS = 20


@dataclass(frozen=True)
class Rating:
    """One agent's Elo rating. `error` is half the width of its 95% interval."""

    elo: float
    error: float
    bound: Bound | None = None
    """Set if the games would be explained still better by a rating further out, so that only the prior holds it."""


class Ratings(list[Rating | None]):
    """Each agent's rating by its number; None for one without games."""

    def __init__(
        self, ratings: Iterable[Rating | None], covariance: Array, samples: Sequence[Samples]
    ) -> None:
        super().__init__(ratings)
        self._covariance = covariance
        self._group_of = {agent: number for number, group in enumerate(groups(samples)) for agent in group}

    def best_first(self, agents: Iterable[int]) -> list[int]:
        """The ranking against opponents. Those without games come last, and equal ratings keep the order given."""
        elos = {agent: round(rating.elo, 6) for agent, rating in enumerate(self) if rating}
        return sorted(agents, key=lambda agent: -elos.get(agent, -math.inf))

    def superiority(self, agent: int, other: int) -> float | None:
        """The likelihood that `agent` is the stronger; None unless games link the two."""
        one, two = self[agent], self[other]
        if not (one and two) or self._group_of[agent] != self._group_of[other]:
            return None
        covariance = self._covariance
        variance = covariance[agent, agent] + covariance[other, other] - 2 * covariance[agent, other]
        return NormalDist().cdf((one.elo - two.elo) / (ELO_PER_LOGIT * math.sqrt(variance)))


class _Counts:
    """The samples as columns, and the games that each agent has `played` and `won` against each other."""

    def __init__(self, agents: int, samples: Sequence[Samples]) -> None:
        columns = np.array(samples, np.float64).reshape(-1, len(Samples._fields)).T
        self.first, self.second = columns[:2].astype(np.intp)
        self.games, self.points, self._times = columns[2:]
        self._agents = agents
        self.played = _both_ways(self.by_pairing(self.games))
        self.won = self.by_pairing(self.points) + self.by_pairing(self.games - self.points).T

    def by_pairing(self, values: Array | int) -> Array:
        """Sums in a matrix whose entry (i, j) is for the samples with i first and j second."""
        agents = self._agents
        sums = np.bincount(self.first * agents + self.second, self._times * values, agents * agents)
        return sums.reshape(agents, agents).astype(float)


def posterior(agents: int, samples: Sequence[Samples]) -> tuple[Array, Array]:
    """The most probable strengths in logits, and their covariance. An agent without games has the prior's."""
    counts = _Counts(agents, samples)
    return _posterior(counts, _PRIOR_PRECISION)


def strengths_from(won: Array, guess: Array) -> Array:
    """The most probable strengths in logits, if `won` has each agent's points against each other."""
    return _most_probable(_both_ways(won), won, _PRIOR_PRECISION, guess)


def _posterior(counts: _Counts, prior: float) -> tuple[Array, Array]:
    strengths = _most_probable(counts.played, counts.won, prior)
    chances = _chances(strengths)
    return strengths, np.asarray(np.linalg.inv(_precision(counts.played * chances * chances.T, prior)))


def _prior_of_the_field(counts: _Counts) -> float:
    """The precision of a prior that is as wide as the strengths are spread, by expectation-maximization."""
    rated, prior = counts.played.sum(axis=1) > 0, _PRIOR_PRECISION
    for _ in range(_SPREAD_STEPS):
        strengths, covariance = _posterior(counts, prior)
        # No game tells where the mean lies, so its variance is the prior's and is no part of the spread.
        squares = strengths @ strengths + np.diag(covariance)[rated].sum() - 1 / prior
        prior = max(_PRIOR_PRECISION, (rated.sum() - 3) / squares)
    return float(prior)


def fit_ratings(
    agents: int,
    samples: Sequence[Samples],
    anchor: int | None = None,
    broken: Collection[int] = (),
    *,
    is_adaptive: bool = False,
    finishes: Finishes | None = None,
) -> Ratings:
    """The ratings that are not bounds average zero, or `anchor` is at zero. `broken` agents never finished a game.

    Pairing by results pushes ratings apart, unless the prior is the field's own; `is_adaptive` fits one.
    With more than two seats the fit is to `finishes`, and the samples only tell who has scored against whom.
    """
    if not samples:
        return Ratings([None] * agents, np.zeros((0, 0)), samples)
    counts = _Counts(agents, samples)
    played, won = counts.played, counts.won
    prior = _prior_of_the_field(counts) if is_adaptive else _PRIOR_PRECISION
    if finishes and finishes.seats > 2:
        strengths, covariance = finishes.strengths(agents, prior)
    else:
        strengths, covariance = _fit(counts, prior)
    rated = played.sum(axis=1) > 0
    reach = reachable(won)
    main = _main_tiers(reach, samples, strengths, anchor, broken)
    is_anchored = anchor is not None and rated[anchor]
    if not is_anchored and rated.sum() == 2 and len(main) == 1:
        main = []  # after a clean sweep in a match, neither is a better yardstick than the other
    origin = np.zeros(agents)
    if is_anchored:
        origin[anchor] = 1
    elif main:
        origin[main] = 1
    else:
        origin[rated] = 1
    # It subtracts the mean strength of the agents that mark the origin.
    contrast = np.eye(agents) - origin / origin.sum()
    elos = ELO_PER_LOGIT * contrast @ strengths
    errors = Z95 * ELO_PER_LOGIT * np.sqrt(np.abs(((contrast @ covariance) * contrast).sum(axis=1)))
    ratings = (
        Rating(float(elos[n]), float(errors[n]), _bound_of(n, main, reach, elos[n])) if rated[n] else None
        for n in range(agents)
    )
    return Ratings(ratings, covariance, samples)


def _fit(counts: _Counts, prior: float) -> tuple[Array, Array]:
    """The most probable strengths, with the covariance that the pairs show."""
    strengths = _most_probable(counts.played, counts.won, prior)
    chances = _chances(strengths)
    misses = counts.points - counts.games * chances[counts.first, counts.second]
    squared_misses, samples = _both_ways(counts.by_pairing(misses**2)), _both_ways(counts.by_pairing(1))
    return strengths, _covariance(counts.played * chances * chances.T, squared_misses, samples, prior)


def _both_ways(matrix: Array) -> Array:
    return matrix + matrix.T


def _chances(strengths: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh((strengths[:, None] - strengths) / 2))


def _precision(information: Array, prior: float) -> Array:
    return np.asarray(np.diag(information.sum(axis=1) + prior) - information)


def _most_probable(played: Array, won: Array, prior: float, guess: Array | None = None) -> Array:
    """Newton's method. The log posterior is concave, and short steps keep lopsided results from overshooting."""
    strengths = np.zeros(len(played)) if guess is None else guess.copy()
    for _ in range(500):
        chances = _chances(strengths)
        slope = (won - played * chances).sum(axis=1) - prior * strengths
        step = np.linalg.solve(_precision(played * chances * chances.T, prior), slope)
        longest = np.abs(step).max()
        strengths += step / max(1.0, longest)
        if longest < 1e-8:
            break
    return strengths


def _covariance(information: Array, squared_misses: Array, samples: Array, prior: float) -> Array:
    """A sandwich estimate: each pairing's variance is the one seen, drawn towards the event's when data is thin."""
    inverse = np.linalg.inv(_precision(information, prior))
    variances = np.diag(inverse)
    leverage = information * (variances[:, None] + variances - 2 * inverse)
    expected_misses = information * (1 - leverage / np.maximum(samples, 1))  # the fit absorbs some
    pooled = (squared_misses.sum() / 2 + PRIOR_WEIGHT) / (expected_misses.sum() / 2 + PRIOR_WEIGHT)
    dispersion = (squared_misses + PRIOR_WEIGHT * pooled) / (expected_misses + PRIOR_WEIGHT)
    return np.asarray(inverse @ _precision(information * dispersion, prior) @ inverse)


# Which ratings the games determine, and which they only bound. The gap between two agents has a finite best
# estimate only if each has scored against the other, directly or through other agents. Agents that are linked in
# this way form a tier.


def reachable(points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Entry (i, j) says whether a chain of agents that scored against the next leads from i to j."""
    reach = (points > 0) | np.eye(len(points), dtype=bool)
    for middle in range(len(points)):  # Warshall's algorithm
        reach[reach[:, middle]] |= reach[middle]
    return reach


def _main_tiers(
    reach: NDArray[np.bool_],
    samples: Sequence[Samples],
    strengths: NDArray[np.float64],
    anchor: int | None,
    broken: Collection[int],
) -> list[int]:
    """The agents of one tier from each group that met: the anchor's, or the largest, or the nearest to the middle.

    `broken` agents add nothing to a tier's size, since they score only by each other's forfeits.
    """

    def merit(tier: list[int]) -> tuple[bool, int, float]:
        size = sum(agent not in broken for agent in tier)
        return anchor in tier, size, -round(abs(strengths[tier].mean()), 6)

    members: list[int] = []
    for group in groups(samples):
        tiers = defaultdict(list)
        for agent in sorted(group):
            first_of_tier = int(np.argmax(reach[agent] & reach[:, agent]))
            tiers[first_of_tier].append(agent)
        members += max(tiers.values(), key=merit)
    return members


def _bound_of(agent: int, main: list[int], reach: NDArray[np.bool_], elo: float) -> Bound | None:
    if agent in main:
        return None
    if reach[agent, main].any():
        return "lower"
    if reach[main, agent].any():
        return "upper"
    return "lower" if elo > 0 else "upper"
