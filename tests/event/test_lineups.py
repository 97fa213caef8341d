"""Seats, tables and deals for any number of players."""

from collections import Counter
from itertools import combinations, permutations

import pytest

from outflank.event.formats.lineups import are_too_many, balanced_sample
from outflank.event.schedule import still_pending
from outflank.games.terms import Traits
from outflank.store.rows import Pairing


@pytest.mark.parametrize("seats", [1, 2, 3, 4, 16])
def test_in_each_group_everyone_has_each_seat_once(seats):
    pairing = Pairing(1, tuple(range(seats)), 1, 10 * seats, 0)
    for first in range(1, 10 * seats, seats):
        by_seat = zip(*(pairing.seating(game) for game in range(first, first + seats)), strict=True)
        assert all(sorted(players) == list(range(seats)) for players in by_seat)


def test_nobody_keeps_a_neighbour_or_a_partner():
    pairing = Pairing(1, (5, 6, 7, 8), 1, 24, 0)
    assert sorted(map(pairing.seating, range(1, 25))) == list(permutations((5, 6, 7, 8)))


def meetings(lineups):
    return Counter(pair for lineup in lineups for pair in combinations(lineup, 2))


@pytest.mark.parametrize(("agents", "seats"), [(10, 3), (9, 4), (30, 4), (31, 6), (20, 16), (100, 3)])
def test_a_sample_gives_all_as_many_tables_and_lets_all_meet_about_as_often(agents, seats):
    players = list(range(agents))
    lineups = balanced_sample(players, seats, [])
    (tables,) = set(Counter(player for lineup in lineups for player in set(lineup)).values())
    met, even = meetings(lineups), tables * (seats - 1) / (agents - 1)
    assert are_too_many(agents, seats) and agents - 1 <= tables < agents + seats
    assert len(met) >= 0.99 * agents * (agents - 1) / 2 and all(
        abs(times - even) <= 3 for times in met.values()
    )
    assert balanced_sample(players, seats, lineups) == []


def test_a_newcomer_gets_its_share_and_meets_everyone():
    earlier = balanced_sample(list(range(20)), 4, [])
    added = balanced_sample(list(range(21)), 4, earlier)
    assert 20 <= len(added) <= 24 and sum(20 in lineup for lineup in added) >= 20
    assert all(meetings(added)[player, 20] for player in range(20))


def test_a_game_for_two_is_never_sampled():
    assert not any(are_too_many(agents, 2) for agents in range(2, 400))


def test_what_one_process_may_play_has_no_deal_twice():
    pairing, stored = Pairing(1, (0, 1, 2), 7, 3000, 0), [7, 9, 10, 11, 12, 500, 501, 3006]
    parts = still_pending([pairing], stored, {0, 1, 2}, Traits(3, True, True))
    games = [[number for numbers in part.fresh for number in numbers] for part in parts]
    assert sorted([*stored, *(number for own in games for number in own)]) == list(range(7, 3007))
    blocks = {}
    for part, own in zip(parts, games, strict=True):
        deals = [(number - 1) // 3 for number in own]
        assert len(set(deals)) == len(deals) and all(
            blocks.setdefault(deal, part.block) == part.block for deal in deals
        )
    assert len(parts) < 20
