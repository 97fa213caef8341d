"""A baseline that does not search."""

from outflank.agents.interface import Agent, Turn
from outflank.games.reversi import Square


class Greedy(Agent):
    """Plays a move that flips the most discs, or in the reversed game the fewest."""

    def choose(self, turn: Turn) -> Square:
        discs = {move: turn.position.play(move).count(turn.color) for move in turn.legal_moves}
        best = (min if turn.position.reversed else max)(discs.values())
        return turn.rng.choice([move for move in discs if discs[move] == best])
