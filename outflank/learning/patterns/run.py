"""A whole training of the champion's weights, from game files to a weights file."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from outflank.agents.weights import Weights
from outflank.games.reversi.records.reading import read_games
from outflank.learning.checkpoints import Checkpoint, command_of
from outflank.learning.patterns.deviations import fit_probcut
from outflank.learning.patterns.regression import Regression
from outflank.learning.patterns.training import Settings, Trainer, model_of, round_ends
from outflank.learning.reporting import Reporter

_MOST_HELD_OUT_GAMES = 2000
_MOST_PROBCUT_SAMPLES = 2500


def _describe(errors: dict[str, float]) -> str:
    return ", ".join(f"{error:.2f} discs on {name} positions" for name, error in errors.items())


def train(settings: Settings, files: Sequence[Path], output: Path, threads: int, report: Reporter) -> Weights:
    checkpoint = Checkpoint(output, "patterns", command_of("train patterns", files, asdict(settings)))
    sources = [(record.start, record.moves) for path in files for record in read_games(path)]
    digest = hashlib.sha256(b"\xff".join(moves for _, moves in sources)).hexdigest()
    checkpoint.check_data(digest)
    trainer = Trainer(settings, sources, Regression(checkpoint.array("cells", Regression().cells)), threads)
    held_out_games = min(_MOST_HELD_OUT_GAMES, settings.games // 10 + 10)
    done = checkpoint.state.get("games", 0)
    if done:
        report.say(f"Going on after {done:,} games, from {checkpoint.path}.")
    with report.bar("Playing and fitting", settings.games) as progress:
        for end in round_ends(settings.games):
            if end > done:
                trainer.play_round(range(done, end), progress)
                done = end
                checkpoint.save({"cells": trainer.regression.cells}, games=done)
                errors = trainer.errors(trainer.held_out(held_out_games // 4))
                report.say(f"{done:,} games. Held-out error: {_describe(errors)}.")

    held_out = trainer.held_out(held_out_games)
    samples = min(_MOST_PROBCUT_SAMPLES, settings.games // 20 + 10)
    with report.bar("Fitting ProbCut", samples) as progress:
        coefficients = fit_probcut(model_of(trainer.regression), *held_out, samples, progress)
    errors = trainer.errors(held_out)
    return checkpoint.finish(
        trainer.regression.arrays() | {"probcut": coefficients},
        **asdict(settings),
        games_in_files=len(sources),
        games_sha256=digest,
        held_out_error=errors,
    )
