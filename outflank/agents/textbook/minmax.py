"""MinMax: Max takes the highest value among its moves, and Min the lowest."""

from outflank.agents.textbook.search import MAX, Result, Searcher, evaluate
from outflank.games.state import State


class MinMax(Searcher):
    """Visits every position to its depth."""

    default_depth = 3

    def search(self, state: State, depth: int) -> Result:
        if self.is_leaf(state, depth):
            return Result(evaluate(state))
        results = [Result(self.search(state.play(move), depth - 1).value, move) for move in self.moves(state)]
        best_of = max if state.player == MAX else min
        return best_of(results, key=lambda result: result.value)
