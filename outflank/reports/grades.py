"""From a grading event's games to each student's points. The fields are the keys of `grade --json`."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import msgspec

from outflank.event.entrants import (
    active,
    baselines_among,
    file_that_plays,
    identical_submissions,
    latest_submissions,
    may_have_rubric,
    spec_of,
    versions_of,
)
from outflank.event.progress import games_left, title_of
from outflank.event.settings import Settings, stored_settings
from outflank.reports.warnings import about_identical, about_openings
from outflank.stats.elo import score_interval
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError


@dataclass(slots=True)
class RubricLine:
    """A score of `needs` in `games` games against the baseline `name` earns `points`."""

    name: str
    games: int
    needs: float
    points: float


@dataclass(slots=True)
class BaselineResult:
    """One student against one baseline. `too_close` is set if the score's 95% interval holds the threshold."""

    name: str
    score: float | None = None
    passed: bool = False
    too_close: bool = False
    games: int = 0
    score_interval: tuple[float, float] = (0.0, 1.0)


@dataclass(slots=True)
class StudentGrade:
    """The grade of a student's latest submission. `problem` says why it did not play all its games."""

    name: str
    id: str
    points: float
    problem: str | None
    baselines: list[BaselineResult]
    late: bool
    forfeits: int
    identical_to: list[str]
    entrant: str
    """The name of this version in reports."""
    file: str | None
    """The file that played."""
    notes: list[str]


@dataclass(slots=True)
class Grades:
    """A class's grades, and the rubric that gave them."""

    event: int
    title: str
    seed: int
    games_left: int
    baselines: list[RubricLine]
    students: list[StudentGrade]
    warnings: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        document: dict[str, Any] = msgspec.to_builtins(self)
        return document


@dataclass(slots=True)
class _Tally:
    """A student's games against one baseline, and how many of the pairs scored 0, 0.5, 1, 1.5 and 2."""

    games: int = 0
    points: float = 0.0
    pairs: list[int] = field(default_factory=lambda: [0] * 5)


def _whole(points: float) -> float:
    return int(points) if points == int(points) else round(points, 6)


def _rubric(event: StoredEvent, settings: Settings, entrants: list[Entrant]) -> dict[int, RubricLine]:
    if not may_have_rubric(settings, event.player_count):
        return {}
    lines = {}
    for number, mark in baselines_among(active(entrants)).items():
        if mark.needs is not None and mark.points is not None:
            games = mark.games or settings.games
            games += games % event.player_count
            lines[number] = RubricLine(entrants[number].name, games, mark.needs, _whole(mark.points))
    return lines


def has_grades(event: StoredEvent) -> bool:
    entrants = event.entrants()
    return bool(_rubric(event, stored_settings(event.settings), entrants) and latest_submissions(entrants))


def grades_of(event: StoredEvent) -> Grades:
    """One grade for each student's latest submission. Raises if the event has no rubric."""
    with event.database.transaction(writing=False):  # a runner may be adding games
        if not has_grades(event):
            raise OutflankError(f"event {event.id} has no rubric; start one with --submissions and --config")
        settings, entrants = stored_settings(event.settings), event.entrants()
        rubric = _rubric(event, settings, entrants)
        tallies = _in_pairs(event) if event.player_count == 2 else _on_the_same_seeds(event, rubric)
        forfeits = Counter(loss.loser for loss in event.games.forfeits() if loss.termination.is_forfeit)
        have_played_out = {
            side for met in event.games.totals() if met.given_up < met.games for side in met.players
        }
        title = title_of(settings, len(active(entrants)), event.player_count)
        grades = Grades(
            event.id, title, settings.seed, games_left(event, settings), list(rubric.values()), []
        )
    latest = latest_submissions(entrants)
    students = {entrants[number].name: versions_of(entrants[number], entrants)[0].name for number in latest}
    for number, submission in latest.items():  # an entrant has a number added if a baseline has its name
        is_like_a_baseline = any(line.name == submission.student for line in rubric.values())
        if is_like_a_baseline and submission.student not in students.values():
            students[entrants[number].name] = submission.student
    groups = [[students[name] for name in group] for group in identical_submissions(entrants)]
    group_of = {name: group for group in groups for name in group}
    for number, submission in latest.items():
        entrant, name = entrants[number], students[entrants[number].name]
        results = [
            _result(line, tallies[number, baseline], has_played_out=number in have_played_out)
            for baseline, line in rubric.items()
        ]
        lines = list(zip(results, rubric.values(), strict=True))
        problem = entrant.note if entrant.status == "left_out" else None
        if problem is None and any(result.games < line.games for result, line in lines):
            problem = "it has not played all its games" if entrant.status == "active" else "it was withdrawn"
        grades.students.append(
            StudentGrade(
                name=name,
                id=submission.id,
                points=_whole(sum(line.points for result, line in lines if result.passed)),
                problem=problem,
                baselines=results,
                late=submission.is_late,
                forfeits=forfeits[number],
                identical_to=[other for other in group_of.get(name, []) if other != name],
                entrant=entrant.name,
                file=file_that_plays(entrant),
                notes=list(submission.notes),
            )
        )
    grades.students.sort(key=lambda student: student.name.casefold())
    grades.warnings = [*about_openings(entrants, settings), *map(about_identical, groups)]
    return grades


