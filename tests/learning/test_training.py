from pathlib import Path

import numba
import numpy as np
import pytest

from outflank import OutflankError, Turn
from outflank.agents.reversi.champion.agent import Champion
from outflank.agents.reversi.classic.td import INPUTS
from outflank.agents.weights import load_weights
from outflank.games.reversi import Game
from outflank.learning import book, ntuple, td
from outflank.learning.findings import Reporter
from outflank.learning.patterns import run as patterns
from outflank.learning.td import add_gradient
from tests.learning.support import interrupting_at
from tests.support import ladder, outflank_json, random_game, refusal


@numba.njit
def chance_and_gradient(hidden, output, mine, theirs, black):
    hidden_trace, output_trace = np.zeros_like(hidden), np.zeros_like(output)
    chance = add_gradient(
        hidden, output, hidden_trace, output_trace, np.zeros(len(output) - 1), mine, theirs, black
    )
    return chance, np.concatenate((hidden_trace.ravel(), output_trace))


@pytest.mark.parametrize("length", [20, 21])
def test_the_gradient_agrees_with_a_numerical_one(length):
    position, weights = (
        random_game(1, length).position,
        np.random.default_rng(0).normal(0, 0.3, (INPUTS + 1) * 3 + 4),
    )

    def at(point):
        board = np.uint64(position.mine), np.uint64(position.theirs), position.to_move == "black"
        return chance_and_gradient(point[:-4].reshape(-1, 3), point[-4:], *board)

    numerical = [
        (at(weights + step)[0] - at(weights - step)[0]) / 2e-6 for step in 1e-6 * np.eye(len(weights))
    ]
    assert at(weights)[1] == pytest.approx(numerical, abs=1e-7)


TRAINERS = {
    "td": lambda path, report, seed=1: td.train(td.Settings(200, seed, 0.1, 0.7, 0.99, 8, 0.1), path, report),
    "ntuple": lambda path, report, seed=1: ntuple.train(
        ntuple.Settings(200, seed, 0.003, 0.5, 0.1, 0.1), path, report
    ),
    "patterns": lambda path, report, seed=1: patterns.train(
        patterns.Settings(300, 1, 4, seed), [], path, 2, report
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "stop"), [("td", 100), ("ntuple", 100), ("patterns", 200)])
def test_an_interrupted_training_ends_with_the_same_weights(kind, stop, monkeypatch):
    monkeypatch.setattr(patterns, "_FIRST_ROUND", 100)
    train, said = TRAINERS[kind], []
    train(Path("unbroken.npz"), Reporter())
    with pytest.raises(KeyboardInterrupt):
        train(Path("resumed.npz"), interrupting_at(stop))
    with pytest.raises(OutflankError, match=r"other settings:\n  outflank train .* -o resumed\.npz\n"):
        train(Path("resumed.npz"), Reporter(), seed=2)
    train(Path("resumed.npz"), Reporter(say=said.append))
    unbroken, resumed = (load_weights(Path(name), kind) for name in ("unbroken.npz", "resumed.npz"))
    assert (resumed.recipe, resumed.recipe["seed"]) == (unbroken.recipe, 1)
    np.testing.assert_equal(resumed.arrays, unbroken.arrays)
    assert said[0].startswith("Going on after") and not list(Path().glob("*.checkpoint"))


@pytest.mark.slow
def test_the_default_td_training_beats_random_and_enters_a_ladder():
    curve = outflank_json("train", "td", "-o", "mine.npz")["curve"]
    assert (curve[-1]["games"], curve[0]["against_random"] < 0.7, curve[-1]["against_random"] >= 0.8) == (
        5000,
        True,
        True,
    )
    assert not ladder("td:weights=mine.npz,depth=1", "random", "--games", 2)["forfeits"]


def test_a_book_holds_the_searchs_own_moves():
    book.build(12, 6, 1, Path("book.npz"), Reporter())
    turn = Turn.of(Game(moves="f5"))
    from_book, searched = (
        Champion(depth=6, book=Path("book.npz")).choose(turn),
        Champion(depth=6).choose(turn),
    )
    assert (from_book.nodes, from_book.score) == (0, pytest.approx(searched.score, abs=1))


@pytest.mark.parametrize(
    ("option", "advice"), [(["--alpha", "nan"], "must be from"), (["-o", "no/td.npz"], "is missing")]
)
def test_a_mistake_stops_training_at_its_start(option, advice):
    assert advice in refusal("train", "td", "--games", 10**9, *option)
