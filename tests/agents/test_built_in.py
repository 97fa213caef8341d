import time
from pathlib import Path
from random import Random

import numpy as np
import pytest

from outflank import Game, OutflankError, Turn
from outflank.agents import registry
from outflank.agents.loading import load
from outflank.agents.random_agent import RandomAgent
from outflank.agents.reversi.champion.agent import Budget
from outflank.agents.reversi.classic.alphabeta import AlphaBeta
from outflank.agents.reversi.classic.evaluation import SQUARE_WEIGHTS, WIN
from outflank.agents.reversi.classic.expectimax import Expectimax
from outflank.agents.reversi.classic.hash import Hash
from outflank.agents.reversi.classic.hash_history import HashHistory
from outflank.agents.reversi.classic.history import History
from outflank.agents.reversi.classic.minmax import MinMax
from outflank.agents.reversi.classic.negamax import NegaMax
from outflank.agents.spec import parse_one
from outflank.agents.weights import Weights, save_weights
from outflank.client.answers import choice_of
from outflank.games.reversi.square import squares_in
from outflank.learning import trials
from outflank.support.files import DATA
from tests.support import SHORTEST_GAME, random_game

SEARCHES = (MinMax, NegaMax, AlphaBeta, Hash, History, HashHistory)
SEARCHING = [name for name, entry in registry.BUILT_IN.items() if "depth" in entry.options]


def new(spec):
    return load(parse_one(spec))


def textbook(position, depth):
    if position.is_over:
        margin = position.margin(position.to_move)
        return margin + WIN * np.sign(margin)
    if depth == 0:
        weight = sum(SQUARE_WEIGHTS[s] for s in squares_in(position.mine)) - sum(
            SQUARE_WEIGHTS[s] for s in squares_in(position.theirs)
        )
        return weight + len(position.legal_moves)
    values = (-textbook(position.play(move), depth - 1) for move in position.legal_moves)
    return max(values) if position.legal_moves else -textbook(position.pass_turn(), depth)


@pytest.mark.parametrize("length", [0, 9, 24, 41, 52, 57])
def test_all_searches_return_the_same_value(length):
    for seed in range(3):
        turn = Turn.of(random_game(seed, length))
        assert {kind(depth=3).choose(turn).score for kind in SEARCHES} == {textbook(turn.position, 3)}
        assert len({kind(depth=6).choose(turn).score for kind in SEARCHES}) == 1
        assert Expectimax(depth=3, epsilon=0).choose(turn).move == MinMax(depth=3).choose(turn).move


@pytest.mark.parametrize("name", SEARCHING)
def test_a_win_outranks_every_estimate(name):
    choice = choice_of(new(f"{name}:depth=2")(), Turn.of(Game(moves=SHORTEST_GAME[:-2])))
    assert str(choice.move) == SHORTEST_GAME[-2:]


@pytest.mark.parametrize("name", SEARCHING)
def test_a_search_ends_when_its_time_does(name):
    """Depth 60 would never end. CPU time is what is measured, so that a busy machine cannot fail the test."""
    agent, turn = new(f"{name}:depth=60")(), Turn.of(random_game(1, 20))
    turn.time_allowed = 0.01
    choice_of(agent, turn)  # loads the weights
    turn.time_allowed = 0.4
    began, cpu_before = time.monotonic(), time.process_time()
    assert choice_of(agent, turn).depth >= 1
    assert time.process_time() - cpu_before < 2 * turn.time_allowed
    assert time.monotonic() - began > turn.time_allowed / 10


@pytest.mark.slow
@pytest.mark.parametrize(("spec", "opponent", "noise", "least"), [
    ("td:depth=1", RandomAgent, 0, 0.9),
    ("ntuple:depth=1", trials.WeightedPieceCounter, trials.LITERATURE_NOISE, 0.87),
    ("transformer", RandomAgent, 0, 0.75),
])  # fmt: skip
def test_the_shipped_weights_have_their_strength(spec, opponent, noise, least):
    assert (
        trials.score(new(spec), opponent, 60 if spec == "transformer" else 300, seed=1, noise=noise) >= least
    )


def test_expectimax_profits_from_a_random_opponent():
    def mean_margin(agent):
        rng, total = Random(1), 0
        for _ in range(100):
            game = Game()
            while moves := game.position.legal_moves:
                game.play(
                    agent.choose(Turn.of(game)).move
                    if game.position.to_move == "black"
                    else rng.choice(moves)
                )
            total += game.position.margin("black")
        return total / 100

    assert mean_margin(Expectimax(depth=3, epsilon=1)) > mean_margin(AlphaBeta(depth=3))


def test_the_champion_reports_its_thinking():
    turn = Turn.of(game := random_game(4, 20))
    choice = new("champion:depth=8")().choose(turn)
    assert (choice.depth, choice.line[0]) == (8, choice.move)
    assert choice.nodes > 100 and len(choice.line) > 2
    assert len(Game(game.position, choice.line).moves) == len(choice.line)


def test_the_champion_uses_its_book_only_when_asked():
    for opening in ("f5", "d3", "c4", "e6"):
        turn = Turn.of(Game(moves=opening))
        assert choice_of(new("champion:depth=4,book=on")(), turn).nodes == 0
    assert new("champion:depth=4")().choose(turn).nodes > 0


def test_the_budget_never_plans_past_the_clock():
    turn = Turn.of(random_game(1, 30))
    turn.time_allowed = turn.clock = 0.1
    for average in (None, 100):
        last_start, stop = Budget(average).allowance(turn, follows_clock=True)
        assert 0 < last_start <= stop <= 0.05


def test_the_budget_keeps_a_reserve():
    budget, turn = Budget(None), Turn.of(random_game(1, 45))
    turn.time_allowed = turn.clock = 2.0
    for _ in range(30):
        turn.time_allowed = turn.clock = turn.clock - budget.allowance(turn, follows_clock=True)[1]
    assert turn.clock == pytest.approx(0.4, abs=0.01)


def test_time_that_was_overspent_is_taken_back():
    budget, turn = Budget(0.1), Turn.of(random_game(1, 20))
    before = budget.allowance(turn, follows_clock=False)
    budget.spend(1.0)
    assert budget.allowance(turn, follows_clock=False) < before


def test_the_transformer_plays_the_same_in_a_batch_and_in_a_mirror():
    agent, games = new("transformer")(), [random_game(seed, seed % 7 * 8 + 1) for seed in range(20)]
    turns = [Turn.of(game) for game in games]
    singly = [agent.choose(turn) for turn in turns]
    assert agent.choose_many(turns) == singly
    mirrored = [Turn.of(Game(moves=[63 - move for move in game.moves])) for game in games]
    assert agent.choose_many(mirrored) == [63 - move for move in singly]


@pytest.mark.parametrize("agent", ["td", "ntuple", "champion", "transformer"])
def test_a_wrong_or_damaged_weights_file_is_named(agent):
    shipped = next(DATA.glob(f"{'patterns' if agent == 'champion' else agent}.*"))
    Path("cut").write_bytes(shipped.read_bytes()[:2000])
    Path("empty").touch()
    save_weights(Path("other"), Weights("something else", {}, {}))
    save_weights(
        Path("hollow"), Weights("patterns" if agent == "champion" else agent, {"x": np.zeros(2)}, {})
    )
    np.savez("pickled", outflank=np.array([{}], dtype=object))
    for name in ("cut", "empty", "other", "hollow", "pickled.npz", "missing"):
        with pytest.raises(OutflankError, match=name):
            new(f"{agent}:weights={name}")
