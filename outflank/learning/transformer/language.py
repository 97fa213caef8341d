"""What every language model of games offers. `move_model` and `text_model` are the two kinds."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias

from numpy.typing import NDArray

from outflank.learning.transformer.vocabulary import Moves, Vocabulary

Tokens: TypeAlias = tuple[int, ...]
Predictor: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]
"""Takes each game's next tokens, and gives the logits of the token after them."""


class Encoding(Protocol):
    """How a game is written as tokens: `start`, the tokens of each move, and `end`."""

    vocabulary: Vocabulary
    context: int
    """The most tokens that the model reads."""
    start: Tokens
    end: Tokens

    def move(self, player: int, move: int) -> Tokens:
        """The tokens of one move. Player 0 is Black."""

    def game(self, moves: Moves) -> list[int]:
        """The tokens of a legal game, cut to fit the context."""

    def read(self, tokens: Sequence[int]) -> tuple[Moves, bool]:
        """The moves in a model's own output, and whether it was well formed."""


class LanguageModel(Protocol):
    """A trained model, as sampling needs it. Get one from `loading.open_model`."""

    @property
    def encoding(self) -> Encoding: ...

    @property
    def is_folded(self) -> bool:
        """Whether it knows only games of Reversi that were turned to open with f5."""

    def predictor(self) -> Predictor:
        """For one batch of games. It remembers the tokens of its earlier calls."""
