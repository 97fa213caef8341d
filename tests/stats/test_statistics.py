import json
import math
from collections import Counter
from dataclasses import astuple
from itertools import combinations

import numpy as np
import pytest

from outflank.stats.elo import expected_score, match_figures, score_interval
from outflank.stats.ratings import fit_ratings
from outflank.stats.samples import Samples, groups
from outflank.stats.sprt import SequentialTest, Sprt
from tests.support import DATA, needs_data

LOPSIDED = [
    [0, 0, 0, 0, 3],
    [0, 0, 1, 0, 0],
    [5000, 0, 0, 0, 0],
    [1, 0, 0, 0, 1],
    [726, 1, 1],
    [0, 0, 1],
    [7, 0, 7],
]


def published(section):
    return json.loads((DATA / "statistics.json").read_text())[section]


@needs_data
def test_the_published_llrs():
    for case in published("sprt"):
        llr = Sprt(case["elo0"], case["elo1"], case["model"]).llr(case["counts"])
        assert llr == pytest.approx(case["llr"], abs=case["tolerance"]), case


@needs_data
def test_the_published_match_figures():
    for case in published("elo"):
        figures = match_figures(case["counts"])
        found = {
            "elo_error95": figures.elo_error,
            "nelo_error95": figures.nelo_error,
            "los_percent": 100 * figures.los,
        }
        for name, expected in case["expected"].items():
            assert (vars(figures) | found)[name] == pytest.approx(expected, abs=case["tolerance"][name]), case


@needs_data
def test_the_published_hard_cases_stay_finite():
    for case in published("must_stay_finite"):
        llr = Sprt(case.get("elo0", 0), case.get("elo1", 5)).llr(case["counts"])
        assert all(map(math.isfinite, (llr, *astuple(match_figures(case["counts"])))))


@pytest.mark.parametrize("counts", LOPSIDED)
def test_lopsided_results_are_finite_and_swapping_negates_them(counts):
    figures, swapped = match_figures(counts), match_figures(counts[::-1])
    assert all(map(math.isfinite, astuple(figures)))
    assert (swapped.elo, swapped.nelo, swapped.elo_error) == pytest.approx(
        (-figures.elo, -figures.nelo, figures.elo_error)
    )
    for model in ("normalized", "logistic"):
        assert Sprt(0, 5, model).llr(counts) == pytest.approx(-Sprt(-5, 0, model).llr(counts[::-1]), abs=1e-4)


def pair_points(rng, score, pairs, shared):
    """The first agent's points. In a `shared` part of the pairs one number decides both games, as an opening may."""
    luck = rng.random((pairs, 2))
    luck[:, 1] = np.where(
        rng.random(pairs) < abs(shared), luck[:, 0] if shared > 0 else 1 - luck[:, 0], luck[:, 1]
    )
    return ((luck < score - 0.02) / 2 + (luck < score + 0.02) / 2).sum(axis=1)


