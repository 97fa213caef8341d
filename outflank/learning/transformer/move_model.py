"""A language model whose tokens are moves. It runs on NumPy alone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from outflank.agents.transformer.model_file import load_model
from outflank.agents.transformer.network import Memory
from outflank.learning.transformer.language import Predictor, Sample, Tokens
from outflank.learning.transformer.vocabulary import BY_GAME, Moves, Vocabulary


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
