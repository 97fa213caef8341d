"""The searching agents on other boards and in other games, and MCTS with a user's function."""

from dataclasses import dataclass
from random import Random

import numpy as np
import pytest

from outflank import MCTS, Game, OutflankError, Position, State, Turn
from outflank.agents.loading import load
from outflank.agents.spec import parse_one
from outflank.agents.textbook.alphabeta import AlphaBeta
from outflank.agents.textbook.expectimax import Expectimax
from outflank.agents.textbook.hash import Hash
from outflank.agents.textbook.hash_history import HashHistory
from outflank.agents.textbook.history import History
from outflank.agents.textbook.minmax import MinMax
from outflank.client.answers import choice_of
from outflank.games.registry import open_rules
from tests.support import EXAMPLES, by_name, game_file, ladder, outflank, outflank_json, refusal, write

SEARCHES = ("minmax", "alphabeta", "history", "hash", "hash-history")


def random_turn(start, length, seed=0):
    game, rng = Game(start), Random(seed)
    for _ in range(length):
        game.play(rng.choice(game.position.legal_moves))
    return Turn.of(game)


def choice(spec, rules, turn):
    return choice_of(load(parse_one(spec), rules=open_rules(rules))(), turn)


@pytest.mark.parametrize("seed", range(4))
def test_the_plain_searches_agree_and_each_saves_work(seed):
    turn = random_turn(Position.start(6), 8, seed)
    choices = [kind(depth=4).choose(turn) for kind in (MinMax, AlphaBeta, History, Hash, HashHistory)]
    assert len({found.score for found in choices}) == 1
    assert max(found.nodes for found in choices[1:]) < choices[0].nodes / 2


@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize("is_reversed", [False, True])
def test_the_kernels_solve_4x4_as_the_plain_search_does(name, is_reversed):
    turn = random_turn(Position.start(4, is_reversed), 2, seed=1)
    plain = AlphaBeta().search(turn.state, 12).value
    compiled = choice(f"{name}:depth=12", f"reversi:size=4,reversed={is_reversed}", turn)
    assert compiled.score == plain - np.sign(plain) * (1e6 - 1e4)


@pytest.mark.parametrize("name", [*SEARCHES, "expectimax"])
@pytest.mark.parametrize("size", [6, 12])
def test_a_search_ends_when_its_time_does(name, size):
    turn = random_turn(Position.start(size), 6)
    turn.time_allowed = 0.05
    assert (choice(f"{name}:depth=40", f"reversi:size={size}", turn).depth or 0) < 26


@pytest.mark.slow
@pytest.mark.parametrize(
    ("depth", "rules"),
    [
        (3, "reversi:size=6"),
        (3, "reversi:size=10"),
        (3, "reversi:reversed=true"),
        (4, EXAMPLES / "connect_four.py"),
    ],
)
def test_alphabeta_beats_random(depth, rules):
    results = ladder(f"deep=alphabeta:depth={depth}", "random", "--games", 40, "--rules", rules)
    assert by_name(results)["deep"]["score"] >= 0.85


@dataclass(frozen=True)
class Gamble(State):
    """The first player takes a draw (0), or a throw (1) that wins with the chance `odds`."""

    odds: float = 0.5
    moves: tuple = ()

    @property
    def player(self):
        return self.CHANCE if self.moves else 0

    @property
    def legal_moves(self):
        return [0, 1] if self.moves in ((), (1,)) else []

    @property
    def chances(self):
        return [self.odds, 1 - self.odds]

    @property
    def score(self):
        return {(0,): 0, (1, 0): 1, (1, 1): -1}[self.moves]

    def play(self, move):
        return Gamble(self.odds, (*self.moves, move))


def test_expectimax_weighs_the_outcomes_of_chance():
    assert [Expectimax(depth=1).choose(Turn.of(Gamble(odds))).move for odds in (0.4, 0.6)] == [0, 1]


@dataclass
class Count(State):
    """Each player adds 1, 2 or 3, for ever. It cannot be hashed, and the first player likes a high total."""

    total: int = 0
    player: int = 0
    legal_moves = (1, 2, 3)

    def play(self, move):
        return Count(self.total + move, 1 - self.player)

    @property
    def estimate(self):
        return self.total


@pytest.mark.parametrize("kind", [MinMax, AlphaBeta, History, Hash, HashHistory, Expectimax])
def test_a_games_estimate_guides_both_players(kind):
    assert [kind(depth=3).choose(Turn.of(Count(player=player))).move for player in (0, 1)] == [3, 1]


@pytest.mark.slow
def test_a_game_with_chance_is_for_expectimax():
    rules = ("--rules", game_file("pig.py"))
    assert "plays only games for two players without chance" in refusal(
        "match", "alphabeta", "random", *rules
    )
    assert {entry["name"] for entry in outflank_json("agents", *rules)} == {
        "random",
        "greedy",
        "mcts",
        "expectimax",
    }
    assert "llm" in outflank("agents", *rules).stdout
    assert ladder("expectimax", "greedy", "--games", 2, *rules)["forfeits"] == []


@pytest.mark.slow
def test_td_learns_another_board_and_plays_only_that():
    rules = "reversi:reversed=true,size=6"
    outflank("train", "td", "--rules", rules, "--games", 3000)
    results = ladder("learned=td:weights=td.npz,depth=1", "random", "--games", 100, "--rules", rules)
    assert by_name(results)["learned"]["score"] > 0.7
    assert f"its weights are for {rules}" in refusal("match", "td:weights=td.npz", "random", "--port", 0)
    assert "up to 8x8" in refusal("train", "td", "--rules", "reversi:size=10")


def test_mcts_asks_a_users_function_in_batches():
    sizes = []

    def evaluate(positions):
        sizes.append(len(positions))
        return np.ones((len(positions), 16)), np.zeros((len(positions), 1))

    turn = random_turn(Position.start(4), 6, seed=2)
    move = MCTS(playouts=2000, evaluate=evaluate, batch=4).choose(turn).move
    values = {own: AlphaBeta().search(turn.state.play(own), 12).value for own in turn.legal_moves}
    assert len({value > 0 for value in values.values()}) == 2
    assert (values[move] > 0) == (turn.color == "black") and max(sizes) == 4


def test_mcts_follows_the_priors_and_the_values():
    turn = Turn.of(Game())
    assert MCTS(30, evaluate=lambda some: ([{37: 1}] * len(some), [0] * len(some))).choose(turn).move == 37

    def likes_black_on_d3(positions):
        return [{}] * len(positions), [
            (p.at("d3") == "black") * (1 if p.to_move == "black" else -1) for p in positions
        ]

    assert MCTS(60, evaluate=likes_black_on_d3, batch=2).choose(turn).move == 19
    with pytest.raises(OutflankError, match="1 priors and 0 values"):
        MCTS(evaluate=lambda positions: ([{}], [])).choose(turn)


def test_mcts_takes_its_function_from_a_file_in_any_game():
    write("net.py", "def evaluate(positions):\n    return [{}] * len(positions), [0] * len(positions)")
    assert (
        ladder("mcts:evaluate=net.py,playouts=20", "random", "--games", 2, "--rules", game_file("pig.py"))[
            "forfeits"
        ]
        == []
    )
