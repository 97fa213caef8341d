"""What every language model of games offers. `move_model` and `text_model` are the two kinds."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray

from outflank.learning.transformer.vocabulary import Moves, Vocabulary

Tokens: TypeAlias = tuple[int, ...]
Predictor: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]
"""Takes each game's next tokens, and gives the logits of the token after them."""


class Sample(NamedTuple):
    """A generated game. Only a text model's raw output can be badly formed, or get the colours wrong."""

    moves: Moves
    is_well_formed: bool = True
    alternates: bool = True
    """Whether Black and White take turns, wherever the rules make them."""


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

    def read(self, tokens: Sequence[int]) -> Sample:
        """The game in a model's own output."""


class LanguageModel(Protocol):
    """A trained model, as sampling needs it. Get one from `loading.open_model`."""

    @property
    def encoding(self) -> Encoding: ...

    @property
    def is_folded(self) -> bool:
        """Whether it knows only games of Reversi that were turned to open with f5."""

    @property
    def recipe(self) -> dict[str, Any]:
        """How it was trained."""

    def loss(self, tokens: Sequence[int]) -> float:
        """In nats, summed over every token but the first."""

    def predictor(self) -> Predictor:
        """For one batch of games. It remembers the tokens of its earlier calls."""
