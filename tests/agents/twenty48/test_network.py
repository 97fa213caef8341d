"""The network that stands in for the tables on a fresh install."""

from functools import partial
from random import Random

import numpy as np
import pytest

from outflank import Turn
from outflank.agents.twenty48.adviser import ChampionAdviser
from outflank.agents.twenty48.champion import Champion
from outflank.agents.twenty48.expectimax import ranks_in
from outflank.agents.twenty48.search import search_moves
from outflank.agents.twenty48.searcher import Searcher
from outflank.agents.twenty48.tables import network
from outflank.agents.twenty48.tables.lookup import NO_TABLES
from outflank.agents.twenty48.tables.network_search import search_with_network
from outflank.games.twenty48.board import read_board
from outflank.games.twenty48.position import Position
from tests.games.twenty48.support import GAME, TINY, turned
from tests.support import ladder, outflank_json


def crowded_positions(tables, count):
    """With six large tiles, in any corner, each with the exact chances of its moves. Some move is clearly worse."""
    rng, adviser, found = Random(1), ChampionAdviser(tables, 1), []
    while len(found) < count:
        position = Position(turned(read_board("EDC1BA6011000000"), rng.randrange(8)))
        while (advice := adviser.advise(position, all_chances=False)).goal and max(
            advice.chances.values()
        ) < 1:
            if min(advice.chances.values()) < 0.98 * max(advice.chances.values()):
                found.append((position, advice.chances))
            position = position.play(advice.best)
            position = position.play(position.drawn(rng))
    return found


def mean_loss(method, positions, depth):
    searcher = Searcher()
    moves = [searcher.search(ranks_in(position), depth, method=method).move for position, _ in positions]
    by_number = [{int(move): chance for move, chance in chances.items()} for _, chances in positions]
    return np.mean([max(row.values()) - row.get(move, 0) for row, move in zip(by_number, moves, strict=True)])


def test_the_shipped_network_is_small_and_loses_little_against_the_exact_table(tiny_tables):
    positions = crowded_positions(tiny_tables, 400)
    loss = mean_loss(partial(search_with_network, network.shipped().records), positions, 2)
    assert loss < min(0.0005, mean_loss(search_moves, positions, 2) / 4)
    assert network.SHIPPED.stat().st_size <= 5_000_000


def test_the_advice_without_tables_is_the_champions_move(tiny_tables):
    adviser, champion = ChampionAdviser(NO_TABLES, 2, network.shipped()), Champion(2, tables="none")
    for position, _ in crowded_positions(tiny_tables, 100):
        assert adviser.advise(position, all_chances=False).best == champion.choose(Turn.of(position)).move


def test_a_search_for_a_time_reaches_a_depth_and_gives_its_move():
    turn = Turn.of(Position(read_board("EDC1BA9187611011")))
    timed = Champion(time=0.02, tables="none").choose(turn)
    assert (timed.move, timed.score) == (Champion(timed.depth, tables="none").choose(turn).move, None)


@pytest.mark.slow
def test_the_champion_plays_on_a_fresh_install_as_in_a_study(no_tables):
    options = (*GAME, "--games", 1, "--seed", 3)
    (row,) = outflank_json("study", "depth", "champion", "--depths", 2, *options)["depths"]
    (standing,) = ladder("champion:depth=2", *options)["standings"]
    assert (standing["mean_score"], row["tile_rates"]["8192"]) == (row["mean_score"], 1)
    assert not no_tables.exists()


@pytest.mark.slow
def test_training_teaches_a_network_the_tables(tiny_tables):
    from tools import network_2048  # it loads Numba's compiler

    trained = network.Network.of(TINY, network_2048.train(TINY, tiny_tables, 300_000, seed=1))
    blank, positions = network.Network.of(TINY, 0 * trained.weights), crowded_positions(tiny_tables, 400)
    after, before = (
        mean_loss(partial(search_with_network, each.records), positions, 0) for each in (trained, blank)
    )
    assert after < before / 10
