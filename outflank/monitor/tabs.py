"""The monitor's tables. Each is a list of lines whose first is its heading."""

from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text

from outflank.monitor.graph import plot
from outflank.monitor.terminal import Terminal
from outflank.protocol.messages import StandingRow
from outflank.stats.elo import win_rate
from outflank.support.tables import table
from outflank.support.text import shorten
from outflank.views import wording
from outflank.views.live import View
from outflank.views.rounds import bracket_text, rounds_table
from outflank.views.text_lines import Lines, as_lines, fit, fit_name

_BAR_COLOR = "#0087d7"
_WIDTH_WITH_RECORDS = 36


def _rate(row: StandingRow, form: str) -> str:
    record = (row.wins, row.draws, row.losses)
    return format(win_rate(*record), form) if any(record) else "-"


def _is_solo(view: View) -> bool:
    return any(row.scores for row in view.status.standings)


def _has_points(view: View) -> bool:
    return any(row.points is not None for row in view.status.standings)


def _mean_score(row: StandingRow) -> str:
    games, mean = row.scores or (0, 0.0)
    return f"{mean:z,.1f}" if games else "-"


def _rating(row: StandingRow) -> tuple[str, str]:
    """Its Elo and the half width of its interval."""
    if row.rating is None:
        return "-", "-"
    return f"{wording.BOUND_MARKS[row.bound]}{row.rating[0]:+z.0f}", f"{row.rating[1]:.0f}"


def _intervals(rows: list[StandingRow], width: int, terminal: Terminal) -> Lines:
    """Each rating's interval as a bar, all on one scale."""
    ends = [row.rating[0] + side * row.rating[1] for row in rows if row.rating for side in (-1, 1)]
    low, high = min(ends, default=0), max(ends, default=0)
    (left, line, right, point), bars = "|-|o" if terminal.ascii else "├─┤●", []
    for row in rows:
        cells = [" "] * width
        if row.rating and width > 0:
            elo, error = row.rating
            first, at, last = (
                round((width - 1) * (x - low) / (high - low or 1)) for x in (elo - error, elo, elo + error)
            )
            cells[first : last + 1] = line * (last + 1 - first)
            cells[first], cells[last] = (
                "<" if row.bound == "upper" else left,
                ">" if row.bound == "lower" else right,
            )
            cells[at] = point
        bars.append(Text("".join(cells), _BAR_COLOR if terminal.color else ""))
    return bars


