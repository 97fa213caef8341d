"""Flat Monte Carlo: a class with an option, which keeps to the clock and says what it thinks."""

import time

from outflank import Agent, Choice, Game


class Playouts(Agent):
    """Plays `rounds` random games after each legal move, and takes the move that did best."""

    def __init__(self, rounds: int = 4):
        self.rounds = rounds

    def choose(self, turn):
        deadline = time.monotonic() + (turn.time_allowed or 1e9) / 20
        totals, played = dict.fromkeys(turn.legal_moves, 0), 0
        while played == 0 or (played < self.rounds and time.monotonic() < deadline):
            played += 1
            for move in totals:
                game = Game(turn.position, [move])
                while moves := game.position.legal_moves:
                    game.play(turn.rng.choice(moves))
                totals[move] += game.position.margin(turn.color)
        best = max(totals, key=totals.get)
        return Choice(best, score=totals[best] / played, nodes=played * len(totals))
