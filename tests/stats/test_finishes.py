"""Ratings and mean scores from finishing orders, against known truths."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from outflank.stats.elo import ELO_PER_LOGIT
from outflank.stats.finishes import Finishes
from outflank.stats.ratings import fit_ratings
from outflank.stats.samples import Samples
from outflank.store.rows import Pairing


def round_robin(agents, seats, groups):
    tables, games = list(combinations(range(agents), seats)), groups * seats
    pairings = (Pairing(1, table, 1 + at * games, games, 0) for at, table in enumerate(tables))
    return np.array([p.seating(game) for p in pairings for game in range(p.first_game, p.first_game + games)])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seats", "elos", "groups", "luck"),
    [
        (3, [150, 50, 0, -50, -150], 7, 0),
        (3, [120, 40, -40, -120], 30, 0.8),
        (4, [200, 50, 0, -100, -150], 5, 0.8),
        (4, [150, 50, 0, -200], 50, 0),
    ],
)
def test_the_intervals_cover_known_strengths_from_unequal_seats(seats, elos, groups, luck):
    """The first seat is worth 208 Elo more than the last. In a share `luck` of games, the deal sets the noise."""
    rng, players = np.random.default_rng(1), round_robin(len(elos), seats, groups)
    group_of, links = np.arange(len(players)) // seats, [Samples(0, n, 2, 1, 1) for n in range(1, len(elos))]
    expected = np.array(elos)[players] / ELO_PER_LOGIT + np.linspace(0.6, -0.6, seats)
    means = [expected[players == agent].mean() + np.euler_gamma for agent in range(len(elos))]
    ratings, scores = [], []
    for _ in range(250):
        dealt, own = rng.gumbel(size=(group_of[-1] + 1, seats))[group_of], rng.gumbel(size=players.shape)
        scored = expected + np.where(rng.random((len(players), 1)) < luck, dealt, own)
        finishes = Finishes(group_of, players, 1 + np.argsort(np.argsort(-scored)), scored)
        fitted = fit_ratings(len(elos), links, finishes=finishes)
        ratings += [abs(rating.elo - elo) <= rating.error for rating, elo in zip(fitted, elos, strict=True)]
        scores += [
            abs(mean.value - means[agent]) <= mean.error for agent, mean in finishes.mean_scores().items()
        ]
    assert 0.93 <= np.mean(ratings) <= 0.97 and 0.93 <= np.mean(scores) <= 0.97


def test_the_group_is_the_sample_of_a_mean():
    scores = np.random.default_rng(1).normal(size=(12, 3))
    rows = [(game + 1, 0, 1, 2, 1, 2, 3, *own) for game, own in enumerate(scores)]
    low, high = stats.ttest_1samp(scores[:, 1].reshape(4, 3).mean(axis=1), 0).confidence_interval()
    mean = Finishes.of([rows], 3).seat_scores()[1]
    assert (mean.value - mean.error, mean.value + mean.error) == pytest.approx((low, high))


def test_a_forfeit_costs_its_agent_the_worst_score_and_does_not_compare_the_others():
    finishes = Finishes.of([[(1, 0, 1, 2, 1, 2, 3, 9, 5, -4), (2, 1, 2, 0, 1, 1, 3, None, None, None)]], 3)
    assert {agent: mean.value for agent, mean in finishes.mean_scores().items()} == {0: 2.5, 1: 5, 2: -4}
    assert [share.value for share in finishes.shares().values()] == pytest.approx([2 / 4, 2 / 3, 1 / 3])
