"""Trainers. Each keeps a checkpoint beside its output, and the same command takes up where it stopped."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from outflank.cli.findings import TERMINAL, Plot, present
from outflank.cli.options import Json, Output, Seed, Threads, number_option
from outflank.cli.output import say
from outflank.event.settings import cores
from outflank.games.registry import open_rules
from outflank.games.spec import DEFAULT_RULES, SMALL_REVERSI, TWENTY48
from outflank.kernels import cache
from outflank.learning.findings import Chart, Column, Findings, Table
from outflank.support.errors import OutflankError, require
from outflank.support.files import check_distinct

Games = Annotated[int, Option(min=1, metavar="N", help="Games of self-play.")]
Exploration = Annotated[float, number_option(0, 1, "The share of random moves.")]
Lambda = Annotated[float, number_option(0, 1, "How far back an error reaches.", "--lambda")]


class Size(StrEnum):
    """What `--size` may name."""

    SMALL = "small"
    LARGE = "large"


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from the last checkpoint.")
        raise


@contextmanager
def _training(output: Path, use: str) -> Iterator[None]:
    with _resumable():
        yield
    say(f"Wrote {output}. Use it with {use}{output}")


def td(
    output: Output = Path("td.npz"),
    rules: Annotated[
        str | None,
        Option(metavar="reversi:OPTIONS", help="A smaller board or the reversed game, as in reversi:size=6."),
    ] = None,
    games: Games = 5000,
    alpha: Annotated[float, number_option(1e-9, 100, "The learning rate.")] = 0.1,
    trace_decay: Lambda = 0.7,
    gamma: Annotated[float, number_option(0, 1, "The discount for each ply.")] = 1.0,
    hidden: Annotated[int, Option(min=1, max=4096, metavar="N", help="Hidden units.")] = 50,
    exploration: Exploration = 0.1,
    seed: Seed = 1,
    json: Json = False,
    plot: Plot = None,
) -> None:
    """Train the TD network by self-play."""
    if (game := open_rules(rules)).kind not in (DEFAULT_RULES, SMALL_REVERSI):
        raise OutflankError(
            f"train td works only for Reversi on boards of up to 8x8, not for {game.spec.title}"
        )
    other_rules = None if game.kind == DEFAULT_RULES else game.spec.title
    module = cache.load("outflank.learning.td", say)
    with _training(output, "td:weights="):
        findings = module.train(
            module.Settings(games, seed, alpha, trace_decay, gamma, hidden, exploration, other_rules),
            output,
            TERMINAL,
        )
    present(findings, as_json=json, picture=plot)


def ntuple(
    output: Output = Path("ntuple.npz"),
    games: Games = 50_000,
    alpha: Annotated[float, number_option(1e-9, 1, "The learning rate at the start.")] = 0.0015,
    trace_decay: Lambda = 0.5,
    exploration: Exploration = 0.1,
    taste: Annotated[
        float, number_option(0, 10, "The spread of each side's random liking for flipping discs.")
    ] = 0.15,
    seed: Seed = 1,
    json: Json = False,
    plot: Plot = None,
) -> None:
    """Train the n-tuple network by self-play."""
    module = cache.load("outflank.learning.ntuple", say)
    with _training(output, "ntuple:weights="):
        findings = module.train(
            module.Settings(games, seed, alpha, trace_decay, exploration, taste), output, TERMINAL
        )
    present(findings, as_json=json, picture=plot)


def patterns(
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILES]...", help="Games to label and to play on from.")
    ] = None,
    output: Output = Path("patterns.npz"),
    games: Games = 20_000,
    depth: Annotated[
        int, Option(min=1, max=20, metavar="N", help="Of the search that labels a position.")
    ] = 3,
    solved_empties: Annotated[
        int, Option(min=1, max=24, metavar="N", help="Positions with so few empty squares are solved.")
    ] = 12,
    start_from: Annotated[Path | None, Option(metavar="FILE", help="Train these weights further.")] = None,
    seed: Seed = 1,
    threads: Threads = 1,
    json: Json = False,
) -> None:
    """Fit the champion's evaluation and its ProbCut margins."""
    check_distinct(output, *files or [])
    run = cache.load("outflank.learning.patterns.run", say)
    with _training(output, "champion:weights="):
        settings = run.Settings(games, depth, solved_empties, seed)
        weights = run.train(settings, files or [], output, threads, TERMINAL, start_from)
    rows = [{"positions": name, "error": error} for name, error in weights.recipe["held_out_error"].items()]
    columns = [Column("positions", "Positions"), Column("error", "Discs", ".2f")]
    present(
        Findings([Table("held_out", "Root mean square error on held-out games", columns, rows)]), as_json=json
    )


