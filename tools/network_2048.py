"""Trains the network that the 2048 champion ships with. It needs the large set of tables, and uses one core.

The network plays within each table, and learns the exact risk of every move that it could have made. Playing its own
moves matters: a search finds whichever boards are wrongly thought safe, and the tables' own play never meets those.
"""

import argparse
from pathlib import Path

import numba
import numpy as np

from outflank.agents.twenty48.packed import empty_cells, rank_at, slid
from outflank.agents.twenty48.tables import folder, network
from outflank.agents.twenty48.tables.catalog import SETS
from outflank.agents.twenty48.tables.lookup import chance_of_move
from outflank.agents.twenty48.tables.network import FEATURES, STEP, risk_of, slot_of_feature
from outflank.agents.twenty48.tables.precision import decoded
from outflank.agents.weights import Weights, save_weights
from outflank.games.twenty48.board import CHANCE_OF_A_TWO
from outflank.kernels.vector import count, first

RATE, FIRST_SQUARES = 0.15 / STEP, 0.5  # of AdaGrad
SMALLEST_RISK = 0.002  # errors are ratios, and this keeps those between negligible risks from counting
OPTIMISM_COST = 5  # the search trusts a risk that is too low, and merely avoids one that is too high
RANDOM_MOVES = 0.05
LOST, MOST_RETRIES = 0.03, 4
BOARDS_AT_ONCE = 10_000
# How much a table is trained follows how often games need it, and how hard it is.
SHARES = {"five": 1, "six": 0.4, "four": 0.7, "square": 0.35, "three": 0.5, "repair": 0.15}
SHARES |= {"six-512": 2, "six-1024": 0.3}


@numba.njit(fastmath=True)
def learn(weights, estimated, board, risk, rate):
    """Each row of `weights` has a weight and its sum of squared errors. Gives the estimate from before."""
    steps = 0.0
    for feature in range(FEATURES):
        steps += weights[slot_of_feature(estimated, board, feature), 0]
    error = np.log((risk + SMALLEST_RISK) / (risk_of(steps) + SMALLEST_RISK))
    error *= OPTIMISM_COST if error > 0 else 1
    for feature in range(FEATURES):
        slot = slot_of_feature(estimated, board, feature)
        weights[slot, 1] += error**2
        weights[slot, 0] = min(127, max(-127, weights[slot, 0] + rate * error / np.sqrt(weights[slot, 1])))
    return steps


@numba.njit
def with_new_tile(board, rng):
    cells = empty_cells(board)
    for _ in range(int(rng.random() * count(cells))):
        cells &= cells - 1
    rank = 1 if rng.random() < CHANCE_OF_A_TWO else 2
    return board | rank << first(cells), rank


@numba.njit
def scattered(estimated, rng):
    """A board and its layer. A game comes to a table with whatever tiles the last merges have left."""
    board, layer, highest = estimated.large, 0, 2 + int(rng.random() * (min(estimated.goal, 8) - 2))
    for _ in range(int(rng.random() * 10)):
        cell, rank = int(16 * rng.random()), 1 + int(rng.random() ** 1.5 * highest)
        if not rank_at(board, cell) and rank <= rank_at(estimated.caps, cell):
            board, layer = board | rank << 60 - 4 * cell, layer + (1 << rank - 1)
    return board, layer


@numba.njit
def play_and_learn(weights, estimated, exact, best_chances, rate, rng):
    """From scattered tiles to the table's goal. Gives the number of boards learnt."""
    (after, layer), learnt, retries = scattered(estimated, rng), 0, 0
    chances, estimates = np.empty(4), np.empty(4)
    randomness = RANDOM_MOVES * rng.random() ** 2
    while retries <= MOST_RETRIES:
        board, rank = with_new_tile(after, rng)
        for move in range(4):
            chances[move], estimates[move] = chance_of_move(exact, layer + rank, board, move), np.inf
            if 0 <= chances[move] <= 1:
                risk = max(0, 1 - chances[move] / best_chances[layer + rank])
                estimates[move] = learn(weights, estimated, slid(exact.index.slides, board, move), risk, rate)
                learnt += 1
        if chances.max() > 1:
            break
        if chances.max() < LOST:
            retries += 1
            continue
        move = int(4 * rng.random()) if rng.random() < randomness else estimates.argmin()
        move = move if chances[move] > 0.3 * chances.max() else chances.argmax()
        after, layer = slid(exact.index.slides, board, move), layer + rank
    return learnt


@numba.njit
def learn_table(weights, estimated, exact, at, best_chances, rate, rng):
    learnt = 0
    while learnt < BOARDS_AT_ONCE:
        learnt += play_and_learn(weights, estimated[at], exact[at], best_chances, rate, rng)


def best_chances_of(file):
    return np.array(
        [decoded.py_func(int(file.codes(layer).min(initial=65534))) for layer in range(file.formation.layers)]
    )


def train(uses, tables, boards, seed):
    """The weights, after learning so many boards."""
    rng, weights = np.random.default_rng(seed), np.zeros((1 << network.WEIGHT_BITS, 2), np.float32)
    weights[:, 1] = FIRST_SQUARES
    estimated = network.Network.of(uses, network.NO_NETWORK.weights).records
    best_chances = [best_chances_of(file) for file in tables.files]
    names = [use.formation.name for use in uses]
    shares = np.array([SHARES.get(name, SHARES[name.split("-")[0]]) for name in names])
    shares *= estimated["layers"] ** 0.4
    for done in range(0, boards, BOARDS_AT_ONCE):
        at, rate = rng.choice(len(uses), p=shares / shares.sum()), RATE * min(1, 2.05 - 2 * done / boards)
        learn_table(weights, estimated, tables.records, at, best_chances[at], rate, rng)
    return weights[:, 0].round().astype(np.int8)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, default=400, help="of boards to learn")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=network.SHIPPED)
    options = parser.parse_args()
    trained = train(SETS["large"], folder.open_set("large"), options.millions * 10**6, options.seed)
    recipe = {"command": "python -m tools.network_2048", "millions": options.millions, "seed": options.seed}
    save_weights(options.output, Weights(network.KIND, {"weights": trained}, recipe))