def sidebar(view: View, width: int, height: int, terminal: Terminal) -> Lines:
    rows = view.status.standings[: max(1, height * 2 // 3 - 1)]
    if _is_solo(view):
        columns = {"Mean score": list(map(_mean_score, rows))}
    else:
        columns = {"Elo": [_rating(row)[0] for row in rows], "+/-": [_rating(row)[1] for row in rows]}
        if _has_points(view):
            columns = {"Pts": [f"{row.points or 0:g}" for row in rows], **columns}
        if width >= _WIDTH_WITH_RECORDS:
            columns = {"W-D-L": [f"{row.wins}-{row.draws}-{row.losses}" for row in rows], **columns}
    widths = [
        max(map(len, [heading, *cells])) + 1 + (width > _WIDTH_WITH_RECORDS)
        for heading, cells in columns.items()
    ]
    figures = [
        "".join(cell.rjust(room) for cell, room in zip(cells, widths, strict=True))
        for cells in (columns, *zip(*columns.values(), strict=True))
    ]
    lines = [Text(fit("Standings", width - sum(widths)) + figures[0], "bold")]
    has_bars = 2 * len(rows) <= height * 2 // 3 and not _is_solo(view)
    for row, own, bar in zip(rows, figures[1:], _intervals(rows, width, terminal), strict=True):
        lines += [Text(fit_name(row.name, width - sum(widths)) + own), *[bar] * has_bars]
    if view.recent:
        lines += [Text(), Text("Latest", "bold")]
        latest = list(reversed(view.recent))[: max(0, height - len(lines))]
        lines += [Text(fit_name(wording.result_line(result), width)) for result in latest]
    return lines


def standings(view: View, width: int, height: int, terminal: Terminal) -> Lines:
    headings = (
        ["Games", "Mean score"] if _is_solo(view) else ["Wins", "Draws", "Losses", "Win rate", "Elo", "+/-"]
    )
    has_means = any(row.mean_score is not None for row in view.status.standings)
    headings += ["Points"] * _has_points(view) + ["Mean score"] * has_means
    rows = []
    for rank, row in enumerate(view.status.standings, 1):
        if row.scores:
            figures = [str(row.scores[0]), _mean_score(row)]
        else:
            figures = [
                str(row.wins),
                str(row.draws),
                str(row.losses),
                _rate(row, ".1%"),
                *_rating(row),
                *[f"{row.points or 0:g}"] * _has_points(view),
                "-" if row.mean_score is None else f"{row.mean_score:z,.2f}",
            ]
        cells = [str(rank), shorten(row.name, max(10, width - 62)), *figures, "", "", ""]
        rows.append(cells[: 2 + len(headings)])
    return as_lines(table(["#", "Agent", *headings], rows, left={1}), heading=True)


def crosstable(view: View, width: int, height: int, terminal: Terminal) -> Lines:
    status = view.status
    shown = min(len(status.crosstable), len(status.standings), max(1, (width - 22) // 5))
    rows = []
    for rank, (standing, scores) in enumerate(zip(status.standings, status.crosstable, strict=False), 1):
        cells = ["." if score is None else f"{100 * score:.0f}" for score in scores[:shown]]
        cells += ["."] * (shown - len(cells))
        rows.append([str(rank), shorten(standing.name, 16), *cells])
    ranks = map(str, range(1, shown + 1))
    return as_lines(table(["#", "Score % against", *ranks], rows, left={1}), heading=True)


def sprt(view: View, width: int, height: int, terminal: Terminal) -> Lines:
    test = view.status.test
    assert test
    return [
        Text(fit(f"LLR {test.llr:.2f}, {test.model} Elo [{test.elo0:g}, {test.elo1:g}]", width), "bold"),
        Text(f"It passes at {test.upper:.2f} and fails at {test.lower:.2f}."),
        Text(f"Pairs that scored 0, 0.5, 1, 1.5 and 2 points: {test.pairs}"),
        Text(),
        *plot({"*": view.llrs}, width - 1, height - 4, [test.lower, 0, test.upper], terminal),
    ]


def faults(view: View, width: int, height: int, terminal: Terminal) -> Lines:
    rows = [
        [str(f.game), shorten(f.name, 20), f.termination, f.reason] for f in reversed(view.status.forfeits)
    ]
    return as_lines(table(["Game", "Agent", "Fault", "Reason"], rows, left={1, 2, 3}), heading=True)


def rounds(view: View, width: int, height: int, terminal: Terminal) -> Lines:
    """The newest round first, under the bracket if there is one."""
    pairings = view.status.rounds or []
    newest_first = sorted(pairings, key=lambda pairing: -pairing.round)
    listing = as_lines(rounds_table(newest_first, max(10, width // 6)), heading=True)
    if not view.status.is_knockout:
        return listing
    return [*as_lines(bracket_text(pairings, width), heading=True), Text(), *listing]


class Table(NamedTuple):
    """One tab: what draws it, and whether the event has anything to show there."""

    draw: Callable[[View, int, int, Terminal], Lines]
    applies: Callable[[View], object]


TABLES = {
    "Standings": Table(standings, lambda view: True),
    "Crosstable": Table(crosstable, lambda view: len(view.status.standings) > 2 and not _is_solo(view)),
    "SPRT": Table(sprt, lambda view: view.status.test),
    "Faults": Table(faults, lambda view: view.status.forfeits),
    "Rounds": Table(rounds, lambda view: view.status.rounds),
}
