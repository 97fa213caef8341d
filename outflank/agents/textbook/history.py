"""The history heuristic: AlphaBeta that first tries the moves which have been best elsewhere in the tree."""

from collections import Counter
from math import inf

from outflank.agents.textbook.alphabeta import AlphaBeta
from outflank.agents.textbook.search import Result
from outflank.games.state import State


class History(AlphaBeta):
    """Holds how well each player's moves have done in this game. A deeper search counts for more."""

    def __init__(self, depth: int | None = None, time: float | None = None) -> None:
        super().__init__(depth, time)
        self.history: Counter[tuple[int, int]] = Counter()

    def moves(self, state: State) -> list[int]:
        player = state.player
        return sorted(super().moves(state), key=lambda move: -self.history[player, move])

    def search(self, state: State, depth: int, alpha: float = -inf, beta: float = inf) -> Result:
        best = super().search(state, depth, alpha, beta)
        if best.move is not None:
            self.history[state.player, best.move] += depth * depth
        return best
