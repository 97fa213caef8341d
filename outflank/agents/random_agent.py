"""The simplest baseline, for any game."""

from outflank.agents.interface import Agent, Turn


class RandomAgent(Agent):
    """Plays any legal move, each with the same chance."""

    def choose(self, turn: Turn) -> int:
        return turn.rng.choice(turn.legal_moves)
