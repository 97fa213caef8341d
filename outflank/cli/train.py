"""Trainers."""

from pathlib import Path
from typing import Annotated

from typer import Option

from outflank.cli.options import Output, Seed
from outflank.cli.output import progress_bar, say
from outflank.engine import cache


def td(
    output: Output = Path("td.npz"),
    games: Annotated[int, Option(min=1)] = 5000,
    seed: Seed = 1,
) -> None:
    """Train the TD network by self-play."""
    from outflank.agents.weights import save_weights

    module = cache.load("outflank.learning.td", say)
    with progress_bar("Training", games) as progress:
        save_weights(output, module.train(module.Training(games, seed, 0.1, 0.7, 50, 0.1), progress))


KINDS = (td,)
