"""Experiments."""

import re
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from outflank.agents.spec import parse_one
from outflank.cli.commands.train import Exploration, Lambda
from outflank.cli.findings import TERMINAL, Plot, present
from outflank.cli.game_tools import tools_for
from outflank.cli.loading import load_here
from outflank.cli.models import Model, ModelRules, chosen_model
from outflank.cli.options import Json, OneSpec, Seed, number_option, with_settings
from outflank.cli.output import progress_bar, say
from outflank.games.registry import open_rules
from outflank.kernels import cache
from outflank.learning.findings import Column, Findings, Table
from outflank.stats.elo import score_interval
from outflank.support.errors import OutflankError
from outflank.support.streams import stdout_to_stderr

Games = Annotated[int, Option(min=1, metavar="N", help="How many games.")]


class Split(StrEnum):
    """What `--split` may name. `all` is for games that the model has never seen."""

    VALIDATION = "validation"
    TEST = "test"
    ALL = "all"


def search(
    games: Games = 6,
    depth: Annotated[int, Option(min=1, max=8, metavar="N", help="For the table on the same positions.")] = 5,
    seed: Seed = 1,
    json: Json = False,
    plot: Plot = None,
) -> None:
    """Nodes, time and branching for MinMax and each refinement of it."""
    findings = cache.load("outflank.learning.studies.search", say).study(games, depth, seed, TERMINAL)
    present(findings, as_json=json, picture=plot)


def tabular(
    games: Games = 100_000,
    alpha: Annotated[float, number_option(1e-9, 1, "TD's learning rate.")] = 0.5,
    trace_decay: Lambda = 0.7,
    exploration: Exploration = 0.2,
    seed: Seed = 1,
    json: Json = False,
    plot: Plot = None,
) -> None:
    """Dynamic programming, Monte Carlo and TD(lambda) on 4x4 Reversi."""
    from outflank.learning.studies.tabular import Settings, study

    findings = study(Settings(games, seed, alpha, trace_decay, exploration), TERMINAL)
    present(findings, as_json=json, picture=plot)


@with_settings("rules", "games", "jobs", "openings")
def depth(
    spec: OneSpec,
    depths: Annotated[str, Option(metavar="LIST", help="Such as 1-6 or 2,4,8.")] = "1-5",
    db: Annotated[Path | None, Option(metavar="FILE", help="Keep the games here.")] = None,
    seed: Seed = 1,
    json: Json = False,
    plot: Plot = None,
    **settings: Any,
) -> None:
    """An agent's strength and speed by depth, in Reversi or 2048."""
    tools, given = tools_for(open_rules(settings["rules"]).kind), {**settings, "seed": seed}
    numbers = _numbers(depths, fewest=2 if plot else tools.fewest_depths)
    with tempfile.TemporaryDirectory(prefix="outflank-study-") as folder:
        database = db or Path(folder) / "study.db"
        findings = tools.study_depth(parse_one(spec), numbers, given, database, keeps_games=db is not None)
    present(findings, as_json=json, picture=plot)


def _numbers(text: str, fewest: int) -> list[int]:
    spans = [
        re.fullmatch(r"\s*(?P<first>\d{1,2})(?:-(?P<last>\d{1,2}))?\s*", part) for part in text.split(",")
    ]
    numbers: set[int] = set()
    for span in filter(None, spans):
        first, last = int(span["first"]), int(span["last"] or span["first"])
        numbers.update(range(first, last + 1))
    if not all(spans) or len(numbers) < fewest:
        raise OutflankError(
            f"--depths needs {'two depths' if fewest == 2 else 'one depth'} or more, as in 1-6 or 2,4,8, not {text!r}"
        )
    return sorted(numbers)


def wpc(spec: OneSpec, games: Games = 2000, seed: Seed = 1, json: Json = False) -> None:
    """The learning literature's measure: the score against WPC at one ply, with 10% random moves on both sides."""
    from outflank.learning import trials

    agent = parse_one(spec)
    with stdout_to_stderr(), progress_bar("Playing", games) as progress:
        score = trials.score(
            load_here(agent), trials.WeightedPieceCounter, games, seed, trials.LITERATURE_NOISE, progress
        )
    low, high = score_interval(score, games, [])
    row = {"agent": agent.name, "games": games, "score": score, "low": low, "high": high}
    columns = [Column("agent", "Agent"), Column("games", "Games", ","), Column("score", "Score", ".1%")]
    columns += [Column("low", "95% from", ".1%"), Column("high", "to", ".1%")]
    present(Findings([Table("scores", "Against WPC", columns, [row])]), as_json=json)


def transformer(
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILES]...", help="The games that it was trained on.")
    ] = None,
    model: Model = None,
    rules: ModelRules = None,
    split: Annotated[
        Split, Option(help="Which of the games. Choose by validation, and read test once, at the end.")
    ] = Split.VALIDATION,
    games: Annotated[int, Option(min=1, metavar="N", help="Samples, and random games.")] = 200,
    seed: Seed = 1,
    json: Json = False,
    plot: Plot = None,
) -> None:
    """How often a language model's moves are legal, and how like real play they are."""
    from outflank.learning.studies.transformer import study

    _, language_model = chosen_model(model, rules)
    present(study(language_model, files or [], split, games, seed, TERMINAL), as_json=json, picture=plot)


KINDS = (search, tabular, depth, wpc, transformer)
