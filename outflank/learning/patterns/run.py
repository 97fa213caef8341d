"""A whole training of the champion's weights, from game files to a weights file."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import cached_property, partial
from operator import call
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.search import probcut
from outflank.agents.reversi.champion.search.evaluation import evaluate
from outflank.agents.reversi.champion.search.model import Model, holds_network, load_patterns
from outflank.agents.reversi.champion.search.workspace import Workspace
from outflank.agents.weights import Weights
from outflank.games.reversi.records.files import read_games
from outflank.learning.checkpoints import Checkpoint, command_of
from outflank.learning.findings import Reporter
from outflank.learning.patterns.descent import Learner
from outflank.learning.patterns.deviations import fit_probcut
from outflank.learning.patterns.games import Samples, Settings, Source, empties_in, joined, label_games
from outflank.learning.patterns.move_order import fit_move_order
from outflank.support.errors import OutflankError

_FIRST_ROUND, _LARGEST_ROUND = 1000, 100_000
# Each round's positions are learned in this many later rounds, because labelling costs more than learning.
_KEPT_ROUNDS = 3
_GAMES_IN_A_JOB = 250
_SAMPLES_IN_A_JOB = 100_000
_HELD_OUT_SHARE = 0.02
_ROUGH_DEVIATION = 3.5  # discs; it serves ProbCut until the true deviations are fitted
_MOST_HELD_OUT_GAMES = 2000
_MOST_PROBCUT_SAMPLES = 2500
_GAMES_OF_A_TRAINED_NETWORK = 1_000_000
_MOST_WALKS = 1_000_000


def _rounds(games: int) -> Iterator[range]:
    """Rounds grow, because early labels are poor and soon replaced. The last has no games, and only learns."""
    done, size = 0, _FIRST_ROUND
    while done < games:
        end = games if games - done < 1.5 * size else done + size
        yield range(done, end)
        done, size = end, min(size * 3 // 2, _LARGEST_ROUND, max(games // 12, _FIRST_ROUND))
    yield range(games, games)


def _trace_decay(games: int) -> float:
    """Early labels rely on the game's result, or the opening would learn only from searches that know nothing."""
    return 0.78 + 0.22 * 30_000 / (30_000 + games)


