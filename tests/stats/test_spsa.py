from random import Random

import pytest

from outflank.stats.spsa import Parameter, Spsa


def tuned(parameters, optimum, seed, pairs=2000):
    """Being a whole range away from the optimum in one parameter costs 800 Elo."""

    def elo(values):
        return -sum(800 * ((values[p.name] - optimum[p.name]) / (p.high - p.low)) ** 2 for p in parameters)

    search, rng = Spsa(parameters, pairs, seed), Random(seed)
    while numbers := search.next_pairs:
        leads = []
        for plus, minus in map(search.trial.values, numbers):
            chance = 1 / (1 + 10 ** ((elo(minus) - elo(plus)) / 400))
            leads.append(sum(1 if rng.random() < chance else -1 for _ in range(2)))
        search.add_round(leads)
    return search.best()


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_the_optimum_whatever_the_scales(seed):
    parameters = [Parameter("small", 0.001, 0, 0.01), Parameter("large", 900, -1000, 1000, is_whole=True)]
    best = tuned(parameters, {"small": 0.007, "large": -300}, seed)
    assert best == {"small": pytest.approx(0.007, abs=0.001), "large": pytest.approx(-300, abs=200)}


def test_a_switch_is_tuned_from_its_limit():
    assert tuned([Parameter("on", 0, 0, 1, is_whole=True)], {"on": 1}, 1, 200) == {"on": 1}


@pytest.mark.parametrize("pairs", [1, 3, 7, 401, 2000])
def test_the_rounds_hold_every_pair_once(pairs):
    search, seen = Spsa([Parameter("x", 0, 0, 1)], pairs, 1), []
    while numbers := search.next_pairs:
        seen += numbers
        search.add_round([0] * len(numbers))
    assert seen == list(range(pairs))


def test_trials_differ_stay_in_range_and_keep_whole_numbers_whole():
    trial = Spsa([Parameter("n", 1, 1, 3, is_whole=True), Parameter("x", 1, 0, 1)], 100, 1).trial
    pairs = [trial.values(pair) for pair in range(100)]
    assert all(plus["x"] != minus["x"] for plus, minus in pairs)
    sides = [values for pair in pairs for values in pair]
    assert {(type(v["n"]), v["n"]) for v in sides} == {(int, 1), (int, 2)}
    assert all(0 <= values["x"] <= 1 for values in sides)
