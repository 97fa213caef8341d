"""Results as plain text."""

from collections import Counter
from pathlib import Path

from outflank.reports.columns import (
    ABOUT_THE_BEST,
    Column,
    crosstable_labels,
    detail_columns,
    legend,
    main_columns,
    match_in_words,
    match_lines,
    name_of,
    parameter_table,
    rank_of,
    summary,
    verdict,
)
from outflank.reports.figures import EventFigures
from outflank.reports.forfeits import command_for
from outflank.reports.grades import BaselineResult, Grades
from outflank.support.tables import table
from outflank.support.text import counted, plain, shorten
from outflank.views.rounds import bracket_text, rounds_table

_WIDEST_CROSSTABLE = 40
_FORFEITS_SHOWN = 20
_PAIRINGS_SHOWN = 100
_BRACKET_WIDTH = 100


def as_text(results: EventFigures, *, crosstable: bool = False, database: Path | None = None) -> str:
    """With the event's `database`, a forfeit comes with the commands that examine it."""
    conclusion = "\n".join(match_lines(results))
    answer, forfeits = verdict(results) or "\n".join(match_in_words(results)), _forfeits(results, database)
    problems = [
        "" if answer else forfeits,
        "\n".join(f"{agent.name} was left out: {agent.error}" for agent in results.left_out),
        "\n".join(f"Warning: {warning}" for warning in results.warnings),
    ]
    blocks = [f"Event {results.event}: {results.title}, seed {results.settings['seed']}\n{summary(results)}"]
    if answer:
        blocks[:0] = [answer, forfeits]
    if results.tuning:
        blocks += [f"{table(*parameter_table(results))}\n{ABOUT_THE_BEST}", *problems, conclusion]
    else:
        blocks += [
            "\n".join([_standings(results, main_columns(results)), *legend(results)]),
            _standings(results, detail_columns(results)),
            _crosstable(results) if crosstable and not results.is_by_score else "",
            *_rounds(results),
            conclusion,
            *problems,
        ]
    return plain("\n\n".join(filter(None, blocks)), multiline=True)


def grades_as_text(grades: Grades) -> str:
    def cell(result: BaselineResult) -> str:
        if result.score is None:
            return "-"
        verdict = "pass" if result.passed else "part" if result.points else "fail"
        return f"{result.score:.1%} {verdict}{'?' if result.too_close else ' '}"

    rubric = [f"{line.name}: {line}." for line in grades.baselines]
    ranks = [] if rubric else ["Rank"]
    rows = [
        [
            student.name,
            f"{student.points:g}",
            *map(cell, student.baselines),
            *(str(student.rank or "-") for _ in ranks),
            str(student.forfeits or ""),
            shorten(student.file or "-", 40),
        ]
        for student in grades.students
    ]
    notes = []
    if any(result.too_close for student in grades.students for result in student.baselines):
        notes.append("? marks a score too close to its threshold to be sure: other games might turn it.")
    if any(student.forfeits for student in grades.students):
        notes.append("`outflank report --agent NAME` explains a student's forfeits.")
    headings = [
        "Student",
        f"Points of {grades.most:g}",
        *(f"{line.name} " for line in grades.baselines),
        *ranks,
        "Forfeits",
        "File",
    ]
    blocks = [
        "\n".join([f"Event {grades.event}: {grades.title}, seed {grades.seed}", *rubric]),
        "\n".join([table(headings, rows, left={0, len(headings) - 1}), *notes]),
        "\n".join(f"{s.name}: {line}" for s in grades.students for line in (s.problem, *s.notes) if line),
        "\n".join(f"Warning: {warning}" for warning in grades.warnings),
    ]
    return plain("\n\n".join(filter(None, blocks)), multiline=True)


def _standings(results: EventFigures, columns: list[Column]) -> str:
    rows = [
        [rank_of(standing), name_of(standing), *(column.cell(standing) for column in columns)]
        for standing in results.standings
    ]
    if not (rows and columns):
        return ""
    return table(["#", "Agent", *(column.heading for column in columns)], rows, left={1})


def _rounds(results: EventFigures) -> list[str]:
    shown = results.rounds[-_PAIRINGS_SHOWN:]
    if not shown:
        return []
    listing = rounds_table(shown)
    if len(shown) < len(results.rounds):
        listing += f"\nThese are the last {len(shown)} pairings; --json and --html have them all."
    return [listing, bracket_text(results.rounds, _BRACKET_WIDTH) if results.format.has_bracket else ""]


def _crosstable(results: EventFigures) -> str:
    """Each row's score in percent against the agent of each rank."""
    top = results.standings[:_WIDEST_CROSSTABLE]
    rows = [
        [label, standing.name, *("." if s is None else f"{100 * s:.0f}" for s in scores[: len(top)])]
        for label, standing, scores in zip(
            crosstable_labels(results), top, results.score_matrix(), strict=False
        )
    ]
    text = table(["#", "Score % against", *(row[0] for row in rows)], rows, left={1}) if rows else ""
    if len(top) < len(results.standings):
        text += f"\nThese are the first {len(top)} agents; --csv and --html have them all."
    return text


def _forfeits(results: EventFigures, database: Path | None) -> str:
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
    if lines and database:
        game = firsts[counts.most_common(1)[0][0]].game
        lines += [
            f"To see what happened: {command_for('report', database, results.event, game)}",
            f"To ask the agent again there: {command_for('debug', database, results.event, game)}",
        ]
    elif lines:
        lines.append("`outflank report --game N` explains any game.")
    return "\n".join(lines)
