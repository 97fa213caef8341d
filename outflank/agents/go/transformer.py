"""The transformer plays the point that it thinks most likely to come next."""

from pathlib import Path

import numpy as np

from outflank.agents.interface import Agent, Turn
from outflank.agents.transformer import SHIPPED_MODELS, Floats, Memory, load_model
from outflank.games.go.state import GoState
from outflank.games.spec import GO
from outflank.support.errors import OutflankError

BOARD_SIZE = 19
BOUNDARY = BOARD_SIZE**2 + 1
"""The token before a game's first move and after its last. The others are the points and the pass."""
_DROPPED_AT_ONCE = 32
"""Moves, from a game that no longer fits the model. It is even, so that each colour keeps its places."""


class Transformer(Agent):
    """Plays from the game's moves alone, and keeps what the model has read of them.

    It chooses among the same moves as `random`: those that are legal and fill none of its own eyes.
    """

    def __init__(self, weights: Path = SHIPPED_MODELS[GO]) -> None:
        header, self._network = load_model(weights)
        if header.game != GO:
            raise OutflankError(f"{weights} is a model of {header.game.title()}, not of Go")
        self._read: list[int] = []
        self._memory: Memory = {}

    @staticmethod
    def check_start(start: GoState) -> None:
        if start.size != BOARD_SIZE:
            raise OutflankError(f"the transformer knows only the 19x19 board, not {start.size}x{start.size}")

    def choose(self, turn: Turn[GoState, int]) -> int:
        self.check_start(turn.start)
        moves = turn.position.sensible_moves()
        if len(moves) == 1:
            return moves[0]
        return moves[int(self._logits_after([*turn.start.as_moves(), *turn.moves])[moves].argmax())]

    def _logits_after(self, moves: list[int]) -> Floats:
        too_many = max(0, len(moves) + 1 - self._network.architecture.context)
        tokens = [BOUNDARY, *moves[too_many + -too_many % _DROPPED_AT_ONCE :]]
        if len(tokens) <= len(self._read) or tokens[: len(self._read)] != self._read:
            self._read, self._memory = [], {}
        logits: Floats = self._network.logits(np.array([tokens[len(self._read) :]]), self._memory)[0, -1]
        self._read = tokens
        return logits
