"""Standings and crosstable as CSV."""

import csv
import io

from outflank.reports.figures import EventFigures

_FIGURES = (
    "games",
    "wins",
    "draws",
    "losses",
    "score",
    "elo",
    "elo_error",
    "score_as_black",
    "score_as_white",
    "mean_margin",
    "seconds_per_move",
    "forfeits",
    "points",
    "buchholz",
)


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _as_number(value: float | None) -> str:
    return "" if value is None else f"{value:z.6f}".rstrip("0").rstrip(".")


def as_csv(results: EventFigures) -> str:
    text = io.StringIO()
    # Quoted, because a spreadsheet that splits at semicolons could otherwise find a formula inside a name.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    headings, *rows = _rows_for_one_player(results) if results.players == 1 else _rows_for_two(results)
    for agent in results.left_out:
        cells = {"name": _as_text(agent.name), "status": "left out", "error": _as_text(agent.error)}
        rows.append([cells.get(heading, "") for heading in headings])
    writer.writerows([headings, *rows])
    return text.getvalue()


def _rows_for_two(results: EventFigures) -> list[list[str]]:
    """The headings, and one row an agent, with its figures and its score against each opponent."""
    opponents = [f"vs {standing.name}" for standing in results.standings]
    # Later columns come after the opponents', so that those of the first release keep their places.
    rows = [
        [
            "rank",
            "name",
            *_FIGURES,
            "score_low",
            "score_high",
            "status",
            "error",
            *opponents,
            "elo_bound",
            "los",
        ]
    ]
    for rank, (standing, scores) in enumerate(zip(results.standings, results.score_matrix(), strict=True), 1):
        figures = [*(getattr(standing, name) for name in _FIGURES), *standing.score_interval]
        cells = [str(rank), _as_text(standing.name), *map(_as_number, figures), standing.status, ""]
        rows.append([*cells, *map(_as_number, scores), standing.elo_bound or "", _as_number(standing.los)])
    return rows


def _rows_for_one_player(results: EventFigures) -> list[list[str]]:
    names = ["games", "mean_score", "mean_score_error", "seconds_per_move", "moves_per_second", "forfeits"]
    tiles = [tile for standing in results.standings[:1] for tile in standing.tile_rates or ()]
    rows = [["rank", "name", *names, "status", "error", *(f"reached {tile}" for tile in tiles)]]
    for rank, standing in enumerate(results.standings, 1):
        figures = [_as_number(getattr(standing, name)) for name in names]
        rates = map(_as_number, (standing.tile_rates or {}).values())
        rows.append([str(rank), _as_text(standing.name), *figures, standing.status, "", *rates])
    return rows
