"""A whole training of the champion's weights, from game files to a weights file."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from outflank.agents.reversi.champion.search.model import holds_network, load_patterns
from outflank.agents.weights import Weights
from outflank.games.reversi.records.files import read_games
from outflank.learning.checkpoints import Checkpoint, command_of
from outflank.learning.findings import Reporter
from outflank.learning.patterns.deviations import fit_probcut
from outflank.learning.patterns.games import Settings
from outflank.learning.patterns.move_order import fit_move_order
from outflank.learning.patterns.training import Trainer
from outflank.support.errors import OutflankError

_MOST_HELD_OUT_GAMES = 2000
_MOST_PROBCUT_SAMPLES = 2500
_GAMES_OF_A_TRAINED_NETWORK = 1_000_000
_MOST_WALKS = 1_000_000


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
