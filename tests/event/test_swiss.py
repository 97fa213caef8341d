from collections import Counter
from random import Random

import pytest

from outflank.event.formats import swiss
from outflank.event.formats.rounds import History, Played


def meetings_of(players, rounds, seed):
    rng, history = Random(seed), History([])
    while meetings := swiss.next_round(history, list(range(players)), rounds):
        played = [
            Played(history.rounds + 1, *pair, rng.randint(-1, 1), rng.randint(-9, 9)) for pair in meetings
        ]
        history = History(history.meetings + played)
    return Counter(frozenset((met.first, met.second)) for met in history.meetings)


@pytest.mark.parametrize(("players", "rounds"), [(5, 4), (6, 5), (7, 7), (8, 7), (10, 9)])
def test_no_round_forces_a_later_rematch_or_second_bye(players, rounds):
    for seed in range(25):
        meetings = meetings_of(players, rounds, seed)
        assert len(meetings) == rounds * ((players + 1) // 2), seed


def test_more_rounds_than_opponents_spread_the_rematches():
    assert list(meetings_of(4, 6, seed=1).values()) == [2] * 6
