"""One agent's report in words and tables, for the terminal and for its page."""

from dataclasses import replace
from textwrap import indent
from typing import TypeAlias

from outflank.games.terms import Termination, outcome_of
from outflank.reports import columns
from outflank.reports.agent import AgentReport, AgentReports, ForfeitCause, Grade, Troubles
from outflank.reports.figures import EventFigures
from outflank.reports.grades import BaselineResult, RubricLine
from outflank.store.rows import Entrant
from outflank.support.tables import table
from outflank.support.text import counted, listed, plain, shorten

_LOG_CHARACTERS_IN_A_TERMINAL = 2_000
_GAMES_LISTED = 40

Table: TypeAlias = tuple[list[str], list[list[str]]]


def headline(report: AgentReport) -> str:
    most = sum(line.points for line in report.grade.rubric) if report.grade else 0
    if report.problem:
        return f"{f'0 of {most:g} points. ' if report.grade else ''}It could not play: {report.problem}"
    if report.grade and (left := sum(map(_games_left, report.grade.rubric, report.grade.baselines))):
        return f"There is no grade yet, because it has {counted(left, 'game')} still to play."
    if report.grade:
        return f"{report.grade.points:g} of {most:g} points."
    if report.standing and report.standing.rank:
        return f"Rank {report.standing.rank} of {report.agents_ranked}."
    return "It plays no more, and takes no rank."


def _games_left(line: RubricLine, result: BaselineResult) -> int:
    return max(0, line.games - result.games)


def tables(report: AgentReport, reports: AgentReports) -> list[Table]:
    """Headings and rows, the same for the terminal and the page."""
    found = [_grade_table(report.grade, has_played=not report.problem)] if report.grade else []
    if report.standing is None:
        return found
    own = replace(reports.heading, standings=[report.standing])
    for shown in (columns.main_columns(own), columns.detail_columns(own)):
        cells = {column.heading: column.cell(report.standing) for column in shown if column.heading != "LOS"}
        if cells := {heading: cell for heading, cell in cells.items() if cell != "-"}:
            found.append((list(cells), [list(cells.values())]))
    if report.opponents:
        rows = [
            [m.opponent, str(m.wins), str(m.draws), str(m.losses), f"{m.score:.1%}"] for m in report.opponents
        ]
        headings = ["Wins", "Draws", "Losses", "Win rate"]
        if reports.heading.players > 2:  # a game counts once for each of the opponent's seats
            headings = ["Came before it", "Tied", "Came after it", "Share"]
        found.append((["Opponent", *headings], rows))
    return found


def _about_the_score(event: EventFigures) -> str:
    if event.is_by_score:
        how = (
            "played the games alone"
            if event.players == 1
            else "played the games with the baseline as partner"
        )
        return (
            f"Your agent and the baseline each {how}. The score is the share of them in which yours "
            "ended with more than the baseline did in its game of the same number, and a tie counts half."
        )
    if event.players == 2:
        return "The score is the share of the games that your agent won against the baseline. A draw is half a win."
    return "The baseline had all the other seats. The score is the share of them that yours came before. A tie is half."


def explanation(report: AgentReport, event: EventFigures) -> list[str]:
    """How to read the table of a grade."""
    if not report.grade:
        return []
    sentences = [
        _about_the_score(event),
        "A score that reaches the column Needs earns all of that line's points"
        + (
            ", and one above the column From earns a part."
            if _has_floors(report.grade)
            else ", and a lower one earns none."
        ),
    ]
    if not report.problem:
        sentences.append(
            "The column 95% has the range in which the score would probably lie after very many games."
        )
    if any(result.too_close for result in report.grade.baselines):
        sentences.append(
            '"Too close to be sure" means that this range holds the score that is needed, so other games might have '
            "turned the result. The points follow the games that were played."
        )
    return sentences


def _has_floors(grade: Grade) -> bool:
    return any(line.floor is not None for line in grade.rubric)


