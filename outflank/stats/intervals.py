"""The 95% intervals of a win rate and of a mean score."""

import math
from collections.abc import Sequence

from outflank.stats.elo import Z95, mean_and_variance

# As much weight as four even pairs goes to the guess that games are independent and never drawn.
PRIOR_WEIGHT = 2.0


def score_interval(score: float, games: int, pairs: Sequence[int]) -> tuple[float, float]:
    """Wilson's interval, for as many independent games as the spread of the pairs says these are worth."""
    if not games:
        return 0.0, 1.0
    dispersion = 1.0
    if pair_count := sum(pairs):
        mean, variance = mean_and_variance(pairs)
        seen, if_independent = 4 * variance * pair_count, 2 * mean * (1 - mean) * (pair_count - 1)
        dispersion = (seen + PRIOR_WEIGHT) / (if_independent + PRIOR_WEIGHT)
    share = Z95**2 * dispersion / games
    centre = (score + share / 2) / (1 + share)
    half_width = math.sqrt(share * score * (1 - score) + share**2 / 4) / (1 + share)
    return max(0.0, min(score, centre - half_width)), min(1.0, max(score, centre + half_width))


def error_of_mean(count: int, squares: float) -> float | None:
    """Half its width, from the sum of squares about the mean. It is Student's, which suits few games."""
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(count - 1, 0.975)) * math.sqrt(squares / (count - 1) / count) if count > 1 else None
