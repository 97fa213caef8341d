"""The figures for a match between two agents, as chess engine testers know them, and 95% intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

# As much weight as four even pairs goes to the guess that games are independent and never drawn.
PRIOR_WEIGHT = 2.0
Z95 = NormalDist().inv_cdf(0.975)
ELO_PER_LOGIT = 400 / math.log(10)


@dataclass(frozen=True)
class MatchFigures:
    """A match from the first agent's side. Errors are half the width of the 95% interval.

    `score` is its share of the points, `nelo` is normalized Elo, and `los` is the likelihood of superiority.
    """

    score: float
    elo: float
    elo_error: float
    nelo: float
    nelo_error: float
    los: float


def win_rate(wins: int, draws: int, losses: int) -> float:
    """A draw is half a win. It is 0 without games."""
    return (wins + draws / 2) / (wins + draws + losses or 1)


def expected_score(elo: float) -> float:
    return 0.5 + 0.5 * math.tanh(elo / ELO_PER_LOGIT / 2)


def bin_scores(counts: Sequence[float]) -> list[float]:
    return [index / (len(counts) - 1) for index in range(len(counts))]


def games_per_sample(counts: Sequence[float]) -> int:
    return len(counts) // 2


def mean_and_variance(counts: Sequence[float]) -> tuple[float, float]:
    total, bins = sum(counts), list(zip(counts, bin_scores(counts), strict=True))
    mean = sum(count * score for count, score in bins) / total
    return mean, sum(count * (score - mean) ** 2 for count, score in bins) / total


def match_figures(counts: Sequence[float]) -> MatchFigures:
    """`counts` must hold at least one sample."""
    score, _ = mean_and_variance(counts)
    if sum(count > 0 for count in counts) == 1:
        # One filled bin has no variance. Half a sample at each end keeps every figure finite and modest.
        counts = [counts[0] + 0.5, *counts[1:-1], counts[-1] + 0.5]
    mean, variance = mean_and_variance(counts)
    samples, per_sample = sum(counts), games_per_sample(counts)
    error = math.sqrt(variance / samples)
    # An interval that reaches past a perfect score is cut an eighth of a game short of it.
    least = 1 / (8 * samples * per_sample)

    def elo(of_score: float) -> float:
        bounded = min(max(of_score, least), 1 - least)
        return ELO_PER_LOGIT * (math.log(bounded) - math.log(1 - bounded))

    nelo_per_score = 2 * ELO_PER_LOGIT / math.sqrt(per_sample * variance)
    return MatchFigures(
        score=score,
        elo=elo(mean),
        elo_error=(elo(mean + Z95 * error) - elo(mean - Z95 * error)) / 2,
        nelo=(mean - 0.5) * nelo_per_score,
        nelo_error=Z95 * error * nelo_per_score,
        los=NormalDist().cdf((mean - 0.5) / error),
    )


def score_interval(score: float, games: int, pairs: Sequence[int]) -> tuple[float, float]:
    """Wilson's interval, for as many independent games as the spread of the pairs says these are worth."""
    if not games:
        return 0.0, 1.0
    if not (pair_count := sum(pairs)):
        return wilson_interval(score, games)
    mean, variance = mean_and_variance(pairs)
    return wilson_interval(score, games, 4 * variance * pair_count, 2 * mean * (1 - mean) * (pair_count - 1))


def wilson_interval(
    score: float, games: float, seen: float = 0.0, if_independent: float = 0.0
) -> tuple[float, float]:
    """`seen` is the samples' sum of squares, and `if_independent` what independent wins and losses would give."""
    dispersion = (seen + PRIOR_WEIGHT) / (if_independent + PRIOR_WEIGHT)
    share = Z95**2 * dispersion / games
    centre = (score + share / 2) / (1 + share)
    half_width = math.sqrt(share * score * (1 - score) + share**2 / 4) / (1 + share)
    return max(0.0, min(score, centre - half_width)), min(1.0, max(score, centre + half_width))


def error_of_mean(count: int, squares: float) -> float | None:
    """Half its width, from the sum of squares about the mean. It is Student's, which suits few games."""
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(count - 1, 0.975)) * math.sqrt(squares / (count - 1) / count) if count > 1 else None