@pytest.mark.parametrize(("elos", "pairs"), [([40, -40], 100), ([150, 60, 0, -80, -130], 15)])
@pytest.mark.parametrize("shared", [-0.6, 0, 0.6])
def test_rating_intervals_cover_the_truth(elos, pairs, shared):
    rng, covered = np.random.default_rng(1), []
    for _ in range(2500 // len(elos)):
        samples = [
            Samples(one, other, 2, points, times)
            for one, other in combinations(range(len(elos)), 2)
            for points, times in Counter(
                pair_points(rng, expected_score(elos[one] - elos[other]), pairs, shared)
            ).items()
        ]
        covered += [
            abs(r.elo - elo) <= r.error for r, elo in zip(fit_ratings(len(elos), samples), elos, strict=True)
        ]
    assert 0.93 <= np.mean(covered) <= 0.97


@pytest.mark.parametrize("shared", [-0.6, 0, 0.6])
def test_match_and_score_intervals_cover_the_truth(shared):
    rng, score, covered = np.random.default_rng(2), expected_score(70), []
    for _ in range(1500):
        counts = np.bincount((2 * pair_points(rng, score, 100, shared)).astype(int), minlength=5).tolist()
        figures = match_figures(counts)
        low, high = score_interval(figures.score, 200, counts)
        covered.append((abs(figures.elo - 70) <= figures.elo_error, low <= score <= high))
    assert all(0.93 <= share <= 0.97 for share in np.mean(covered, axis=0))


@pytest.mark.parametrize(("elo", "wrong"), [(0, "passed"), (80, "failed")])
def test_the_sprt_keeps_its_error_rates(elo, wrong):
    rng, verdicts = np.random.default_rng(3), Counter()
    for _ in range(400):
        test = SequentialTest(Sprt(0, 80, "logistic"))
        points = iter(pair_points(rng, expected_score(elo), 1000, -0.3))
        while test.verdict == "undecided":
            game, half_points = 2 * test.pairs + 1, int(2 * next(points))
            test.add(game, half_points // 2)
            test.add(game + 1, half_points - half_points // 2)
        verdicts[test.verdict] += 1
    assert 0.015 <= verdicts[wrong] / 400 <= 0.075


def test_pairs_count_in_schedule_order():
    test = SequentialTest(Sprt(0, 5))
    for game in (3, 4, 1):
        test.add(game, 2)
    assert test.pairs == 0
    test.add(2, 0)
    assert test.counts == [0, 0, 1, 0, 1]


def test_two_agents_ratings_agree_with_the_match_figures():
    counts = [30, 5, 90, 8, 67]
    anchor, other = fit_ratings(
        2, [Samples(1, 0, 2, at / 2, times) for at, times in enumerate(counts)], anchor=0
    )
    figures = match_figures(counts)
    assert (anchor.elo, anchor.error) == (0, 0)
    assert (other.elo, other.error) == pytest.approx((figures.elo, figures.elo_error), rel=0.02)


def test_a_perfect_score_has_a_finite_rating_and_ungreeted_are_noticed():
    samples = [Samples(0, 1, 2, 2, 500), Samples(2, 3, 2, 1, 5)]
    ratings = fit_ratings(5, samples)
    assert 300 < ratings[0].elo < 2000
    assert ratings[4] is None
    assert groups(samples) == [{0, 1}, {2, 3}]


def test_a_bound_neither_moves_nor_blurs_the_others():
    match = [Samples(0, 1, 2, 2, 54), Samples(0, 1, 2, 1, 6)]
    alone = fit_ratings(2, match)
    ratings = fit_ratings(4, [*match, *(Samples(n, 2, 2, 2, 60) for n in (0, 1)), Samples(3, 0, 2, 2, 60)])
    assert [rating.bound for rating in ratings] == [None, None, "upper", "lower"]
    for agent in (0, 1):
        assert (ratings[agent].elo, ratings[agent].error) == pytest.approx(
            (alone[agent].elo, alone[agent].error), rel=0.2
        )


@pytest.mark.parametrize(
    ("agents", "anchor", "bounds"),
    [(2, None, ["lower", "upper"]), (3, None, ["lower", None, "upper"]), (3, 2, ["lower", "lower", None])],
)
def test_the_bounds_in_a_field_of_clean_sweeps(agents, anchor, bounds):
    samples = [Samples(*pair, 2, 2, 10) for pair in combinations(range(agents), 2)]
    assert [rating.bound for rating in fit_ratings(agents, samples, anchor)] == bounds


def test_agents_that_score_only_by_each_others_forfeits_are_no_yardstick():
    samples = [Samples(0, 1, 2, 1, 9), *(Samples(*pair, 2, 1, 9) for pair in combinations((2, 3, 4), 2))]
    samples += [Samples(working, broken, 2, 2, 9) for working in (0, 1) for broken in (2, 3, 4)]
    assert [rating.bound for rating in fit_ratings(5, samples, broken={2, 3, 4})] == [
        None,
        None,
        *["upper"] * 3,
    ]


def test_superiority_agrees_with_the_match_figures_and_needs_a_link():
    counts = [30, 5, 90, 8, 42]
    ratings = fit_ratings(
        4, [Samples(2, 3, 2, 1, 5), *(Samples(0, 1, 2, at / 2, n) for at, n in enumerate(counts))]
    )
    assert ratings.superiority(0, 1) == pytest.approx(match_figures(counts).los, abs=0.01)
    assert ratings.superiority(1, 2) is None
