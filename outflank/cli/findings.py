"""Showing an experiment's findings: tables and plots in the terminal, JSON, or a picture."""

import math
import shutil
from pathlib import Path
from typing import Annotated, TypeAlias

from typer import Option

from outflank.cli.output import print_json, progress_bar, say
from outflank.learning.findings import Chart, Findings, HeatMap, Reporter
from outflank.monitor.graph import plot
from outflank.support.errors import OutflankError, require
from outflank.support.files import check_writable

TERMINAL = Reporter(say, progress_bar)
_MARKS = "*o+x#@"
_SHADES = " .:-=+*#%@"
_HEIGHT = 11


def _checked(path: Path | None) -> Path | None:
    """Refuses a picture that could not be written before the work begins, not after it."""
    if path:
        require("plot", "--plot")
        if path.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise OutflankError(f"--plot writes .png, .svg or .pdf, so not {path.name}")
        check_writable(path)
    return path


Plot: TypeAlias = Annotated[
    Path | None, Option("--plot", metavar="FILE.png", callback=_checked, help="Draw the plots here too.")
]


def _chart(chart: Chart) -> str:
    marked = dict(zip(_MARKS, chart.series, strict=False))
    width = min(shutil.get_terminal_size().columns, 80) - 1
    drawn = plot({mark: chart.series[name] for mark, name in marked.items()}, width, _HEIGHT)
    legend = "  ".join(f"{mark} {name}" for mark, name in marked.items())
    return "\n".join(
        [f"{chart.title}, by {chart.x_label}:  {legend}", *(line.plain.rstrip() for line in drawn)]
    )


def _heat_map(heat: HeatMap) -> str:
    most = max(map(max, heat.cells)) or 1
    lines = [heat.title]
    for row in heat.cells:
        # Rounding up leaves only a cell of 0 blank. Two characters make a cell about square.
        shades = [_SHADES[math.ceil(cell / most * (len(_SHADES) - 1))] for cell in row]
        lines.append("|" + "".join(2 * shade for shade in shades) + "|")
    return "\n".join(lines)


def present(findings: Findings, *, as_json: bool, picture: Path | None = None) -> None:
    """Prints them, and draws their charts in the file `picture` if there is one."""
    if as_json:
        print_json(findings.to_dict())
    else:
        drawn = (_chart(p) if isinstance(p, Chart) else _heat_map(p) for p in findings.pictures)
        blocks = [*(table.as_text() for table in findings.tables), *drawn, findings.remark]
        print("\n\n".join(filter(None, blocks)))
    if picture:
        from outflank.learning.plots import draw

        draw(findings.pictures, picture)
        say(f"Wrote {picture}.")
