"""Expectimax: MinMax in which a position where chance moves is worth the mean of its outcomes."""

from outflank.agents.textbook.minmax import MinMax
from outflank.agents.textbook.search import Result, evaluate
from outflank.games.state import State


class Expectimax(MinMax):
    """Plays any game, also one without an opponent. A mean needs every outcome, so there are no cutoffs."""

    def search(self, state: State, depth: int) -> Result:
        if not list(state.legal_moves) or state.player != State.CHANCE:
            return super().search(state, depth)
        # Chance costs no depth, so that a move is judged by what comes of it. Several draws in a row do.
        if self.is_leaf(state, depth + 1):
            return Result(evaluate(state))
        outcomes = [state.play(outcome) for outcome in state.legal_moves]
        chances = [1 / len(outcomes)] * len(outcomes) if state.chances is None else state.chances
        values = (self.search(after, depth - (after.player == State.CHANCE)).value for after in outcomes)
        return Result(sum(chance * value for chance, value in zip(chances, values, strict=True)))


class Greedy(Expectimax):
    """Looks one move ahead."""

    def __init__(self) -> None:
        super().__init__(depth=1)
