"""Which games are played for training, and playing a batch of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.agents.reversi.champion.search.model import Model
from outflank.agents.reversi.champion.search.workspace import Workspace
from outflank.games.reversi import START, Position
from outflank.games.reversi.game import after_forced_pass
from outflank.learning.patterns.self_play import (
    BEST_MOVE,
    GREEDY_MOVE,
    LONGEST_GAME,
    RANDOM_MOVE,
    RANDOM_UNLESS_BEHIND,
    label_game,
)

Samples: TypeAlias = tuple[NDArray[np.uint64], NDArray[np.float32]]
Source: TypeAlias = tuple[Position, bytes]
"""A game from a file: its start and its moves."""

_TABLE_BYTES = 2**19
_CONFIDENCE = 16
_SHARE_FROM_FILES = 0.3
_RANDOM_SHARES = (0.04, 0.12, 0.3)
# In most games only a side that is not behind moves at random, since close positions are the ones that matter.
_SHARE_KEPT_CLOSE = 0.8
# A side that flips all that it can shows the network how a wipe-out comes about.
_SHARE_WITH_GREEDY_SIDE = 0.03


@dataclass(frozen=True)
class Settings:
    """The options of `train patterns`. A search to `depth` labels a position, unless it is near enough to solve."""

    games: int
    depth: int
    solved_empties: int
    seed: int


def _scripts(rng: np.random.Generator, games: int) -> NDArray[np.uint8]:
    """A game opens at random, and after that a few moves are random."""
    plies, each = np.arange(LONGEST_GAME), (games, 1)
    is_random = rng.random((games, LONGEST_GAME)) < rng.choice(_RANDOM_SHARES, each)
    is_random |= plies < rng.integers(6, 18, each)
    random_move = np.where(rng.random(each) < _SHARE_KEPT_CLOSE, RANDOM_UNLESS_BEHIND, RANDOM_MOVE)
    is_greedy = (rng.random(each) < _SHARE_WITH_GREEDY_SIDE) & (plies % 2 == rng.integers(2, size=each))
    return np.where(is_random, random_move, np.where(is_greedy, GREEDY_MOVE, BEST_MOVE)).astype(np.uint8)


def label_games(
    model: Model, settings: Settings, trace_decay: float, sources: Sequence[Source], numbers: range
) -> Samples:
    """Some of the games follow one of the `sources` for a while."""
    rng, space = np.random.default_rng([settings.seed, numbers.start]), Workspace(model, _TABLE_BYTES)
    space.set(midgame_confidence=_CONFIDENCE)
    boards = np.zeros((len(numbers) * LONGEST_GAME, 2), np.uint64)
    labels, filled = np.zeros(len(boards), np.float32), 0
    for script in _scripts(rng, len(numbers)):
        start = START
        if sources and rng.random() < _SHARE_FROM_FILES:
            start, moves = sources[int(rng.integers(len(sources)))]
            start, followed = after_forced_pass(start), moves[: rng.integers(10, 45)]
            script[: len(followed)] = list(followed)
        filled += label_game(
            space.searches[0],
            start.mine,
            start.theirs,
            script,
            rng.random(LONGEST_GAME),
            settings.depth,
            settings.solved_empties,
            trace_decay,
            boards[filled:],
            labels[filled:],
        )
    return boards[:filled], labels[:filled]


def joined(parts: Sequence[Samples]) -> Samples:
    return np.concatenate([boards for boards, _ in parts]), np.concatenate([labels for _, labels in parts])


def empties_in(boards: NDArray[np.uint64]) -> NDArray[np.int64]:
    occupied = np.unpackbits((boards[:, 0] | boards[:, 1]).view(np.uint8))
    return np.asarray(64 - occupied.reshape(-1, 64).sum(axis=1, dtype=np.int64))
