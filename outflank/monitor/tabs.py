"""The monitor's tables. Each is a list of lines whose first is its heading."""

from rich.text import Text

from outflank.monitor.graph import plot
from outflank.protocol.messages import StandingRow
from outflank.stats.elo import win_rate
from outflank.support.tables import table
from outflank.support.text import shorten
from outflank.views import wording
from outflank.views.live import View
from outflank.views.rounds import bracket_text, rounds_table
from outflank.views.text_lines import Lines, as_lines, fit, fit_name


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


def sidebar(view: View, width: int, height: int) -> Lines:
    rows = view.status.standings[: max(1, height * 2 // 3 - 1)]
    if _is_solo(view):
        heading, figures = "Mean score", [_mean_score(row) for row in rows]
    elif _has_points(view):
        heading, figures = "W-D-L  Pts", [f"{r.wins}-{r.draws}-{r.losses} {r.points or 0:4g}" for r in rows]
    else:
        heading = "W-D-L     "
        figures = [f"{row.wins}-{row.draws}-{row.losses} {_rate(row, '.0%'):>4}" for row in rows]
    room = max(map(len, [heading, *figures]))
    lines = [Text(f"{fit('Standings', width - room - 1)} {heading:>{room}}", "bold")]
    for row, figure in zip(rows, figures, strict=True):
        lines.append(Text(f"{fit_name(row.name, width - room - 1)} {figure:>{room}}"))
    if view.recent:
        lines += [Text(), Text("Latest", "bold")]
        lines += [Text(fit(wording.result_line(result), width)) for result in reversed(view.recent)]
    return lines[:height]


def standings(view: View, width: int, height: int) -> Lines:
    headings = ["Games", "Mean score"] if _is_solo(view) else ["Wins", "Draws", "Losses", "Win rate"]
    if _has_points(view):
        headings.append("Points")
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
                f"{row.points or 0:g}",
            ]
        cells = [str(rank), shorten(row.name, max(10, width - 48)), *figures, "", "", ""]
        rows.append(cells[: 2 + len(headings)])
    return as_lines(table(["#", "Agent", *headings], rows, left={1}), heading=True)


def crosstable(view: View, width: int, height: int) -> Lines:
    if _is_solo(view):
        return [Text("The agents play alone in this game, so there is no crosstable.")]
    status = view.status
    shown = min(len(status.crosstable), len(status.standings), max(1, (width - 22) // 5))
    rows = []
    for rank, (standing, scores) in enumerate(zip(status.standings, status.crosstable, strict=False), 1):
        cells = ["." if score is None else f"{100 * score:.0f}" for score in scores[:shown]]
        cells += ["."] * (shown - len(cells))
        rows.append([str(rank), shorten(standing.name, 16), *cells])
    ranks = map(str, range(1, shown + 1))
    return as_lines(table(["#", "Score % against", *ranks], rows, left={1}), heading=True)


def sprt(view: View, width: int, height: int) -> Lines:
    if (test := view.status.test) is None:
        return [Text("This event is not an SPRT. `outflank match A B --sprt 0,5` starts one.")]
    return [
        Text(fit(f"LLR {test.llr:.2f}, {test.model} Elo [{test.elo0:g}, {test.elo1:g}]", width), "bold"),
        Text(f"It passes at {test.upper:.2f} and fails at {test.lower:.2f}."),
        Text(f"Pairs that scored 0, 0.5, 1, 1.5 and 2 points: {test.pairs}"),
        Text(),
        *as_lines(plot({"*": view.llrs}, width - 1, height - 4, levels=[test.lower, 0, test.upper])),
    ]


def faults(view: View, width: int, height: int) -> Lines:
    rows = [
        [str(f.game), shorten(f.name, 20), f.termination, f.reason] for f in reversed(view.status.forfeits)
    ]
    if not rows:
        return [Text("No agent has forfeited a game.")]
    return as_lines(table(["Game", "Agent", "Fault", "Reason"], rows, left={1, 2, 3}), heading=True)


def rounds(view: View, width: int, height: int) -> Lines:
    """The newest round first, under the bracket if there is one."""
    if not (pairings := view.status.rounds):
        return [Text("Only Swiss and knockout events have rounds. `--format swiss` starts one.")]
    newest_first = sorted(pairings, key=lambda pairing: -pairing.round)
    listing = as_lines(rounds_table(newest_first, max(10, width // 6)), heading=True)
    if not view.status.is_knockout:
        return listing
    return [*as_lines(bracket_text(pairings, width), heading=True), Text(), *listing]
