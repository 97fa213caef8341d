"""Standings and crosstable as CSV."""

import csv
import io

from outflank.ladder.results import Results

_FIGURES = (
    "games", "wins", "draws", "losses", "score", "elo", "elo_error", "score_as_black", "score_as_white",
    "mean_margin", "seconds_per_move", "forfeits", "points", "buchholz",
)  # fmt: skip


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _as_number(value: float | None) -> str:
    return "" if value is None else f"{value:z.6f}".rstrip("0").rstrip(".")


def as_csv(results: Results) -> str:
    """One row an agent, with its score against each opponent in the last columns."""
    text = io.StringIO()
    # Quoted, because a spreadsheet that splits at semicolons could otherwise find a formula inside a name.
    rows = csv.writer(text, quoting=csv.QUOTE_ALL)
    opponents = [f"vs {standing.name}" for standing in results.standings]
    rows.writerow(["rank", "name", *_FIGURES, "score_low", "score_high", "status", "error", *opponents])
    for rank, (standing, scores) in enumerate(zip(results.standings, results.score_matrix(), strict=True), 1):
        figures = [*(getattr(standing, name) for name in _FIGURES), *standing.score_interval]
        name = _as_text(standing.name)
        rows.writerow([rank, name, *map(_as_number, figures), standing.status, "", *map(_as_number, scores)])
    for agent in results.left_out:
        blanks = [""] * (len(_FIGURES) + 2)
        rows.writerow(
            ["", _as_text(agent.name), *blanks, "left out", _as_text(agent.error), *[""] * len(opponents)]
        )
    return text.getvalue()