def book(
    output: Output = Path("book.npz"),
    positions: Annotated[int, Option(min=1, metavar="N", help="How many it will hold.")] = 500,
    depth: Annotated[int, Option(min=1, max=40, metavar="N", help="Of the search for each.")] = 14,
    threads: Threads = 1,
) -> None:
    """Build an opening book with the champion's search."""
    module = cache.load("outflank.learning.book", say)
    with _training(output, "champion:book="):
        module.build(positions, depth, threads, output, TERMINAL)


def transformer(
    files: Annotated[
        list[Path],
        Argument(metavar="FILES...", help="Game files or folders; for Go, SGF files, folders or archives."),
    ],
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="PATH", help="[transformer.safetensors; with --base, transformer]"),
    ] = None,
    base: Annotated[
        str | None,
        Option(metavar="NAME", help="Fine-tune this GPT-2, such as distilbert/distilgpt2, on SGF text."),
    ] = None,
    start_from: Annotated[
        Path | None, Option(metavar="FILE", help="Train this model of move tokens further.")
    ] = None,
    steps: Annotated[int | None, Option(min=1, metavar="N", help="[1000; with --base, 100]")] = None,
    batch: Annotated[
        int | None, Option(min=1, max=4096, metavar="N", help="Games a step. [64; with --base, 2]")
    ] = None,
    rate: Annotated[
        float | None, number_option(1e-9, 1, "The learning rate. [0.004; with --base, 0.0003]")
    ] = None,
    layers: Annotated[int, Option(min=1, max=100, metavar="N")] = 6,
    width: Annotated[int, Option(min=1, max=4096, metavar="N")] = 128,
    heads: Annotated[int, Option(min=1, metavar="N")] = 8,
    augment: Annotated[
        bool, Option("--augment", help="Show Reversi games in all orientations, not turned to open with f5.")
    ] = False,
    bfloat16: Annotated[
        bool, Option("--bfloat16", help="Multiply in 16 bits, which is quicker on hardware made for it.")
    ] = False,
    random_share: Annotated[float, number_option(0, 1, "The share of random legal games to mix in.")] = 0.0,
    credit: Annotated[str, Option(metavar="TEXT", help="Whose games they are; stored with the model.")] = "",
    seed: Seed = 1,
    json: Json = False,
    plot: Plot = None,
) -> None:
    """Train a GPT-2 on records of Reversi or Go."""
    require("transformer", "training a transformer")
    from outflank.learning.transformer.training import Settings, train

    output = output or Path("transformer" if base else "transformer.safetensors")
    check_distinct(output, *files)
    if base and start_from:
        raise OutflankError("give --base or --start-from, not both")
    if base:
        settings = Settings(steps or 100, batch or 2, rate or 3e-4, random_share, seed, base=base)
    else:
        settings = Settings(steps or 1000, batch or 64, rate or 4e-3, random_share, seed, augment=augment)
        if start_from:
            settings = replace(settings, start_from=start_from)
        else:
            settings = replace(settings, layers=layers, width=width, heads=heads)
    with _training(output, "outflank generate --model "):
        curve = train(replace(settings, bfloat16=bfloat16), files, output, credit, TERMINAL)
    columns = [
        Column("step", "Step", ","),
        Column("loss", "Training", ".4f"),
        Column("held_out_loss", "Validation", ".4f"),
    ]
    chart = Chart.of("Loss", curve, "step", {"training": "loss", "validation": "held_out_loss"})
    present(
        Findings([Table("curve", "Loss, in nats a token", columns, curve)], [chart]),
        as_json=json,
        picture=plot,
    )


def tables(
    rules: Annotated[str, Option(metavar="NAME", help="Only 2048 has tables.")] = TWENTY48,
    size: Annotated[Size, Option(help="The large set holds the small one, and plays better.")] = Size.SMALL,
    threads: Annotated[int | None, Option(min=1, max=1024, metavar="N", help="Cores to use. [all]")] = None,
) -> None:
    """Solve the tables of the 2048 champion, into the cache folder."""
    if rules != TWENTY48:
        raise OutflankError("only 2048 has tables: write --rules 2048")
    module = cache.load("outflank.learning.tables", say)
    with _resumable():
        module.train(size.value, threads or cores(), TERMINAL)


KINDS = (td, ntuple, patterns, book, transformer, tables)
