"""An agent's strength and speed at each depth, from a round robin between the depths."""

import math
from pathlib import Path
from typing import Any

from msgspec import structs

from outflank.agents.spec import Spec
from outflank.event.settings import new_settings
from outflank.execution.console import Console
from outflank.ladder.events import start_event
from outflank.learning.findings import Chart, Column, Findings, Table
from outflank.reports.standings import results_in
from outflank.support.errors import OutflankError

_COLUMNS = (
    Column("depth", "Depth", "d"),
    Column("games", "Games", ","),
    Column("score", "Score", ".1%"),
    Column("elo", "Elo", "+z.0f"),
    Column("elo_error", "+/-", ".0f"),
    Column("mean_margin", "Margin", "+z.1f"),
    Column("milliseconds_per_move", "ms a move", ".2f"),
    Column("forfeits", "Forfeits", ","),
)


def at_each_depth(spec: Spec, depths: list[int]) -> dict[int, Spec]:
    if "depth" in spec.options:
        raise OutflankError("leave the depth out of the spec, and list the depths with --depths")
    return {
        depth: structs.replace(
            spec,
            name=f"{spec.name[:50]} depth {depth}",
            labelled=True,
            options={**spec.options, "depth": depth},
        )
        for depth in depths
    }


def study(spec: Spec, depths: list[int], given: dict[str, Any], database: Path) -> Findings:
    specs = list(at_each_depth(spec, depths).values())
    names = {own.name: depth for own, depth in zip(specs, depths, strict=True)}
    settings = new_settings({**given, "anchor": specs[0].name})
    results = results_in(database, start_event(specs, settings, database, Console()))
    rows = []
    for standing in results.to_dict()["standings"]:
        row = {column.key: standing.get(column.key) for column in _COLUMNS}
        row["depth"] = names[standing["name"]]
        row["milliseconds_per_move"] = 1000 * (standing["seconds_per_move"] or 0)
        rows.append(row)
    rows.sort(key=lambda row: row["depth"])
    times = [
        (row["depth"], math.log10(row["milliseconds_per_move"]))
        for row in rows
        if row["milliseconds_per_move"]
    ]
    charts = [
        Chart.of("Strength", rows, "depth", {"Elo": "elo"}),
        Chart("Time a move", "depth", {"log10 ms": times}),
    ]
    table = Table("depths", f"{spec.name} by depth", _COLUMNS, rows)
    return Findings(
        [table], charts, {"seed": settings.seed, "warnings": results.warnings}, "\n".join(results.warnings)
    )
