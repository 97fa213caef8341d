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
    """One row an agent, with its figures and its score against each opponent."""
    text = io.StringIO()
    # Quoted, because a spreadsheet that splits at semicolons could otherwise find a formula inside a name.
    rows = csv.writer(text, quoting=csv.QUOTE_ALL)
    opponents = [f"vs {standing.name}" for standing in results.standings]
    # Later columns come after the opponents', so that those of the first release keep their places.
    headings = ["rank", "name", *_FIGURES, "score_low", "score_high", "status", "error", *opponents]
    scores_alone = ["mean_score", "mean_score_error"] if results.players == 1 else []
    rows.writerow([*headings, "elo_bound", "los", *scores_alone])
    for rank, (standing, scores) in enumerate(zip(results.standings, results.score_matrix(), strict=True), 1):
        figures = [*(getattr(standing, name) for name in _FIGURES), *standing.score_interval]
        cells = [rank, _as_text(standing.name), *map(_as_number, figures), standing.status, ""]
        cells += [*map(_as_number, scores), standing.elo_bound or "", _as_number(standing.los)]
        rows.writerow([*cells, *(_as_number(getattr(standing, name)) for name in scores_alone)])
    for agent in results.left_out:
        blanks = [""] * (len(_FIGURES) + 2)
        cells = ["", _as_text(agent.name), *blanks, "left out", _as_text(agent.error)]
        rows.writerow([*cells, *[""] * (len(opponents) + 2 + len(scores_alone))])
    return text.getvalue()
