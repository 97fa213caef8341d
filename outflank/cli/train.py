"""Trainers."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from outflank.cli.options import Output, Seed, Threads
from outflank.cli.output import progress_bar, say
from outflank.engine import cache
from outflank.learning.reporting import Reporter

Games = Annotated[int, Option(min=1, metavar="N", help="Games of self-play.")]
TERMINAL = Reporter(say, progress_bar)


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


def patterns(
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILES]...", help="Games for self-play to start from.")
    ] = None,
    output: Output = Path("patterns.npz"),
    games: Games = 20_000,
    depth: Annotated[
        int, Option(min=1, max=20, metavar="N", help="Of the search that labels a position.")
    ] = 4,
    solved_empties: Annotated[
        int, Option(min=1, max=24, metavar="N", help="Positions with so few empty squares are solved.")
    ] = 14,
    seed: Seed = 1,
    threads: Threads = 1,
) -> None:
    """Fit the champion's evaluation and its ProbCut margins. Use them with champion:weights=FILE."""
    run = cache.load("outflank.learning.patterns.run", say)
    run.train(run.Settings(games, depth, solved_empties, seed), files or [], output, threads, TERMINAL)
    say(f"Wrote {output}. Enter it as champion:weights={output}")


KINDS = (td, patterns)
