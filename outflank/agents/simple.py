"""Two agents that do not search, as baselines."""

from outflank.agents.interface import Agent, Turn
from outflank.rules import Square


class RandomAgent(Agent):
    def choose(self, turn: Turn) -> Square:
        return turn.rng.choice(turn.legal_moves)


class Greedy(Agent):
    def choose(self, turn: Turn) -> Square:
        discs = {move: turn.position.play(move).count(turn.color) for move in turn.legal_moves}
        most = max(discs.values())
        return turn.rng.choice([move for move in discs if discs[move] == most])
