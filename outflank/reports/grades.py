"""From a grading event's games to each student's points. The fields are the keys of `grade --json`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from outflank.agents.spec import Submission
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
from outflank.event.settings import Settings, in_whole_groups, stored_settings
from outflank.reports.figures import Standing
from outflank.reports.warnings import about_identical, about_openings
from outflank.stats.elo import score_interval
from outflank.stats.finishes import Mean
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError
from outflank.support.text import counted


@dataclass(slots=True)
class RubricLine:
    """A score of `needs` in `games` games against the baseline `name` earns `points`."""

    name: str
    games: int
    needs: float
    points: float
    floor: float | None = None
    """From this score up to `needs`, points are earned in proportion."""

    def __str__(self) -> str:
        part = "" if self.floor is None else f", and a part of them from {100 * self.floor:g}%"
        return f"{self.points:g} points for a score of {100 * self.needs:g}% in {counted(self.games, 'game')}{part}"


@dataclass(slots=True)
class BaselineResult:
    """One student against one baseline. `too_close` is set if the score's 95% interval holds the threshold."""

    name: str
    score: float | None = None
    passed: bool = False
    too_close: bool = False
    games: int = 0
    score_interval: tuple[float, float] = (0.0, 1.0)
    points: float = 0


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
    rank: int | None = None
    """Among the students, where the points follow a ladder."""
    is_pending: bool = False
    """Set if it could play but has games left, so that its points are no grade yet."""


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
    most: float = 0
    """The points of a perfect result."""

    def to_dict(self) -> dict[str, Any]:
        document: dict[str, Any] = msgspec.to_builtins(self)
        return document


@dataclass(slots=True)
class _Tally:
    """A student's games against one baseline, and how many of the pairs scored 0, 0.5, 1, 1.5 and 2.

    With more than two seats it has the `share` of the baseline's seats that the student came before instead.
    """

    games: int = 0
    points: float = 0.0
    pairs: list[int] = field(default_factory=lambda: [0] * 5)
    share: Mean | None = None


def _whole(points: float) -> float:
    return int(points) if points == int(points) else round(points, 6)


def rubric_of(event: StoredEvent, settings: Settings, entrants: list[Entrant]) -> dict[int, RubricLine]:
    if not may_have_rubric(settings, event.player_count):
        return {}
    lines = {}
    for number, mark in baselines_among(active(entrants)).items():
        if mark.needs is not None and mark.points is not None:
            games = in_whole_groups(mark.games or settings.games, event.player_count)
            lines[number] = RubricLine(
                entrants[number].name, games, mark.needs, _whole(mark.points), mark.floor
            )
    return lines


def has_grades(event: StoredEvent) -> bool:
    entrants = event.entrants()
    return bool(rubric_of(event, stored_settings(event.settings), entrants) and latest_submissions(entrants))


def against_baselines(
    event: StoredEvent, rubric: dict[int, RubricLine], students: Iterable[int]
) -> dict[int, list[BaselineResult]]:
    if event.games.are_ranked_by_score():
        tallies = _on_the_same_seeds(event, rubric)
    else:
        tallies = _in_pairs(event) if event.player_count == 2 else _by_finishing_order(event, rubric)
    have_played_out = {
        side for met in event.games.totals() if met.given_up < met.games for side in met.players
    }
    return {
        number: [
            _result(line, tallies[number, baseline], has_played_out=number in have_played_out)
            for baseline, line in rubric.items()
        ]
        for number in students
    }


def points_of(results: list[BaselineResult]) -> float:
    return _whole(sum(result.points for result in results))


def grades_of(event: StoredEvent) -> Grades:
    """One grade for each student's latest submission. Raises if the event has no rubric."""
    with event.database.transaction(writing=False):  # a runner may be adding games
        if not has_grades(event):
            raise OutflankError(f"event {event.id} has no rubric; start one with --submissions and --config")
        entrants = event.entrants()
        rubric = rubric_of(event, stored_settings(event.settings), entrants)
        grades, students = _without_points(event, entrants, list(rubric.values()))
        results = against_baselines(event, rubric, students)
    grades.most = _whole(sum(line.points for line in rubric.values()))
    for number, student in students.items():
        student.baselines, student.points = results[number], points_of(results[number])
        if any(
            result.games < line.games for result, line in zip(results[number], rubric.values(), strict=True)
        ):
            _note_unplayed(student, entrants[number])
    return grades


def grades_by_rank(event: StoredEvent, ranked: list[Standing], first: float, last: float) -> Grades:
    """From a ladder. Points fall evenly from the first student to the last, and students who tie share theirs."""
    with event.database.transaction(writing=False):
        entrants, standings = event.entrants(), {s.name: s for s in ranked if s.rank}
        grades, students = _without_points(event, entrants, [])
    ties: dict[object, list[StudentGrade]] = defaultdict(list)
    playing = {
        version.name: student
        for number, student in students.items()
        for version in versions_of(entrants[number], entrants)
        if version.name in standings
    }
    for name, standing in standings.items():
        if student := playing.get(name):
            student.problem, student.entrant = (
                None,
                name,
            )  # a version that cannot start leaves the one before it playing
            merit = standing.points, standing.buchholz, round(_measure_of(standing), 6)
            ties[merit].append(student)
    ahead, step = 0, (first - last) / max(1, len(playing) - 1)
    for tied in ties.values():
        for student in tied:
            student.rank, student.points = (
                ahead + 1,
                _whole(round(first - step * (ahead + (len(tied) - 1) / 2), 2)),
            )
        ahead += len(tied)
    for number, student in students.items():
        if student.rank is None or grades.games_left:
            _note_unplayed(student, entrants[number])
    grades.most = _whole(first)
    return grades


