"""New games from a language model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.games.reversi.symmetry import symmetry_to_f5
from outflank.learning.transformer.language import Encoding, LanguageModel, Sample, Tokens
from outflank.learning.transformer.vocabulary import Moves, image_of
from outflank.support.errors import OutflankError

_GAMES_AT_ONCE = 32
_END = -1
"""Stands among the moves for ending the record."""


@dataclass(frozen=True)
class Sampling:
    """The options of `sample_games`."""

    seed: int
    temperature: float = 1.0
    opening: Moves = ()
    """The moves that every game begins with."""
    is_raw: bool = False
    """Whether the model may write any token, and so make illegal moves."""


class _GameWriter:
    """Chooses the tokens of one game. Unless it is raw, each token must lead on to a legal move."""

    def __init__(self, encoding: Encoding, opening: Moves, sampling: Sampling, number: int) -> None:
        self._encoding = encoding
        self._sampling = sampling
        self._rng = np.random.default_rng([sampling.seed, number])
        self._state = encoding.vocabulary.rules.start
        self._moves: list[int] = []
        self._raw_tokens: list[int] = []
        self.prompt = list(encoding.start)
        for move in opening:
            self.prompt += encoding.move(self._state.player, move)
            self._play(move)
        self._options = self._next_options()
        """The tokens that are left to write of each move that may come next."""
        self.is_done = not self._options

    def _play(self, move: int) -> None:
        self._state = self._state.play(move)
        self._moves.append(move)

    def _next_options(self) -> dict[int, Tokens]:
        encoding, player = self._encoding, self._state.player
        options = {move: encoding.move(player, move) for move in map(int, self._state.legal_moves)}
        if options and encoding.vocabulary.may_stop_early:
            options[_END] = encoding.end
        return options

    def _pick(self, logits: NDArray[Any]) -> int:
        """A draw from the softmax, by the Gumbel-max trick."""
        noise = self._rng.gumbel(size=len(logits))
        return int(np.argmax(logits + self._sampling.temperature * noise))

    def write(self, logits: NDArray[Any]) -> int:
        """The next token. A finished game repeats its last one while the rest of its batch goes on."""
        last_token = self._encoding.end[-1]
        if self.is_done:
            return last_token
        if not self._sampling.is_raw:
            return self._write_legal(logits)
        token = self._pick(logits)
        self._raw_tokens.append(token)
        self.is_done = token == last_token
        return token

    def _write_legal(self, logits: NDArray[Any]) -> int:
        allowed = sorted({tokens[0] for tokens in self._options.values()})
        token = allowed[self._pick(logits[allowed])]
        self._options = {move: tokens[1:] for move, tokens in self._options.items() if tokens[0] == token}
        completed = next((move for move, rest in self._options.items() if not rest), None)
        if completed == _END:
            self._options = {}
        elif completed is not None:
            self._play(completed)
            self._options = self._next_options()
        self.is_done = not self._options
        return token

    def sample(self) -> Sample:
        if not self._sampling.is_raw:
            return Sample(tuple(self._moves))
        sample = self._encoding.read([*self.prompt, *self._raw_tokens])
        return sample._replace(moves=sample.moves[: self._encoding.vocabulary.longest_game])


def _sample_batch(model: LanguageModel, opening: Moves, sampling: Sampling, numbers: range) -> list[Sample]:
    writers = [_GameWriter(model.encoding, opening, sampling, number) for number in numbers]
    predict = model.predictor()
    tokens = [writer.prompt for writer in writers]
    for _ in range(model.encoding.context - len(tokens[0]) + 1):
        if all(writer.is_done for writer in writers):
            break
        logits = predict(np.array(tokens))
        tokens = [[writer.write(row)] for writer, row in zip(writers, logits, strict=True)]
    return [writer.sample() for writer in writers]


def sample_games(
    model: LanguageModel, games: int, sampling: Sampling, progress: Callable[[int], None]
) -> Iterator[Sample]:
    vocabulary, opening = model.encoding.vocabulary, sampling.opening
    legal, _ = vocabulary.legal_length(opening)
    if legal < len(opening):
        name = vocabulary.rules.illegal_move_name(opening[legal])
        raise OutflankError(f"move {legal + 1} of the opening, {name}, is not legal")
    # A folded model is shown the opening turned to f5, and its games are turned back.
    symmetry = symmetry_to_f5(bytes(opening)) if model.is_folded else None
    if symmetry:
        opening = image_of(opening, symmetry)
    for first in range(0, games, _GAMES_AT_ONCE):
        numbers = range(first, min(first + _GAMES_AT_ONCE, games))
        for sample in _sample_batch(model, opening, sampling, numbers):
            if symmetry:
                yield sample._replace(moves=tuple(map(symmetry.index, sample.moves)))
            else:
                yield sample
        progress(numbers.stop)
