"""One student's grade as the result that a Gradescope autograder returns."""

import json
from pathlib import Path
from typing import Any

from outflank.reports import agent_text
from outflank.reports.agent import AgentReports
from outflank.reports.grades import BaselineResult, RubricLine
from outflank.store.event import StoredEvent
from outflank.support.files import write_text
from outflank.support.text import counted, shorten

_LOG_CHARACTERS = 3000
_OUT_OF_TIME = "The autograder ran out of time. A baseline earns nothing unless all its games were played."


def write_result(path: Path, event: StoredEvent | None) -> None:
    """Without an event, the time ran out before the first game."""
    result = _result(event) if event else {"score": 0, "output": _OUT_OF_TIME}
    write_text(path, json.dumps({**result, "output_format": "text", "test_output_format": "text"}, indent=1))


def _result(event: StoredEvent) -> dict[str, Any]:
    reports = AgentReports(event, is_public=True)
    ((_, entrant),) = reports.owners()
    report = reports.of(entrant)
    assert report.grade
    lines = list(zip(report.grade.rubric, report.grade.baselines, strict=True))
    is_cut_short = not report.problem and any(result.games < line.games for line, result in lines)
    blocks = [
        _OUT_OF_TIME if is_cut_short else agent_text.headline(report),
        "\n".join(report.notes),
        *(
            f"{agent_text.forfeit_heading(cause)}\n{agent_text.forfeit_details(cause, report)}"
            for cause in report.forfeits
        ),
        f"It printed:\n{shorten(report.log, _LOG_CHARACTERS)}" if report.log else "",
    ]
    causes: dict[str, list[str]] = {line.name: [] for line, _ in lines}
    for game, reason in reports.own_reasons(entrant).items():
        outline = event.games.outline(game)
        assert outline
        for name in causes.keys() & {reports.shown[player].name for player in outline.players} or causes:
            causes[name].append(reason)
    scores = [
        {"name": f"Against {line.name} (%)", "value": round(100 * (result.score or 0), 1)}
        for line, result in lines
    ]
    return {
        "score": report.grade.points,
        "output": "\n\n".join(filter(None, blocks)),
        "tests": [_test(line, result, causes[line.name], report.problem) for line, result in lines],
        "leaderboard": [{"name": "Points", "value": report.grade.points}, *scores],
    }


def _test(
    line: RubricLine, result: BaselineResult, forfeits: list[str], problem: str | None
) -> dict[str, Any]:
    said = [f"It could not play: {problem}"] if problem else []
    if result.score is not None:
        said.append(f"It scored {result.score:.1%} in {result.games} of {counted(line.games, 'game')}.")
    said.append(f"{line}.")
    if forfeits:
        said.append(f"It forfeited {counted(len(forfeits), 'game')}. The first: {forfeits[0]}")
    return {
        "name": f"Against {line.name}",
        "score": result.points,
        "max_score": line.points,
        "status": "passed" if result.passed else "failed",
        "output": "\n".join(said),
        "visibility": "visible",
    }