def _grade_table(grade: Grade, *, has_played: bool) -> Table:
    rows = []
    for line, result in zip(grade.rubric, grade.baselines, strict=True):
        low, high = result.score_interval
        score = (
            ["-", "-"]
            if result.score is None
            else [f"{result.score:.1%}", f"{100 * low:.0f}-{100 * high:.0f}%"]
        )
        verdict = ("pass" if result.passed else "part" if result.points else "fail") + (
            ", too close to be sure" if result.too_close else ""
        )
        points = f"{result.points:g} of {line.points:g}"
        if not has_played:
            verdict = "not played"
        elif _games_left(line, result):
            points, verdict = "-", "not finished"
        floor = ["-" if line.floor is None else f"{100 * line.floor:g}%"] * _has_floors(grade)
        rows.append([line.name, str(result.games), *score, *floor, f"{100 * line.needs:g}%", points, verdict])
    return [
        "Baseline",
        "Games",
        "Score",
        "95%",
        *["From"] * _has_floors(grade),
        "Needs",
        "Points",
        "Result",
    ], rows


def forfeit_heading(cause: ForfeitCause) -> str:
    games = f"game{'s' if len(cause.games) > 1 else ''} {listed(cause.games, 8)}"
    example = f", for reasons like that of game {cause.games[0]}" if cause.reasons_differ else ""
    return f"Forfeited {games} ({cause.termination}){example}: {cause.evidence.reason}"


def forfeit_details(cause: ForfeitCause, report: Troubles) -> str:
    legal = cause.evidence.legal_moves and f"Legal moves: {cause.evidence.legal_moves}"
    parts = [cause.evidence.traceback, f"The last position of game {cause.games[0]}:", cause.diagram, legal]
    if report.is_program and cause.evidence.exchanges:
        parts.append(f"The last lines to (>) and from (<) the program:\n{cause.evidence.exchanges}")
    if report.is_program and cause.termination == Termination.TIME:
        parts.insert(0, "A program must flush its output after each move, or the move never arrives.")
    return plain("\n".join(filter(None, parts)), multiline=True)


def as_text(reports: AgentReports, entrant: Entrant) -> str:
    report = reports.of(entrant)
    seed = "" if report.seed is None else f", seed {report.seed}"
    blocks = [
        f"{report.name} in event {report.event}: {report.title}{seed}\n{headline(report)}",
        "\n".join(report.notes),
        *(table(headings, rows) for headings, rows in tables(report, reports)),
        "\n".join(explanation(report, reports.heading)),
        _games(reports, reports.shown_version(entrant)),
        *_troubles(report),
        *(block for old in report.earlier for block in [f"The earlier version {old.name}:", *_troubles(old)]),
    ]
    return plain("\n\n".join(filter(None, blocks)), multiline=True)


def _troubles(report: Troubles) -> list[str]:
    return [
        *(
            f"{forfeit_heading(cause)}\n{indent(forfeit_details(cause, report), '  ')}"
            for cause in report.forfeits
        ),
        f"{counted(report.more_forfeits, 'more game')} were forfeited." if report.more_forfeits else "",
        f"Log:\n{indent(shorten(report.log, _LOG_CHARACTERS_IN_A_TERMINAL), '  ')}" if report.log else "",
    ]


def _games(reports: AgentReports, entrant: Entrant) -> str:
    """Their numbers by result, for `report --game` and `replay`."""
    won, drew, lost = (
        ("Came first in", "Shared first in", "Came later in")
        if reports.heading.players > 2
        else ("Won", "Drew", "Lost")
    )
    by_result: dict[str, list[int]] = {won: [], drew: [], lost: [], "Played": []}
    for game in reports.event.games.of_entrants([entrant.number]).outlines(1, entrant.number):
        own = max(
            outcome_of(game.places, seat) for seat, at in enumerate(game.players) if at == entrant.number
        )
        by_result["Played" if reports.heading.is_by_score else (drew, won, lost)[own]].append(game.number)
    lines = [f"{result} {listed(games, _GAMES_LISTED)}." for result, games in by_result.items() if games]
    return "\n".join(["Its games, which `outflank report --game N` shows:", *lines]) if lines else ""
