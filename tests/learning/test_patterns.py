from pathlib import Path

import numpy as np
import pytest

from outflank import OutflankError, Turn
from outflank.agents.reversi.champion.agent import Champion
from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.search import probcut
from outflank.agents.reversi.champion.search.evaluation import evaluate
from outflank.agents.reversi.champion.search.model import SHIPPED_WEIGHTS, Model, load_patterns, shipped_model
from outflank.agents.reversi.champion.search.workspace import Workspace
from outflank.agents.weights import Weights, save_weights
from outflank.games.reversi import START, Game
from outflank.learning.findings import Reporter
from outflank.learning.patterns import games, run
from outflank.learning.patterns.descent import Learner
from outflank.learning.patterns.games import Settings, label_games
from tests.support import ROOT, outflank_json, random_game, write


def labels_of(script, trace_decay):
    """With the sign of the first mover's margin."""
    space, game = Workspace(shipped_model(), 2**16), random_game(3, 8)
    boards, labels = np.zeros((62, 2), np.uint64), np.zeros(62, np.float32)
    start, dice = game.position, np.full(62, 0.5)
    script = np.resize(np.array(script, np.uint8), 62)
    games.label_game(
        space.searches[0], start.mine, start.theirs, script, dice, 2, 8, trace_decay, boards, labels
    )
    return labels[:10] * np.resize((1, -1), 10)


def test_without_decay_every_label_of_a_well_played_game_is_its_result():
    labels = labels_of([games.BEST_MOVE], 1.0)
    assert labels == pytest.approx([2 * round(labels[0] / 2)] * 10, abs=1e-3)


def test_a_surprise_reaches_the_labels_before_a_scripted_move_but_its_loss_does_not():
    script = [games.BEST_MOVE] * 62
    script[4] = games.GREEDY_MOVE
    searched, labels = labels_of(script, 0.0), labels_of(script, 1.0)
    assert searched[5] < searched[4] - 1
    assert labels[4] - searched[4] == pytest.approx(labels[5] - searched[5], abs=1e-3) != 0


def error_of(learner, boards, labels):
    space = Workspace(Model(learner.arrays() | {"probcut": probcut.level(1)}), 0)
    return np.std(
        np.array([evaluate(space.searches[0], *board) for board in boards.tolist()]) / DISC - labels
    )


def test_the_network_learns_what_holds_in_other_games():
    boards, labels = label_games(shipped_model(), Settings(0, 1, 1, 1), 0.0, [], range(2000))
    unseen, learner = (boards[:3000], labels[:3000]), Learner(1)
    parts = np.array_split(3000 + np.random.default_rng(1).permutation(len(labels) - 3000), 10)
    for number, part in enumerate(parts):
        learner.learn(boards[part], labels[part], 1 - number / 10)
    assert error_of(learner, *unseen) < 0.6 * labels.std()


def test_weights_come_back_unchanged_from_floats():
    arrays, learner = load_patterns(SHIPPED_WEIGHTS).arrays, Learner(1)
    learner.start_from(arrays)
    for name, array in learner.arrays().items():
        assert np.array_equal(array, arrays[name]), name


@pytest.mark.slow
def test_a_training_goes_on_from_weights_and_learns_from_game_files():
    write("games.txt", "\n".join(random_game(seed).transcript for seed in range(60)))
    options = ("--games", 300, "--depth", 2, "--solved-empties", 8, "--start-from", SHIPPED_WEIGHTS)
    errors = outflank_json("train", "patterns", "games.txt", *options)["held_out"]
    assert all(0 < row["error"] < 8 for row in errors)
    recipe = load_patterns(Path("patterns.npz")).recipe
    assert (recipe["games_in_files"], recipe["started_from"]) == (60, load_patterns(SHIPPED_WEIGHTS).recipe)
    assert Champion(depth=6, weights=Path("patterns.npz")).choose(Turn.of(Game())).move in START.legal_moves


def test_what_the_first_release_trained_is_not_trained_further():
    settings, linear = Settings(10, 1, 4, 1), ROOT / "tests" / "stored" / "1" / "patterns.npz"
    with pytest.raises(OutflankError, match="linear evaluation"):
        run.train(settings, [], Path("new.npz"), 1, Reporter(), start_from=linear)
    recipe = {"command": "outflank train patterns --games 10 --depth 1 --solved-empties 4 --seed 1"}
    save_weights(Path("new.npz.checkpoint"), Weights("patterns checkpoint", {"cells": np.zeros(1)}, recipe))
    with pytest.raises(OutflankError, match=r"from Outflank 0\.1"):
        run.train(settings, [], Path("new.npz"), 1, Reporter())
    assert Path("new.npz.checkpoint").exists()
