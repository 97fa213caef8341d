"""A 2048 agent's score, tiles and speed at each depth. Every depth plays the same seeded games."""

import math
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from outflank.agents.loading import load
from outflank.agents.spec import Spec
from outflank.event.schedule import chance_seed
from outflank.event.settings import Settings, new_settings
from outflank.execution.console import Console
from outflank.games.registry import open_rules
from outflank.games.twenty48.board import TILES
from outflank.kernels import cache
from outflank.ladder.events import start_event
from outflank.learning.findings import Chart, Column, Findings, Reporter, Table
from outflank.learning.studies.depth import at_each_depth
from outflank.reports.one_player import tile_rates, tiles_worth_showing
from outflank.reports.standings import results_in
from outflank.stats.elo import error_of_mean
from outflank.support.errors import OutflankError

Row = dict[str, Any]

_FIGURES = ("games", "mean_score", "mean_score_error", "tile_rates", "moves_per_second")
_TILES_SHOWN = 5


def study(
    spec: Spec,
    depths: list[int],
    given: dict[str, Any],
    database: Path,
    reporter: Reporter,
    *,
    keeps_games: bool,
) -> Findings:
    """The built-in searches play inside their kernels, unless the games must be kept or start from openings."""
    settings, specs = new_settings(given), at_each_depth(spec, depths)
    entry = spec.built_in(settings.rules)
    needs_referee = keeps_games or "time" in spec.options or settings.openings not in ("balanced", "none")
    if entry and entry.has_kernels and not needs_referee:
        rows = _in_kernels(specs, settings, reporter)
    else:
        results = results_in(database, start_event(list(specs.values()), settings, database, Console()))
        standings = {standing["name"]: standing for standing in results.to_dict()["standings"]}
        rows = [
            {"depth": depth} | {key: standings[own.name][key] for key in _FIGURES}
            for depth, own in specs.items()
        ]
    tiles = tiles_worth_showing([row["tile_rates"] for row in rows])[-_TILES_SHOWN:]
    columns = [
        Column("depth", "Depth", "d"),
        Column("games", "Games", ","),
        Column("mean_score", "Mean score", ",.0f"),
        Column("mean_score_error", "+/-", ",.0f"),
        *(Column("tile_rates", tile, ".1%", within=tile) for tile in tiles),
        Column("moves_per_second", "Moves/s", ",.0f"),
    ]
    charts = [Chart.of("Mean score", rows, "depth", {"points": "mean_score"})] if len(rows) > 1 else []
    return Findings(
        [Table("depths", f"{spec.name} by depth", columns, rows)], charts, {"seed": settings.seed}
    )


def _in_kernels(specs: dict[int, Spec], settings: Settings, reporter: Reporter) -> list[Row]:
    self_play = cache.load("outflank.agents.twenty48.self_play", reporter.say)
    rules, stop, rows = open_rules(settings.rules), threading.Event(), []
    try:
        agents = {depth: load(spec, announce=reporter.say, rules=rules)() for depth, spec in specs.items()}
    except OutflankError as error:
        raise OutflankError(f"{next(iter(specs.values())).target} cannot start: {error}") from None
    seeds = [chance_seed(settings.seed, place) for place in range(settings.games)]
    with ThreadPoolExecutor(settings.tables) as threads:
        try:
            for depth, agent in agents.items():
                games = []
                with reporter.bar(f"Games at depth {depth}", len(seeds)) as progress:
                    for game in threads.map(self_play.Player(agent, stop).play, seeds):
                        games.append(game)
                        progress(len(games))
                rows.append({"depth": depth} | figures_of(games))
        finally:
            stop.set()
            threads.shutdown(cancel_futures=True)
    return rows


def figures_of(games: Sequence[Any]) -> Row:
    """From games that were played in the kernels. The speed is that of one thread."""
    mean = math.fsum(game.score for game in games) / len(games)
    return {
        "games": len(games),
        "mean_score": mean,
        "mean_score_error": error_of_mean(len(games), math.fsum((game.score - mean) ** 2 for game in games)),
        "tile_rates": tile_rates(TILES, Counter(game.largest_tile for game in games)),
        "moves_per_second": sum(game.moves for game in games) / sum(game.seconds for game in games),
    }
