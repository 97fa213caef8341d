"""What every language model of games offers, and the kind whose tokens are moves. `text_model` is the other."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.agents.transformer import Memory, load_model
from outflank.learning.transformer.vocabulary import BY_GAME, Moves, Vocabulary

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


class MoveTokens:
    """An `Encoding` with a token for each move, and one more that stands before a game and after it."""

    def __init__(self, vocabulary: Vocabulary, context: int | None = None) -> None:
        self.vocabulary = vocabulary
        self.context = context or vocabulary.longest_game + 1
        self.start: Tokens = (len(vocabulary.move_names),)
        self.end: Tokens = self.start

    def move(self, player: int, move: int) -> Tokens:
        return (move,)

    def game(self, moves: Moves) -> list[int]:
        return [*self.start, *moves, *self.end][: self.context + 1]

    def read(self, tokens: Sequence[int]) -> Sample:
        return Sample(tuple(token for token in tokens if token != self.end[0]))


class MoveModel:
    """The `LanguageModel` in a safetensors file, such as the shipped one."""

    def __init__(self, path: Path) -> None:
        header, self.network = load_model(path)
        self.encoding = MoveTokens(BY_GAME[header.game], header.architecture.context)
        self.is_folded, self.recipe = header.is_folded, header.recipe

    def loss(self, tokens: Sequence[int]) -> float:
        logits = self.network.logits(np.array([tokens[:-1]]))[0]
        return float((np.logaddexp.reduce(logits, axis=1) - logits[range(len(logits)), tokens[1:]]).sum())

    def predictor(self) -> Predictor:
        memory: Memory = {}
        return lambda tokens: self.network.logits(np.asarray(tokens), memory)[:, -1]
