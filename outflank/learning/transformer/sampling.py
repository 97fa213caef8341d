"""New games from a language model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outflank.games.reversi.symmetry import symmetry_to_f5
from outflank.learning.transformer.games import Moves
from outflank.learning.transformer.language import LanguageModel, Spelling, Tokens
from outflank.support.errors import OutflankError

_GAMES_AT_ONCE = 32
_END = -1


@dataclass(frozen=True)
class Sampling:
    seed: int
    temperature: float = 1.0
    opening: Moves = ()
    is_raw: bool = False


class Sample(NamedTuple):
    moves: Moves
    is_well_formed: bool


class _Draft:
    """One game being written. Unless it is raw, each token must lead on to a legal move."""

    def __init__(self, spelling: Spelling, opening: Moves, sampling: Sampling, number: int) -> None:
        self._spelling, self._sampling, self._opening = spelling, sampling, opening
        self._rng = np.random.default_rng([sampling.seed, number])
        self._board, self._moves, self._written = spelling.rules.new_board(), list[int](), list[int]()
        self.prompt = list(spelling.start)
        for move in opening:
            self.prompt += spelling.move(self._board.mover, move)
            self._play(move)
        self._options = self._next_options()
        self.is_done = not self._options

    def _play(self, move: int) -> None:
        self._board.play(move)
        self._moves.append(move)

    def _next_options(self) -> dict[int, Tokens]:
        """What is left to write of each move that may come next."""
        spelling, board = self._spelling, self._board
        options = {int(move): spelling.move(board.mover, int(move)) for move in board.legal_moves()}
        return options | {_END: spelling.end} if options and spelling.rules.may_stop_early else options

    def _pick(self, logits: NDArray[Any]) -> int:
        noise = self._rng.gumbel(size=len(logits))
        return int(np.argmax(logits + self._sampling.temperature * noise))

    def write(self, logits: NDArray[Any]) -> int:
        if self.is_done:
            return self._spelling.end[-1]
        if self._sampling.is_raw:
            self._written.append(token := self._pick(logits))
            self.is_done = token == self._spelling.end[-1]
            return token
        allowed = sorted({tokens[0] for tokens in self._options.values()})
        token = allowed[self._pick(logits[allowed])]
        self._options = {move: tokens[1:] for move, tokens in self._options.items() if tokens[0] == token}
        if (move := next((move for move, rest in self._options.items() if not rest), None)) is not None:
            if move != _END:
                self._play(move)
            self._options = {} if move == _END else self._next_options()
            self.is_done = not self._options
        return token

    def sample(self) -> Sample:
        if not self._sampling.is_raw:
            return Sample(tuple(self._moves), is_well_formed=True)
        moves, is_well_formed = self._spelling.read([*self.prompt, *self._written])
        return Sample(moves[: self._spelling.rules.longest], is_well_formed)


def sample_games(
    model: LanguageModel, games: int, sampling: Sampling, progress: Callable[[int], None]
) -> Iterator[Sample]:
    spelling, opening = model.spelling, sampling.opening
    if (legal := spelling.rules.legal_length(opening)[0]) < len(opening):
        raise OutflankError(
            f"move {legal + 1} of the opening, {spelling.rules.move_names[opening[legal]]}, is not legal"
        )
    view = symmetry_to_f5(bytes(opening)) if model.is_folded else None
    opening = tuple(view[move] for move in opening) if view else opening
    for first in range(0, games, _GAMES_AT_ONCE):
        drafts = [
            _Draft(spelling, opening, sampling, n) for n in range(first, min(first + _GAMES_AT_ONCE, games))
        ]
        predict, tokens = model.predictor(), [draft.prompt for draft in drafts]
        for _ in range(spelling.context - len(tokens[0]) + 1):
            if all(draft.is_done for draft in drafts):
                break
            tokens = [
                [draft.write(row)] for draft, row in zip(drafts, predict(np.array(tokens)), strict=True)
            ]
        for sample in (draft.sample() for draft in drafts):
            yield sample._replace(moves=tuple(map(view.index, sample.moves))) if view else sample
        progress(first + len(drafts))