def check_harness_works(event: StoredEvent) -> None:
    """Raises if nobody finished a game, and most students failed in one way, as they do when an adapter is wrong."""
    entrants = event.entrants()
    specs = {number: spec_of(entrants[number]) for number in latest_submissions(entrants)}
    tried = [number for number, spec in specs.items() if spec.harness and spec.target]
    if any(met.given_up < met.games for met in event.games.totals() if set(tried) & set(met.players)):
        return
    reasons = {loss.loser: loss.reason for loss in event.games.forfeits()}
    causes = [reasons.get(number) or entrants[number].note for number in tried]
    # The place of a missing import differs from student to student.
    alike = Counter(cause.partition(" (")[0] for cause in causes if cause).most_common(1)
    if alike and alike[0][1] > max(1, len(tried) / 2):
        cause = next(cause for cause in causes if cause.startswith(alike[0][0]))
        raise OutflankError(
            f"no student finished a game, and {alike[0][1]} of {len(tried)} failed in the same way: {cause}\n"
            "So no grades are given. Check the rubric's adapter, provide, python and clock, and run the same command "
            f"again. To see the grades all the same: outflank grade --event {event.id}"
        )


def _in_pairs(event: StoredEvent) -> dict[tuple[int, int], _Tally]:
    """By student and baseline."""
    tallies: dict[tuple[int, int], _Tally] = defaultdict(_Tally)
    for student, baseline, games, points, times in event.games.samples():
        tally = tallies[student, baseline]
        tally.games, tally.points = tally.games + games * times, tally.points + points * times
        if games == 2:
            tally.pairs[int(2 * points)] += times
    return tallies


def _on_the_same_seeds(event: StoredEvent, rubric: dict[int, RubricLine]) -> dict[tuple[int, int], _Tally]:
    """In a game for one player, outscoring the baseline on a seed is a win."""
    tallies: dict[tuple[int, int], _Tally] = defaultdict(_Tally)
    scores = {
        (entrant, place): -math.inf if is_lost else score
        for entrant, place, score, is_lost in event.games.scores_by_seed()
    }
    for (student, place), score in scores.items():
        for baseline, line in rubric.items():
            if place < line.games and (to_beat := scores.get((baseline, place))) is not None:
                tally = tallies[student, baseline]
                tally.games += 1
                tally.points += 0.5 if score == to_beat > -math.inf else score > to_beat
    return tallies


def _result(line: RubricLine, tally: _Tally, *, has_played_out: bool) -> BaselineResult:
    """A line that needs a score of 0 is not passed by a program that never gets to the end of a game."""
    if not tally.games:
        return BaselineResult(line.name)
    score = tally.points / tally.games
    low, high = score_interval(score, tally.games, tally.pairs)
    passed = tally.games >= line.games and score >= line.needs and (score > 0 or has_played_out)
    return BaselineResult(line.name, score, passed, low < line.needs <= high, tally.games, (low, high))
