"""Adaptive pairing. benchmarks/adaptive.py makes the same simulation with many more seeds."""

from statistics import fmean

import pytest

from benchmarks.adaptive import ROUND_ROBIN_GAMES, simulate
from outflank.event.formats.adaptive import Adaptive
from outflank.event.settings import Settings
from tests.support import KILL, by_name, ladder, outflank, outflank_json, outline, refusal, stop_after

EVENT = ("random", "greedy", "other=random", "mcts:playouts=2", "last=random", "--format", "adaptive")


@pytest.mark.slow
def test_it_orders_a_field_like_a_round_robin_with_far_fewer_games_and_honest_intervals():
    whole = [simulate(seed) for seed in range(8)]
    adaptive = [simulate(seed, ROUND_ROBIN_GAMES * 2 // 5) for seed in range(8)]
    assert {outcome.games for outcome in adaptive} == {3480}
    # Errors fall with the root of the games, so a round robin as short would misorder 1.6 times as many.
    assert sum(outcome.misordered for outcome in adaptive) <= 1.25 * sum(
        outcome.misordered for outcome in whole
    )
    assert 0.9 <= fmean(outcome.coverage for outcome in adaptive) <= 0.99


@pytest.mark.slow
def test_it_resumes_to_the_same_games_and_says_that_win_rates_do_not_rank():
    results = ladder(*EVENT, "--total-games", 41, "--db", "whole.db", "-j", 1)
    assert (results["games"], results["distinct_games"], results["games_left"]) == (40, 40, 0)
    stop_after(5, KILL, "ladder", *EVENT, "--total-games", 41, "--seed", 1)
    assert outflank_json("events")[0]["games_left"] > 0
    assert "win rates do not rank" in outflank("resume", "--port", 0).stdout
    assert outline() == outline("whole.db")


@pytest.mark.slow
def test_a_newcomer_brings_more_games_and_gets_the_first_of_them():
    ladder(*EVENT, "--total-games", 40)
    results = outflank_json("add", "new=greedy", "--port", 0)
    assert results["games"] == 48 and by_name(results)["new"]["games"] >= 4
    outflank("withdraw", "random")
    after = outflank_json("resume", "--total-games", 60, "--port", 0)
    assert after["games"] == 60 and by_name(after)["random"]["games"] == by_name(results)["random"]["games"]
    assert outflank_json("report")["games_left"] == 0


def test_total_games_is_for_it_alone():
    assert "--total-games is for --format adaptive" in refusal(
        "ladder", "random", "greedy", "--total-games", 10
    )


def test_each_new_version_costs_the_same_number_of_games():
    settings = Settings(format="adaptive", total_games=3000, total_shares=30)
    for _ in range(270):
        settings = Adaptive().with_newcomers(settings, 1)
    assert settings.total_games == 30_000
