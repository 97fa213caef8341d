"""The simplest baseline for Go."""

from outflank.agents.interface import Agent, Turn
from outflank.games.go.state import GoState


class RandomAgent(Agent):
    """Plays any move that fills none of its own eyes, and passes when there is none. So its games come to an end."""

    def choose(self, turn: Turn[GoState, int]) -> int:
        return turn.rng.choice(turn.position.sensible_moves())