class Trainer:
    """Improves its `learner` with each `play_round`. Some of the files' games are kept apart, for `held_out`.

    `recent` has the latest rounds' positions. `earlier_games` are those that the network had learned before.
    """

    def __init__(self, settings: Settings, sources: Sequence[Source], threads: int) -> None:
        self.settings, self._threads = settings, threads
        self.learner = Learner(settings.seed)
        self.earlier_games = 0
        self.rounds = list(_rounds(settings.games))
        self.recent: list[Samples] = []
        every = round(1 / _HELD_OUT_SHARE)
        self._held_out_sources = sources[every - 1 :: every]
        self._sources = [source for number, source in enumerate(sources, 1) if number % every]

    @cached_property
    def model(self) -> Model:
        """The network as it stands between two rounds."""
        return Model(self.learner.arrays() | {"probcut": probcut.level(_ROUGH_DEVIATION)})

    def _rates(self, number: int, steps: int) -> NDArray[np.float64]:
        """Over the whole training, the rate falls in a straight line from 1 to 0."""
        sizes = [len(games) for games in self.rounds]
        learned = np.cumsum([sum(sizes[max(at - _KEPT_ROUNDS, 0) : at]) for at in range(len(sizes))])
        before, after = (1 - float(learned[at] / learned[-1]) for at in (number - 1, number))
        return np.linspace(before, after, steps, endpoint=False)

    def _learn(self, number: int, is_stopped: Event) -> None:
        if not self.recent:
            return
        boards, labels = joined(self.recent)
        order = np.random.default_rng([self.settings.seed, number, 1]).permutation(len(labels))
        parts = np.array_split(order, len(labels) // _SAMPLES_IN_A_JOB + 10)
        for part, rate in zip(parts, self._rates(number, len(parts)), strict=True):
            if not is_stopped.is_set():
                self.learner.learn(boards[part], labels[part], rate)

    def _labelling_jobs(self, games: range, sources: Sequence[Source]) -> list[Callable[[], Samples]]:
        trace_decay = _trace_decay(self.earlier_games + games.start)
        label = partial(label_games, self.model, self.settings, trace_decay, sources)
        return [
            partial(label, games[at : at + _GAMES_IN_A_JOB]) for at in range(0, len(games), _GAMES_IN_A_JOB)
        ]

    def play_round(self, number: int, progress: Callable[[int], None]) -> None:
        """One thread learns while the others label, and then it labels too. The result does not depend on them."""
        games, parts = self.rounds[number], []
        jobs = self._labelling_jobs(games, self._sources)
        pool, is_stopped = ThreadPoolExecutor(self._threads), Event()
        try:
            learning = pool.submit(self._learn, number, is_stopped)
            for part in pool.map(call, jobs):
                parts.append(part)
                progress(min(games.start + len(parts) * _GAMES_IN_A_JOB, games.stop))
            learning.result()
        finally:
            is_stopped.set()
            pool.shutdown(cancel_futures=True)
        del self.model
        if parts:
            self.recent = [*self.recent, joined(parts)][-_KEPT_ROUNDS:]

    def held_out(self, games: int) -> Samples:
        """Games that nothing is fitted to, in a shuffled order."""
        numbers = range(self.settings.games, self.settings.games + games)
        boards, labels = joined([job() for job in self._labelling_jobs(numbers, self._held_out_sources)])
        order = np.random.default_rng(self.settings.seed).permutation(len(labels))
        return boards[order], labels[order]

    def errors(self, samples: Samples) -> dict[str, float]:
        """Root mean square, in discs: where the labels are exact, and where they come from the search."""
        space, boards = Workspace(self.model, 0), samples[0].tolist()
        squares = (
            np.array([evaluate(space.searches[0], *board) for board in boards]) / DISC - samples[1]
        ) ** 2
        is_exact = empties_in(samples[0]) <= self.settings.solved_empties
        parts = {"solved": squares[is_exact], "searched": squares[~is_exact]}
        return {name: round(float(np.sqrt(part.mean())), 3) for name, part in parts.items() if len(part)}


def _describe(errors: dict[str, float]) -> str:
    return ", ".join(f"{error:.2f} discs on {name} positions" for name, error in errors.items())


def _start_from(path: Path, trainer: Trainer) -> dict[str, Any]:
    """Returns the recipe of the file's network."""
    weights = load_patterns(path)
    if not holds_network(weights.arrays):
        raise OutflankError(f"{path} holds a linear evaluation, and only a network can be trained further")
    trainer.learner.start_from(weights.arrays)
    trainer.earlier_games = _GAMES_OF_A_TRAINED_NETWORK
    return weights.recipe


def _save(trainer: Trainer, checkpoint: Checkpoint, rounds: int) -> None:
    arrays = dict(trainer.learner.state)
    for age, (boards, labels) in enumerate(trainer.recent):
        arrays |= {f"boards{age}": boards, f"labels{age}": labels}
    checkpoint.save(arrays, rounds=rounds, sizes=[len(labels) for _, labels in trainer.recent])


def _restore(trainer: Trainer, checkpoint: Checkpoint) -> None:
    if "cells" in checkpoint.arrays:
        raise OutflankError(
            f"{checkpoint.path} is from Outflank 0.1, which trains a linear evaluation. "
            "Finish that training with 0.1, or delete the file to train a network"
        )
    for name, array in trainer.learner.state.items():
        array[:] = checkpoint.array(name, array)
    for age, size in enumerate(checkpoint.state.get("sizes", [])):
        boards = checkpoint.array(f"boards{age}", np.empty((size, 2), np.uint64))
        trainer.recent.append((boards, checkpoint.array(f"labels{age}", np.empty(size, np.float32))))
    checkpoint.arrays.clear()  # they are large


def train(
    settings: Settings,
    files: Sequence[Path],
    output: Path,
    threads: int,
    report: Reporter,
    start_from: Path | None = None,
) -> Weights:
    """Goes on from a checkpoint of the same command and games. `start_from` gives the first weights."""
    options = asdict(settings) | {"start_from": start_from and start_from.name}
    checkpoint = Checkpoint(output, "patterns", command_of("train patterns", files, options))
    sources = [(record.start, record.moves) for path in files for record in read_games(path)]
    digest = hashlib.sha256(b"\xff".join(moves for _, moves in sources)).hexdigest()
    checkpoint.check_data(digest)
    trainer = Trainer(settings, sources, threads)
    earlier = {"started_from": _start_from(start_from, trainer)} if start_from else {}
    _restore(trainer, checkpoint)
    held_out_games = min(_MOST_HELD_OUT_GAMES, settings.games // 10 + 10)
    if done := checkpoint.state.get("rounds", 0):
        report.say(f"Going on after {trainer.rounds[done - 1].stop:,} games, from {checkpoint.path}.")
    with report.bar("Playing and fitting", settings.games) as progress:
        for number in range(done, len(trainer.rounds)):
            trainer.play_round(number, progress)
            _save(trainer, checkpoint, number + 1)
            if number:
                errors = trainer.errors(trainer.held_out(held_out_games // 4))
                report.say(f"{trainer.rounds[number - 1].stop:,} games. Held-out error: {_describe(errors)}.")

    held_out = trainer.held_out(held_out_games)
    samples = min(_MOST_PROBCUT_SAMPLES, settings.games // 20 + 10)
    with report.bar("Fitting ProbCut", samples) as progress:
        coefficients = fit_probcut(trainer.model, held_out, samples, threads, progress)
    walks = min(_MOST_WALKS, settings.games)
    with report.bar("Fitting the endgame's move order", walks) as progress:
        move_order = fit_move_order(trainer.model, trainer.recent[-1], walks, settings.seed, progress)
    return checkpoint.finish(
        trainer.learner.arrays() | {"probcut": coefficients, "move_order": move_order},
        **asdict(settings),
        games_in_files=len(sources),
        games_sha256=digest,
        held_out_error=trainer.errors(held_out),
        **earlier,
    )
