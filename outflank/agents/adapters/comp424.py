"""McGill's COMP 424. `StudentAgent().step` gets a NumPy array, and returns a row and a column."""

from types import ModuleType
from typing import Any

import numpy as np

from outflank import Agent, Color, OutflankError, Turn


def adapt(module: ModuleType) -> type[Agent]:
    # Not from the course's package, where a sample has the same name.
    own = [c for c in vars(module).values() if isinstance(c, type) and c.__module__ == module.__name__]
    players = [c for c in own if c.__name__ == "StudentAgent"] or [c for c in own if hasattr(c, "step")]
    if not players:
        raise OutflankError("it defines no class StudentAgent")

    class Student(Agent):
        """Holds the student's agent for one game."""

        def __init__(self) -> None:
            self.player = players[-1]()

        def choose(self, turn: Turn) -> Any:
            mover = 1 if turn.color is Color.BLACK else 2
            return self.player.step(np.array(turn.position.grid(black=1, white=2)), mover, 3 - mover)

    return Student
