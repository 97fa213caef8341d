"""SUSTech's CS303. `AI(size, colour, seconds).go(board)` adds to `candidate_list`, whose last entry is the move."""

import sys
from collections import UserList
from types import ModuleType
from typing import Any

import numpy as np

from outflank import Agent, Color, GameStart, Position, Turn


class Candidates(UserList[Any]):
    """A bot's list, which offers its last entry whenever that may have changed."""

    turn: Turn | None = None

    def offer(self) -> None:
        if self.turn and self.data:
            self.turn.offer(self.data[-1])

    def append(self, move: Any) -> None:
        super().append(move)
        self.offer()

    def extend(self, moves: Any) -> None:
        super().extend(moves)
        self.offer()

    def __setitem__(self, at: Any, move: Any) -> None:
        super().__setitem__(at, move)
        self.offer()


def adapt(module: ModuleType) -> type[Agent]:
    class Watched(module.AI):  # type: ignore[name-defined,misc]
        """The student's class, with each list that it binds to `candidate_list` wrapped."""

        def __setattr__(self, name: str, value: Any) -> None:
            if name == "candidate_list":
                moves, value = value.data if isinstance(value, Candidates) else value, Candidates()
                value.data = moves if isinstance(moves, list) else list(moves)
                value.offer()
            super().__setattr__(name, value)

    if "numba" in sys.modules:  # so that it compiles off the clock
        module.AI(Position().size, -1, 1).go(np.array(Position().grid(black=-1, white=1)))

    class Student(Agent):
        """Holds the student's AI for one game."""

        def start_game(self, game: GameStart) -> None:
            self.ai = Watched(game.start.size, -1 if game.color is Color.BLACK else 1, game.time_to_think)

        def choose(self, turn: Turn) -> Any:
            self.ai.candidate_list = []
            Candidates.turn = turn
            self.ai.go(np.array(turn.position.grid(black=-1, white=1)))
            return self.ai.candidate_list[-1] if self.ai.candidate_list else None

    return Student
