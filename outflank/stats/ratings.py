"""Bradley-Terry ratings fitted to all games at once. docs/statistics.md gives the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.stats.elo import ELO_PER_LOGIT, Z95
from outflank.stats.intervals import PRIOR_WEIGHT
from outflank.stats.samples import Samples

Array: TypeAlias = NDArray[np.float64]

PRIOR_ELO_DEVIATION = 1000.0
_PRIOR_PRECISION = (ELO_PER_LOGIT / PRIOR_ELO_DEVIATION) ** 2


@dataclass(frozen=True)
class Rating:
    elo: float
    error: float


def fit_ratings(agents: int, samples: Sequence[Samples], anchor: int | None = None) -> list[Rating | None]:
    """Ratings average zero, or put `anchor` at zero. An agent without games has none."""
    if not samples:
        return [None] * agents
    columns = np.array(samples, np.float64).T
    first, second = columns[:2].astype(np.intp)
    games, points, times = columns[2:]

    def by_pairing(values: Array) -> Array:
        """Sums in a matrix whose entry (i, j) is for the samples with i first and j second."""
        return (
            np.bincount(first * agents + second, values, agents * agents)
            .reshape(agents, agents)
            .astype(float)
        )

    played = _both_ways(by_pairing(times * games))
    won = by_pairing(times * points) + by_pairing(times * (games - points)).T
    strengths = _most_probable(played, won)

    chances = _chances(strengths)
    squared_misses = _both_ways(by_pairing(times * (points - games * chances[first, second]) ** 2))
    covariance = _covariance(played * chances * chances.T, squared_misses, _both_ways(by_pairing(times)))

    rated = played.sum(axis=1) > 0
    origin = np.eye(agents)[anchor] if anchor is not None and rated[anchor] else rated / rated.sum()
    contrast = np.eye(agents) - origin
    elos = ELO_PER_LOGIT * contrast @ strengths
    errors = Z95 * ELO_PER_LOGIT * np.sqrt(np.abs(((contrast @ covariance) * contrast).sum(axis=1)))
    return [Rating(float(elos[n]), float(errors[n])) if rated[n] else None for n in range(agents)]


def _both_ways(matrix: Array) -> Array:
    return matrix + matrix.T


def _chances(strengths: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh((strengths[:, None] - strengths) / 2))


def _precision(information: Array) -> Array:
    return np.asarray(np.diag(information.sum(axis=1) + _PRIOR_PRECISION) - information)


def _most_probable(played: Array, won: Array) -> Array:
    """Newton's method. The log posterior is concave, and short steps keep lopsided results from overshooting."""
    strengths = np.zeros(len(played))
    for _ in range(500):
        chances = _chances(strengths)
        slope = (won - played * chances).sum(axis=1) - _PRIOR_PRECISION * strengths
        step = np.linalg.solve(_precision(played * chances * chances.T), slope)
        longest = np.abs(step).max()
        strengths += step / max(1.0, longest)
        if longest < 1e-8:
            break
    return strengths


def _covariance(information: Array, squared_misses: Array, samples: Array) -> Array:
    """A sandwich estimate: each pairing's variance is the one seen, drawn towards the event's when data is thin."""
    inverse = np.linalg.inv(_precision(information))
    variances = np.diag(inverse)
    leverage = information * (variances[:, None] + variances - 2 * inverse)
    expected_misses = information * (1 - leverage / np.maximum(samples, 1))  # the fit absorbs some
    pooled = (squared_misses.sum() / 2 + PRIOR_WEIGHT) / (expected_misses.sum() / 2 + PRIOR_WEIGHT)
    dispersion = (squared_misses + PRIOR_WEIGHT * pooled) / (expected_misses + PRIOR_WEIGHT)
    return np.asarray(inverse @ _precision(information * dispersion) @ inverse)
