"""Standings, crosstable and grades as CSV."""

import csv
import io
from pathlib import Path

from outflank.reports.figures import EventFigures
from outflank.reports.grades import Grades
from outflank.support.files import write_text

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
_SEARCH_FIGURES = ("mean_depth", "nodes_per_second", "longest_move", "tokens", "illegal_answers")


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _as_number(value: float | None) -> str:
    return "" if value is None else f"{value:z.6f}".rstrip("0").rstrip(".")


def as_csv(results: EventFigures) -> str:
    headings, *rows = _rows_by_score(results) if results.is_by_score else _rows_by_rating(results)
    for agent in results.left_out:
        cells = {"name": _as_text(agent.name), "status": "left out", "error": _as_text(agent.error)}
        rows.append([cells.get(heading, "") for heading in headings])
    return _written([headings, *rows])


def grades_as_csv(grades: Grades) -> str:
    """A row for each student."""
    headings = ["id", "name", "points", "problem", "late", "too_close", "identical_to", "forfeits"]
    headings += [_as_text(f"{line.name} {part}") for line in grades.baselines for part in ("score", "passed")]
    ranks = [] if grades.baselines else ["rank"]
    rows = [[*headings, *ranks, "file", "notes"]]
    for student in grades.students:
        close = [result.name for result in student.baselines if result.too_close]
        texts = [
            student.problem or "",
            "yes" if student.late else "",
            "; ".join(close),
            "; ".join(student.identical_to),
        ]
        row = [
            _as_text(student.id),
            _as_text(student.name),
            _as_number(student.points),
            *map(_as_text, texts),
        ]
        row.append(str(student.forfeits))
        for result in student.baselines:
            row += [_as_number(result.score), "yes" if result.passed else "no"]
        row += [str(student.rank or "") for _ in ranks]
        rows.append([*row, _as_text(student.file or ""), _as_text(" ".join(student.notes))])
    return _written(rows)


def _written(rows: list[list[str]]) -> str:
    text = io.StringIO()
    # Quoted, because a spreadsheet that splits at semicolons could otherwise find a formula inside a name.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def write_csv(path: Path, text: str) -> None:
    write_text(path, text if text.isascii() else f"\ufeff{text}")  # Excel needs the mark to read UTF-8


def _rows_by_rating(results: EventFigures) -> list[list[str]]:
    """The headings, and one row an agent, with its figures and its score against each opponent."""
    opponents = [f"vs {standing.name}" for standing in results.standings]
    later = [
        "los",
        *_SEARCH_FIGURES,
        *([] if results.has_colors else ["mean_score", "mean_score_error", "mean_place"]),
    ]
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
            *later,
        ]
    ]
    for standing, scores in zip(results.standings, results.score_matrix(), strict=True):
        figures = [*(getattr(standing, name) for name in _FIGURES), *standing.score_interval]
        cells = [
            str(standing.rank or ""),
            _as_text(standing.name),
            *map(_as_number, figures),
            standing.status,
            "",
        ]
        last = (_as_number(getattr(standing, name)) for name in later)
        rows.append([*cells, *map(_as_number, scores), standing.elo_bound or "", *last])
    return rows


def _rows_by_score(results: EventFigures) -> list[list[str]]:
    names = ["games", "mean_score", "mean_score_error", "seconds_per_move", "moves_per_second", "forfeits"]
    names += _SEARCH_FIGURES
    tiles = [tile for standing in results.standings[:1] for tile in standing.tile_rates or ()]
    rows = [["rank", "name", *names, "status", "error", *(f"reached {tile}" for tile in tiles)]]
    for standing in results.standings:
        figures = [_as_number(getattr(standing, name)) for name in names]
        rates = map(_as_number, (standing.tile_rates or {}).values())
        rows.append(
            [str(standing.rank or ""), _as_text(standing.name), *figures, standing.status, "", *rates]
        )
    return rows