def _measure_of(standing: Standing) -> float:
    return (standing.mean_score if standing.elo is None else standing.elo) or 0


def _note_unplayed(student: StudentGrade, entrant: Entrant) -> None:
    if student.problem is None:
        student.problem = (
            "it was withdrawn" if entrant.status == "withdrawn" else "it has not played all its games"
        )
        student.is_pending = True


def _without_points(
    event: StoredEvent, entrants: list[Entrant], rubric: list[RubricLine]
) -> tuple[Grades, dict[int, StudentGrade]]:
    """A row for each student, and the same rows by the entrants of their latest submissions."""
    settings, latest = stored_settings(event.settings), latest_submissions(entrants)
    forfeits = Counter(loss.loser for loss in event.games.forfeits() if loss.termination.is_forfeit)
    names = _student_names(latest, entrants, rubric)
    groups = [[names[name] for name in group] for group in identical_submissions(entrants)]
    group_of = {name: group for group in groups for name in group}
    students = {}
    for number, submission in latest.items():
        entrant, name = entrants[number], names[entrants[number].name]
        students[number] = StudentGrade(
            name=name,
            id=submission.id,
            points=0,
            problem=entrant.note if entrant.status == "left_out" else None,
            baselines=[],
            late=submission.is_late,
            forfeits=forfeits[number],
            identical_to=[other for other in group_of.get(name, []) if other != name],
            entrant=entrant.name,
            file=file_that_plays(entrant),
            notes=list(submission.notes),
        )
    grades = Grades(
        event=event.id,
        title=title_of(settings, len(active(entrants)), event.player_count),
        seed=settings.seed,
        games_left=games_left(event, settings),
        baselines=rubric,
        students=sorted(students.values(), key=lambda student: student.name.casefold()),
        warnings=[
            *about_openings(entrants, settings),
            *map(about_identical, groups),
            *(
                f"The baseline {entrants[number].name} forfeited {counted(forfeits[number], 'game')}, "
                "and so was easier to beat. `outflank report` says why."
                for number in baselines_among(entrants)
                if forfeits[number]
            ),
        ],
    )
    return grades, students


def _student_names(
    latest: dict[int, Submission], entrants: list[Entrant], rubric: list[RubricLine]
) -> dict[str, str]:
    """By the names of their latest entrants."""
    names = {entrants[number].name: versions_of(entrants[number], entrants)[0].name for number in latest}
    for number, submission in latest.items():  # an entrant has a number added if a baseline has its name
        is_like_a_baseline = any(line.name == submission.student for line in rubric)
        if is_like_a_baseline and submission.student not in names.values():
            names[entrants[number].name] = submission.student
    return names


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


def _by_finishing_order(event: StoredEvent, rubric: dict[int, RubricLine]) -> dict[tuple[int, int], _Tally]:
    """By student and baseline, which has all the other seats."""
    tallies: dict[tuple[int, int], _Tally] = defaultdict(_Tally)
    for group in event.games.totals():
        for baseline in rubric.keys() & group.players:
            for student in set(group.players) - {baseline}:
                tallies[student, baseline].games += group.games
    finishes = event.games.finishes()
    for baseline in rubric:
        for student, share in finishes.with_agent(baseline).shares().items():
            tallies[student, baseline].share = share
    return tallies


def _on_the_same_seeds(event: StoredEvent, rubric: dict[int, RubricLine]) -> dict[tuple[int, int], _Tally]:
    """Where all score alike, outscoring the baseline's own game on a seed is a win. Any partners are that baseline."""
    tallies: dict[tuple[int, int], _Tally] = defaultdict(_Tally)
    scores = {
        (lineup, place): -math.inf if is_lost else score
        for lineup, place, score, is_lost in event.games.scores_by_seed()
    }
    for ((student, *partners), place), score in scores.items():
        for baseline in rubric.keys() & (partners or rubric):
            to_beat = scores.get(((baseline, *partners), place))
            if place < rubric[baseline].games and to_beat is not None:
                tally = tallies[student, baseline]
                tally.games += 1
                tally.points += 0.5 if score == to_beat > -math.inf else score > to_beat
    return tallies


def _result(line: RubricLine, tally: _Tally, *, has_played_out: bool) -> BaselineResult:
    """A line that needs a score of 0 is not passed by a program that never gets to the end of a game."""
    if not tally.games:
        return BaselineResult(line.name)
    score = round(tally.share.value, 12) if tally.share else tally.points / tally.games
    low, high = tally.share.interval if tally.share else score_interval(score, tally.games, tally.pairs)
    counts = tally.games >= line.games and (score > 0 or has_played_out)
    passed, share = counts and score >= line.needs, 0.0
    if line.floor is not None and counts:
        share = max(0.0, (score - line.floor) / (line.needs - line.floor))
    points = line.points if passed else _whole(round(share * line.points, 2))
    return BaselineResult(
        line.name, score, passed, low < line.needs <= high, tally.games, (low, high), points
    )
