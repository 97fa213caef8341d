"""Rounds of labelling games with the latest weights, and fitting the weights to them."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from outflank.agents.reversi.champion.search import probcut
from outflank.agents.reversi.champion.search.model import Model
from outflank.agents.reversi.champion.search.workspace import Workspace
from outflank.games.reversi import START, Position
from outflank.games.reversi.game import after_forced_pass
from outflank.learning.patterns.regression import Regression
from outflank.learning.patterns.self_play import BEST_MOVE, LONGEST_GAME, RANDOM_MOVE, label_game

Samples: TypeAlias = tuple[NDArray[np.uint64], NDArray[np.float32]]
Source: TypeAlias = tuple[Position, bytes]
"""A game from a file: its start and its moves."""

_FIRST_ROUND, _LARGEST_ROUND = 1000, 100_000
_GAMES_IN_A_JOB = 250
_TABLE_BYTES = 2**20
_HELD_OUT_SHARE = 0.02
_SHARE_FROM_FILES = 0.4
_STEP_SIZES = (1.0, 0.5)
_LAST_STEP_SIZES = (1.0, 0.5, 0.2)


@dataclass(frozen=True)
class Settings:
    """The options of `train patterns`. A search to `depth` labels a position, unless it is near enough to solve."""

    games: int
    depth: int
    solved_empties: int
    seed: int


def round_ends(games: int) -> Iterator[int]:
    """Rounds grow, because early labels are poor and soon replaced."""
    done, size = 0, _FIRST_ROUND
    while done < games:
        done = games if games - done < 1.5 * size else done + size
        size = min(size * 3 // 2, _LARGEST_ROUND)
        yield done


def _script(rng: np.random.Generator, sources: Sequence[Source]) -> tuple[Position, NDArray[np.uint8]]:
    """A game opens at random or follows a file's game for a while. After that a few moves are random."""
    dice = rng.random(LONGEST_GAME)
    random_share = rng.choice((0.02, 0.06, 0.2))
    script = np.where(dice < random_share, RANDOM_MOVE, BEST_MOVE)
    start = START
    if sources and rng.random() < _SHARE_FROM_FILES:
        start, moves = sources[int(rng.integers(len(sources)))]
        followed = moves[: rng.integers(10, LONGEST_GAME)]
        script[: len(followed)] = list(followed)
    else:
        script[: rng.integers(4, 15)] = RANDOM_MOVE
    return after_forced_pass(start), script.astype(np.uint8)


def _label_games(model: Model, settings: Settings, sources: Sequence[Source], numbers: range) -> Samples:
    rng, space = np.random.default_rng([settings.seed, numbers.start]), Workspace(model, _TABLE_BYTES)
    boards = np.zeros((len(numbers) * LONGEST_GAME, 2), np.uint64)
    labels, filled = np.zeros(len(boards), np.float32), 0
    for _ in numbers:
        start, script = _script(rng, sources)
        filled += label_game(
            space.searches[0],
            start.mine,
            start.theirs,
            script,
            dice=rng.random(LONGEST_GAME),
            depth=settings.depth,
            solved_empties=settings.solved_empties,
            boards=boards[filled:],
            labels=labels[filled:],
        )
    return boards[:filled], labels[:filled]


def _joined(parts: Sequence[Samples]) -> Samples:
    return np.concatenate([boards for boards, _ in parts]), np.concatenate([labels for _, labels in parts])


def model_of(regression: Regression) -> Model:
    """For searching without ProbCut."""
    return Model(regression.arrays() | {"probcut": np.zeros((2, probcut.COEFFICIENTS))})


class Trainer:
    """Improves a `Regression` with each `play_round`. Some of the files' games are kept apart, for `held_out`."""

    def __init__(
        self, settings: Settings, sources: Sequence[Source], regression: Regression, threads: int
    ) -> None:
        self.settings, self.regression, self._threads = settings, regression, threads
        every = round(1 / _HELD_OUT_SHARE)
        self._held_out_sources = sources[every - 1 :: every]
        self._sources = [source for number, source in enumerate(sources, 1) if number % every]

    def _label(self, numbers: range, sources: Sequence[Source], progress: Callable[[int], None]) -> Samples:
        model = model_of(self.regression)
        jobs = [numbers[at : at + _GAMES_IN_A_JOB] for at in range(0, len(numbers), _GAMES_IN_A_JOB)]
        parts, pool = [], ThreadPoolExecutor(self._threads)
        try:
            labelled = pool.map(lambda job: _label_games(model, self.settings, sources, job), jobs)
            for job, part in zip(jobs, labelled, strict=True):
                parts.append(part)
                progress(job.stop)
        finally:
            pool.shutdown(cancel_futures=True)
        return _joined(parts)

    def play_round(self, numbers: range, progress: Callable[[int], None]) -> None:
        boards, labels = self._label(numbers, self._sources, progress)
        rng = np.random.default_rng([self.settings.seed, numbers.start, 1])
        if len(numbers) < _LARGEST_ROUND:
            self.regression.raise_rates(1.3)
        is_last_round = numbers.stop == self.settings.games
        step_sizes = _LAST_STEP_SIZES if is_last_round else _STEP_SIZES
        for step_size in step_sizes:
            for part in np.array_split(rng.permutation(len(labels)), len(labels) // 200_000 + 1):
                self.regression.learn(boards[part], labels[part], step_size)

    def held_out(self, games: int) -> Samples:
        """Games that nothing is fitted to, in a shuffled order."""
        first = self.settings.games
        boards, labels = self._label(range(first, first + games), self._held_out_sources, lambda done: None)
        order = np.random.default_rng(self.settings.seed).permutation(len(labels))
        return boards[order], labels[order]

    def errors(self, samples: Samples) -> dict[str, float]:
        """Root mean square, in discs: where the labels are exact, and where they come from the search."""
        boards, labels = samples
        squares = self.regression.learn(boards, labels, step_size=0).astype(np.float64) ** 2
        occupied = boards[:, 0] | boards[:, 1]
        empties = 64 - np.unpackbits(occupied.view(np.uint8)).reshape(-1, 64).sum(axis=1)
        is_exact = empties <= self.settings.solved_empties
        parts = {"solved": squares[is_exact], "searched": squares[~is_exact]}
        return {name: round(float(np.sqrt(part.mean())), 3) for name, part in parts.items() if len(part)}
