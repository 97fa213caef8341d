"""The simplest player of 2048 that looks at the board."""

from outflank.agents.interface import Agent, Turn
from outflank.games.twenty48.board import Direction
from outflank.games.twenty48.position import Position


class Greedy(Agent):
    """Takes the slide that scores the most at once, and breaks ties at random."""

    def choose(self, turn: Turn[Position, Direction]) -> Direction:
        return max(turn.legal_moves, key=lambda move: (turn.position.play(move).score, turn.rng.random()))
