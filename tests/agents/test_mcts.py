from dataclasses import dataclass

import pytest

from outflank import Game, State, Turn
from outflank.agents.mcts import MCTS
from outflank.client.answers import choice_of
from tests.games.nim import Nim
from tests.support import SHORTEST_GAME, by_name, ladder


@pytest.mark.parametrize("player", [0, 1])
@pytest.mark.parametrize("stones", [5, 6, 7, 9])
def test_it_finds_the_winning_move_in_nim(stones, player):
    choice = choice_of(MCTS(playouts=1500), Turn.of(Nim(stones, player)))
    assert (choice.move, choice.nodes) == (stones % 4, 1500) and choice.score > 0.5


@dataclass(frozen=True)
class Bet(State):
    """Take 30 points, or 100 with the chance `odds`."""

    odds: float
    player: int = 0
    score: int | None = None
    player_count = 1

    @property
    def legal_moves(self):
        return [0, 1] if self.score is None else []

    @property
    def chances(self):
        return [1 - self.odds, self.odds]

    def play(self, move):
        if self.player == State.CHANCE:
            return Bet(self.odds, 0, 100 * move)
        return Bet(self.odds, State.CHANCE) if move else Bet(self.odds, 0, 30)


@pytest.mark.parametrize(("odds", "move"), [(0.1, 0), (0.6, 1)])
def test_it_weighs_chance_by_its_odds(odds, move):
    assert choice_of(MCTS(playouts=500), Turn.of(Bet(odds))).move == move


def test_it_plays_reversi():
    choice = choice_of(MCTS(playouts=100), Turn.of(Game(moves=SHORTEST_GAME[:-2])))
    assert Game(moves=[*Game(moves=SHORTEST_GAME[:-2]).moves, choice.move]).is_over


@pytest.mark.slow
def test_it_follows_a_clock():
    standing = by_name(ladder("mcts", "random", "--games", 2, "--clock", "1+0.01", "--margin", 1))["mcts"]
    assert (standing["games"], standing["forfeits"]) == (2, 0)
