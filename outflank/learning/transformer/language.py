"""What every language model of games offers, and the one whose tokens are moves."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.agents.transformer.model_file import load_model
from outflank.agents.transformer.network import Memory
from outflank.games.reversi.symmetry import opening_with_f5
from outflank.learning.transformer.games import BY_NAME, Moves, Rules
from outflank.support.extras import require

Tokens: TypeAlias = tuple[int, ...]
Predictor: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]
"""Takes each game's next tokens, and gives the logits of the token after them."""


class Spelling(Protocol):
    """How a game is written as tokens."""

    rules: Rules
    context: int
    start: Tokens
    end: Tokens

    def move(self, mover: str, move: int) -> Tokens: ...
    def game(self, moves: Moves) -> list[int]: ...
    def read(self, tokens: Sequence[int]) -> tuple[Moves, bool]:
        """The moves in a model's own output, and whether it was well formed."""


class LanguageModel(Protocol):
    @property
    def spelling(self) -> Spelling: ...
    @property
    def is_folded(self) -> bool: ...
    def predictor(self) -> Predictor: ...


class MoveTokens:
    """A token for each move, and one more that stands before a game and after it."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.context = rules, rules.longest + 1
        self.start: Tokens = (len(rules.move_names),)
        self.end: Tokens = self.start

    def move(self, mover: str, move: int) -> Tokens:
        return (move,)

    def game(self, moves: Moves) -> list[int]:
        return [*self.start, *moves, *self.end][: self.context + 1]

    def read(self, tokens: Sequence[int]) -> tuple[Moves, bool]:
        return tuple(token for token in tokens if token != self.end[0]), True


def folded(moves: Moves) -> Moves:
    return tuple(opening_with_f5(bytes(moves)))


class MoveModel:
    def __init__(self, path: Path) -> None:
        header, self.network = load_model(path)
        self.spelling, self.is_folded = MoveTokens(BY_NAME[header.game]), header.is_folded

    def predictor(self) -> Predictor:
        memory: Memory = {}
        return lambda tokens: self.network.logits(np.asarray(tokens), memory)[:, -1]


def open_model(path: Path) -> LanguageModel:
    """A file of move tokens, or the folder of a fine-tuned text model."""
    if not path.is_dir():
        return MoveModel(path)
    require("transformer", "a fine-tuned text model")
    from outflank.learning.transformer.text_model import TextModel

    return TextModel(path)
