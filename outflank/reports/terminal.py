"""Results as plain text."""

from collections import Counter

from outflank.reports.columns import (
    Column,
    detail_columns,
    legend,
    main_columns,
    match_lines,
    name_of,
    summary,
)
from outflank.reports.figures import EventFigures
from outflank.support.tables import table
from outflank.support.text import counted, plain, shorten

_WIDEST_CROSSTABLE = 40
_FORFEITS_SHOWN = 20


def as_text(results: EventFigures, *, crosstable: bool = False) -> str:
    blocks = [
        f"Event {results.event}: {results.title}, seed {results.settings['seed']}\n{summary(results)}",
        "\n".join([_standings(results, main_columns(results)), *legend(results)]),
        _standings(results, detail_columns(results)),
        _crosstable(results) if crosstable and results.players == 2 else "",
        "\n".join(match_lines(results)),
        _forfeits(results),
        "\n".join(f"{agent.name} was left out: {agent.error}" for agent in results.left_out),
        "\n".join(f"Warning: {warning}" for warning in results.warnings),
    ]
    return plain("\n\n".join(filter(None, blocks)), multiline=True)


def _standings(results: EventFigures, columns: list[Column]) -> str:
    rows = [
        [str(rank), name_of(standing), *(column.cell(standing) for column in columns)]
        for rank, standing in enumerate(results.standings, 1)
    ]
    if not (rows and columns):
        return ""
    return table(["#", "Agent", *(column.heading for column in columns)], rows, left={1})


def _crosstable(results: EventFigures) -> str:
    """Each row's score in percent against the agent of each rank."""
    top = results.standings[:_WIDEST_CROSSTABLE]
    rows = [
        [str(rank), standing.name, *("." if s is None else f"{100 * s:.0f}" for s in scores[: len(top)])]
        for rank, (standing, scores) in enumerate(zip(top, results.score_matrix(), strict=False), 1)
    ]
    text = table(["#", "Score % against", *(row[0] for row in rows)], rows, left={1}) if rows else ""
    if len(top) < len(results.standings):
        text += f"\nThese are the first {len(top)} agents; --csv and --html have them all."
    return text


def _forfeits(results: EventFigures) -> str:
    """One line for each agent and kind of fault, with its first case."""
    counts = Counter((forfeit.agent, forfeit.termination) for forfeit in results.forfeits)
    firsts = {(forfeit.agent, forfeit.termination): forfeit for forfeit in reversed(results.forfeits)}
    lines = []
    for kind, count in counts.most_common(_FORFEITS_SHOWN):
        first = firsts[kind]
        lines.append(
            f"{first.agent} forfeited {counted(count, 'game')} ({first.termination}). "
            f"Game {first.game}: {plain(shorten(first.reason, 200))}"
        )
    if len(counts) > _FORFEITS_SHOWN:
        lines.append("There are more; --json lists them all.")
    return "\n".join([*lines, "`outflank report --game N` explains any game."]) if lines else ""
