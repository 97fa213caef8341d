from pathlib import Path

import numpy as np
import pytest

from outflank import Game, OutflankError, Turn
from outflank.agents.reversi.champion.agent import Champion
from outflank.agents.reversi.champion.evaluation import DISC, WIPE_OUT, features, network
from outflank.agents.reversi.champion.search import move_order, probcut
from outflank.agents.reversi.champion.search.evaluation import evaluate
from outflank.agents.reversi.champion.search.model import SHIPPED_WEIGHTS, Model, load_patterns
from outflank.agents.reversi.champion.search.searcher import Limits, Searcher
from outflank.agents.reversi.champion.search.workspace import Workspace
from outflank.agents.weights import Weights, save_weights
from outflank.games.reversi.symmetry import SYMMETRIES
from tests.support import SHORTEST_GAME, positions_of, random_game


def plain_score(arrays, position):
    """The network as its description has it, one square at a time."""
    mine, theirs = position.mine, position.theirs
    my_moves = set(position.legal_moves)
    their_moves = set(type(position)(position.black, position.white, position.to_move.opponent).legal_moves)

    def digit(square, base):
        disc = (mine >> square & 1) + 2 * (theirs >> square & 1)
        if base == 3:
            return disc
        return 3 + disc if disc else (square in my_moves) + 2 * (square in their_moves)

    of_board = [
        features._FOR_EMPTIES + position.empties,
        features._FOR_MOBILITY + 24 * min(len(my_moves), 23) + min(len(their_moves), 23),
        features._FOR_DISCS + 12 * min(mine.bit_count(), 11) + min(theirs.bit_count(), 11),
    ]
    pooled = np.zeros(network.WIDTH, int)
    for symmetry in SYMMETRIES:
        of_view = [
            start + sum(digit(symmetry[square], base) * base**place for place, square in enumerate(squares))
            for start, (squares, base) in zip(features.SHAPE_STARTS, features._SHAPES, strict=True)
        ]
        sums = np.zeros(network.WIDTH, int)
        for embedding in of_board + of_view:
            sums = np.clip(sums + arrays["embeddings"][embedding], -128, 127)
        pooled += np.maximum(sums, 0)
    empties = position.empties
    hidden = np.maximum(arrays["hidden"][empties // 16] @ pooled + arrays["biases"][empties], 0) >> 8
    return (arrays["from_hidden"][empties] @ hidden + arrays["from_pooled"][empties] @ pooled) >> 12


def test_the_vector_code_computes_the_network():
    """The embeddings are large enough for many sums to saturate."""
    rng = np.random.default_rng(1)
    largest = {"embeddings": 50, "hidden": 300, "biases": 100_000, "from_hidden": 150, "from_pooled": 1000}
    arrays = {
        name: rng.integers(-largest[name], largest[name], shape, kind)
        for name, (shape, kind) in network.ARRAYS.items()
    }
    space = Workspace(Model(arrays | {"probcut": probcut.level(1)}), 0)
    positions = [position for seed in range(3) for position in positions_of(random_game(seed))[:-1]]
    scores = [evaluate(space.searches[0], position.mine, position.theirs) for position in positions]
    assert scores == [plain_score(arrays, position) for position in positions]
    assert len(set(scores)) > 100


@pytest.mark.parametrize("moves", [SHORTEST_GAME[:-2], "d3c5d6c3c4e3c6c7b3a3f4f3e6f7f6"])
def test_a_wipe_out_in_one_or_two_moves_is_scored_exactly(moves):
    position = Game(moves=moves).position
    space = Workspace(Model(load_patterns(SHIPPED_WEIGHTS).arrays), 0)
    assert evaluate(space.searches[0], position.mine, position.theirs) == WIPE_OUT == 64 * DISC


def test_at_depth_1_the_champion_is_not_wiped_out_by_a_greedy_opponent():
    champion = Champion(depth=1)
    for seed in range(200):
        game = random_game(seed, 2 + seed % 3)
        side = game.position.to_move
        while not game.position.is_over:
            position = game.position
            if position.to_move == side:
                game.play(champion.choose(Turn.of(game)).move)
            else:
                game.play(max(position.legal_moves, key=lambda move: position.play(move).theirs.bit_count()))
        assert game.position.margin(side) > -64, game.transcript


def test_the_learned_move_order_needs_fewer_nodes_than_the_plain_one():
    arrays = load_patterns(SHIPPED_WEIGHTS).arrays
    positions = [random_game(seed, 47).position for seed in range(150)]
    learned, plain = (
        sum(searcher.search(position, Limits()).nodes for position in positions)
        for order in (arrays["move_order"], move_order.plain_weights())
        for searcher in [Searcher(Model(arrays | {"move_order": order}), 1)]
    )
    assert learned < 0.95 * plain


@pytest.mark.parametrize("name", ["embeddings", "move_order"])
def test_a_network_with_an_array_cut_short_is_refused(name):
    arrays = load_patterns(Path(__file__).parents[2] / "stored" / "2" / "patterns.npz").arrays
    save_weights(Path("cut.npz"), Weights("patterns", arrays | {name: arrays[name][:-1]}, {}), compress=False)
    with pytest.raises(OutflankError, match=r"cut\.npz is damaged"):
        Champion(weights=Path("cut.npz"))


def test_the_shipped_weights_are_small_and_have_their_recipe():
    assert SHIPPED_WEIGHTS.stat().st_size < 12_000_000
    assert load_patterns(SHIPPED_WEIGHTS).recipe["command"].startswith("outflank train patterns ")
