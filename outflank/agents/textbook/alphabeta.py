"""AlphaBeta: MinMax that skips the moves which cannot change the result."""

from math import inf

from outflank.agents.textbook.search import MAX, Result, Searcher, evaluate
from outflank.games.state import State


class AlphaBeta(Searcher):
    """Max can already get `alpha` elsewhere, and Min `beta`. A value outside those two is only a bound."""

    def search(self, state: State, depth: int, alpha: float = -inf, beta: float = inf) -> Result:
        if self.is_leaf(state, depth):
            return Result(evaluate(state))
        is_max = state.player == MAX
        best = Result(-inf if is_max else inf)
        for move in self.moves(state):
            value = self.search(state.play(move), depth - 1, alpha, beta).value
            if is_max and value > best.value:
                best, alpha = Result(value, move), max(alpha, value)
            elif not is_max and value < best.value:
                best, beta = Result(value, move), min(beta, value)
            if alpha >= beta:
                break
        return best
