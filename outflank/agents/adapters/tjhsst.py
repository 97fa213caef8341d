"""TJHSST's tournament. `Strategy().best_strategy` sets `best_move.value` until it is stopped."""

import inspect
import traceback
from contextlib import nullcontext
from types import ModuleType, SimpleNamespace
from typing import Any

from outflank import Agent, Color, Turn


class BestMove:
    """Stands in for the referee's shared value, and offers each move that it is given."""

    get_lock = nullcontext

    def __init__(self, turn: Turn, has_border: bool) -> None:
        self.turn, self.has_border, self.move = turn, has_border, -1

    @property
    def value(self) -> Any:
        return self.move

    @value.setter
    def value(self, move: Any) -> None:
        if move is not None and move != -1:
            self.move, width = move, self.turn.position.size + 2
            self.turn.offer((move // width - 1, move % width - 1) if self.has_border else move)


def adapt(module: ModuleType, legacy: bool = False) -> type[Agent]:
    new_strategy = module.Strategy

    class Student(Agent):
        """Holds the student's strategy for one game."""

        def __init__(self) -> None:
            self.strategy = new_strategy()

        def choose(self, turn: Turn) -> None:
            strategy, black = self.strategy, "@" if legacy else "x"
            rows = ["".join(row) for row in turn.position.grid(black=black, white="o", empty=".")]
            if legacy or getattr(strategy, "uses_10x10_board", False):
                edge = "?" * len(rows)
                rows = [f"?{row}?" for row in (edge, *rows, edge)]
            best_move = BestMove(turn, legacy or getattr(strategy, "uses_10x10_moves", False))
            player = black if turn.color is Color.BLACK else "o"
            arguments = ["".join(rows), player, best_move, SimpleNamespace(value=True)]
            if len(inspect.signature(strategy.best_strategy).parameters) > len(arguments):
                arguments.append(turn.time_to_think)
            try:
                strategy.best_strategy(*arguments)
            except (Exception, SystemExit):
                if best_move.value == -1:
                    raise
                traceback.print_exc()  # its referee plays the last value all the same

    return Student
