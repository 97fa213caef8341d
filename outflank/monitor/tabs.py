"""The monitor's tables. Each is a list of lines whose first is its heading."""

from rich.text import Text

from outflank.monitor import wording
from outflank.monitor.graph import plot
from outflank.monitor.layout import Lines, as_lines, fit
from outflank.monitor.state import View
from outflank.protocol.messages import StandingRow
from outflank.stats.elo import win_rate
from outflank.support.tables import table
from outflank.support.text import shorten


def _rate(tally: StandingRow, form: str) -> str:
    record = (tally.wins, tally.draws, tally.losses)
    return format(win_rate(*record), form) if any(record) else "-"


def sidebar(view: View, width: int, height: int) -> Lines:
    tallies = view.status.standings[: max(1, height * 2 // 3 - 1)]
    records = [f"{tally.wins}-{tally.draws}-{tally.losses}" for tally in tallies]
    record_width = max([5, *map(len, records)])
    name_width = width - record_width - 6
    lines = [Text(f"{fit('Standings', name_width)} {'W-D-L':>{record_width}}", "bold")]
    for tally, record in zip(tallies, records, strict=True):
        lines.append(Text(f"{fit(tally.name, name_width)} {record:>{record_width}} {_rate(tally, '.0%'):>4}"))
    if view.recent:
        lines += [Text(), Text("Latest", "bold")]
        lines += [Text(fit(wording.result_line(result), width)) for result in reversed(view.recent)]
    return lines[:height]


def standings(view: View, width: int, height: int) -> Lines:
    rows = [
        [
            str(rank),
            shorten(t.name, max(10, width - 45)),
            str(t.wins),
            str(t.draws),
            str(t.losses),
            _rate(t, ".1%"),
        ]
        for rank, t in enumerate(view.status.standings, 1)
    ]
    return as_lines(
        table(["#", "Agent", "Wins", "Draws", "Losses", "Win rate"], rows, left={1}), heading=True
    )


def crosstable(view: View, width: int, height: int) -> Lines:
    status = view.status
    count = min(len(status.crosstable), len(status.standings))
    shown = min(count, max(1, (width - 22) // 5))
    rows = [
        [
            str(rank),
            shorten(tally.name, 16),
            *(["." if s is None else f"{100 * s:.0f}" for s in row] + ["."] * shown)[:shown],
        ]
        for rank, (tally, row) in enumerate(zip(status.standings, status.crosstable, strict=False), 1)
    ]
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
