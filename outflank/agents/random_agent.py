"""The simplest baseline, for any game."""

from outflank.agents.interface import Agent, AnyTurn


class RandomAgent(Agent):
    """Plays any legal move, each with the same chance."""

    def choose(self, turn: AnyTurn) -> int:
        move: int = turn.rng.choice(turn.legal_moves)
        return move
