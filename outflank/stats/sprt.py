"""The generalised sequential probability ratio test."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from outflank.stats.elo import ELO_PER_LOGIT, bin_scores, expected_score, games_per_sample, mean_and_variance

Model: TypeAlias = Literal["normalized", "logistic"]
Verdict: TypeAlias = Literal["passed", "failed", "undecided"]

_EMPTY_BIN = 0.001
_MOST_REFITS = 100


@dataclass(frozen=True)
class Sprt:
    """A test of whether the first agent leads by `elo0` (H0) or by `elo1` (H1), with the error rates it allows.

    `llr` gives the log-likelihood ratio of some counts, and `verdict` says whether that ends the test.
    """

    elo0: float
    elo1: float
    model: Model = "normalized"
    alpha: float = 0.05
    beta: float = 0.05

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def verdict(self, llr: float) -> Verdict:
        lower, upper = self.bounds
        if llr >= upper:
            return "passed"
        if llr <= lower:
            return "failed"
        return "undecided"

    def llr(self, counts: Sequence[int]) -> float:
        if not any(counts):
            return 0.0
        filled = [count or _EMPTY_BIN for count in counts]
        seen = [count / sum(filled) for count in filled]
        fit = _fit_normalized if self.model == "normalized" else _fit_logistic
        bins = zip(filled, fit(seen, self.elo0), fit(seen, self.elo1), strict=True)
        return sum(count * math.log(under_h1 / under_h0) for count, under_h0, under_h1 in bins)


def _most_likely(seen: list[float], gaps: list[float]) -> list[float] | None:
    """The distribution nearest to `seen` under which the gaps average zero; None if they share a sign."""
    from scipy.optimize import brentq  # half a second to import, and most events need no test

    if min(gaps) >= 0 or max(gaps) <= 0:
        return None
    bins = list(zip(seen, gaps, strict=True))
    # No probability exceeds 1, which brackets theta safely inside the poles.
    low = max((share / 2 - 1) / gap for share, gap in bins if gap > 0)
    high = min((share / 2 - 1) / gap for share, gap in bins if gap < 0)

    def mean_gap(theta: float) -> float:
        return sum([share * gap / (1 + theta * gap) for share, gap in bins])

    theta = brentq(mean_gap, low, high, xtol=1e-15, maxiter=500)
    return [share / (1 + theta * gap) for share, gap in bins]


def _fit_logistic(seen: list[float], elo: float) -> list[float]:
    return _most_likely(seen, [score - expected_score(elo) for score in bin_scores(seen)]) or seen


def _fit_normalized(seen: list[float], elo: float) -> list[float]:
    t = elo / (2 * ELO_PER_LOGIT) * math.sqrt(games_per_sample(seen))
    scores = bin_scores(seen)
    fitted = _satisfying(t, len(seen))
    for _ in range(_MOST_REFITS):
        mean, variance = mean_and_variance(fitted)
        sigma = math.sqrt(variance)
        gaps = [score - 0.5 - t * sigma / 2 * (1 + (score - mean) ** 2 / variance) for score in scores]
        previous, fitted = fitted, _most_likely(seen, gaps) or fitted
        if max(abs(old - new) for old, new in zip(previous, fitted, strict=True)) < 1e-9:
            break
    return fitted


def _satisfying(t: float, bins: int) -> list[float]:
    """A start that already meets the hypothesis, so that the gaps have both signs however far off it lies."""
    mean = 0.5 + 0.5 * t / math.sqrt(1 + t * t)
    return [1 - mean, *[0.0] * (bins - 2), mean]


class SequentialTest:
    """Counts pairs in schedule order, whatever order their games end in, and stops at the first verdict."""

    def __init__(self, sprt: Sprt) -> None:
        self.sprt = sprt
        self.counts = [0] * 5
        self.llr = 0.0
        self._waiting: dict[int, int] = {}

    @property
    def pairs(self) -> int:
        return sum(self.counts)

    @property
    def verdict(self) -> Verdict:
        return self.sprt.verdict(self.llr)

    def add(self, game: int, half_points: int) -> None:
        """Games are numbered from 1, and 2n - 1 and 2n form pair n. Points are the first agent's."""
        self._waiting[game] = half_points
        while self.verdict == "undecided" and self._count_next_pair():
            self.llr = self.sprt.llr(self.counts)

    def restore(self, games: Iterable[tuple[int, int]]) -> None:
        """Like `add`, for games among which no verdict fell before the last pair."""
        for game, half_points in games:
            self._waiting[game] = half_points
            while self._count_next_pair():
                pass
        self.llr = self.sprt.llr(self.counts)

    def _count_next_pair(self) -> bool:
        odd = 2 * self.pairs + 1
        if odd not in self._waiting or odd + 1 not in self._waiting:
            return False
        half_points = self._waiting.pop(odd) + self._waiting.pop(odd + 1)
        self.counts[half_points] += 1
        return True
