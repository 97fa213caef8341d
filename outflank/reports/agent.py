"""One agent's own part of an event: its results, games, forfeits and log. It holds nothing private of another's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TypeVar

import msgspec

from outflank.event.entrants import (
    STOPPED,
    file_that_plays,
    how_it_was_read,
    latest_submissions,
    spec_of,
    versions_of,
)
from outflank.event.public import public_entrants
from outflank.execution import incidents
from outflank.execution.processes.logs import log_folder, logs_of
from outflank.reports.figures import Encounter, EventFigures, Forfeit, Standing
from outflank.reports.forfeits import CAUSES_SHOWN, causes_by_agent, games_of
from outflank.reports.grades import BaselineResult, RubricLine, grades_of, has_grades
from outflank.reports.standings import results_of
from outflank.results.game import Evidence
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.support.errors import unknown
from outflank.support.text import counted, plain, shorten

_LOG_CHARACTERS = 50_000
_EARLIER_VERSIONS = 10
_TEMPORARY_FOLDER = re.compile(r'"[^"\n]{0,300}?[/\\]submission[/\\]')


@dataclass(slots=True)
class ForfeitCause:
    """The games that an agent forfeited for one reason, with the evidence and the last position of the first."""

    termination: str
    games: list[int]
    evidence: Evidence
    diagram: str
    reasons_differ: bool = False
    """In a move or a number."""


@dataclass(slots=True)
class Grade:
    """A student's points, and their result for each line of the rubric."""

    points: float
    rubric: list[RubricLine]
    baselines: list[BaselineResult]


@dataclass(slots=True, kw_only=True)
class Troubles:
    """The forfeits and the log of one version of an agent."""

    name: str
    is_program: bool = False
    """Whether it is an outside program, and not Python."""
    forfeits: list[ForfeitCause] = field(default_factory=list)
    more_forfeits: int = 0
    """Games that were forfeited for other reasons than those listed."""
    log: str = ""


@dataclass(slots=True, kw_only=True)
class AgentReport(Troubles):
    """What `report --agent` shows. `problem` says why it could not play, and `standing` is then None."""

    event: int
    title: str
    seed: int
    problem: str | None
    standing: Standing | None
    agents_ranked: int
    grade: Grade | None
    opponents: list[Encounter]
    file: str | None
    """For a submission, the file that plays."""
    notes: list[str] = field(default_factory=list)
    earlier: list[Troubles] = field(default_factory=list)
    """A student's earlier versions that forfeited or printed something, the newest first."""

    def to_dict(self) -> dict[str, Any]:
        document: dict[str, Any] = msgspec.to_builtins(self)
        return document


Version = TypeVar("Version", bound=Troubles)


class AgentReports:
    """Holds what the reports of all an event's agents share. `of` makes one of them."""

    def __init__(self, event: StoredEvent, public: EventFigures | None = None) -> None:
        """For reports that go to students, give the event's `public` results, by which the others are then shown."""
        self.event, self.results, self.entrants = event, public or results_of(event), event.entrants()
        self.shown = public_entrants(self.entrants, event.rules.kind) if public else self.entrants
        """The entrants, with the names that the reports use."""
        self._standings = {standing.name: standing for standing in self.results.standings}
        self._grades = grades_of(event) if has_grades(event) else None
        self._losses = [loss for loss in event.games.forfeits() if loss.termination.is_forfeit]
        self._causes = causes_by_agent(
            Forfeit(loss.game, self.entrants[loss.loser].name, loss.termination.value, loss.reason)
            for loss in self._losses
        )
        self._encounters: dict[str, list[Encounter]] = defaultdict(list)
        for met in self.results.crosstable:
            self._encounters[met.agent].append(met)
            self._encounters[met.opponent].append(
                Encounter(met.opponent, met.agent, met.losses, met.draws, met.wins)
            )
        self._incidents = event.incidents()

    def owners(self) -> Iterator[tuple[str, Entrant]]:
        """Each student's name and latest submission; or, in an event without any, each agent that was not replaced."""
        if latest := latest_submissions(self.entrants):
            for number in latest:
                yield versions_of(self.entrants[number], self.entrants)[0].name, self.entrants[number]
        else:
            yield from ((entrant.name, entrant) for entrant in self.entrants if entrant.successor is None)

    def find(self, name: str) -> Entrant:
        """A student's name stands for their latest submission."""
        known = {entrant.name: entrant for entrant in self.entrants} | dict(self.owners())
        if name not in known:
            raise unknown("agent", name, known)
        return known[name]

    def shown_version(self, entrant: Entrant) -> Entrant:
        """In a ladder, the version before one that cannot start plays on. A grade is for the latest alone."""
        *earlier, _ = versions_of(entrant, self.entrants)
        return earlier[-1] if earlier and entrant.status == "left_out" and not self._grades else entrant

    def of(self, latest: Entrant) -> AgentReport:
        results, entrant = self.results, self.shown_version(latest)
        name, earlier = self.shown[entrant.number].name, versions_of(entrant, self.entrants)[:-1]
        troubles = (self._with_troubles(Troubles(name=old.name), old, [old]) for old in reversed(earlier))
        report = AgentReport(
            event=results.event,
            title=results.title,
            seed=self.event.settings["seed"],
            name=name,
            problem=entrant.note if entrant.status == "left_out" else None,
            standing=self._standings.get(name),
            agents_ranked=sum(standing.rank is not None for standing in results.standings),
            grade=self._grade(entrant),
            opponents=self._encounters[name],
            file=file_that_plays(entrant),
            notes=list(self._notes(entrant, latest)),
            earlier=list(islice((old for old in troubles if old.forfeits or old.log), _EARLIER_VERSIONS)),
        )
        if (
            report.grade and report.standing
        ):  # a grade is no contest, and a rank would tell of the others' marks
            report.standing = replace(
                report.standing, rank=None, los=None, elo=None, elo_error=None, elo_bound=None
            )
        return self._with_troubles(report, entrant, [entrant] if latest is entrant else [entrant, latest])

    def own_reasons(self, entrant: Entrant) -> dict[int, str]:
        """By game, why it forfeited."""
        return {loss.game: loss.reason for loss in self._losses if loss.loser == entrant.number}

    def _grade(self, entrant: Entrant) -> Grade | None:
        for student in self._grades.students if self._grades else ():
            if self._grades and student.entrant == entrant.name:
                shown = {own.name: other.name for own, other in zip(self.entrants, self.shown, strict=True)}
                rubric = [replace(line, name=shown[line.name]) for line in self._grades.baselines]
                return Grade(student.points, rubric, student.baselines)
        return None

    def _notes(self, entrant: Entrant, latest: Entrant) -> Iterator[str]:
        if latest is not entrant:
            yield f"The newest submission cannot play, so this is the one before it. The cause: {latest.note}"
        if STOPPED in entrant.note:
            yield f"{STOPPED.capitalize()}."
        if (spec := spec_of(entrant)).submission:
            yield from how_it_was_read(spec)
        if spec.submission and (earlier := versions_of(entrant, self.entrants)[:-1]):
            yield f"It follows {counted(len(earlier), 'earlier version')}, whose games are not shown here."
        own = [incident for incident in self._incidents if incident.entrant == entrant.number]
        for kind, count in Counter(incident.kind for incident in own).items():
            yield incidents.described(
                self.shown[entrant.number].name, next(i for i in own if i.kind is kind), count
            )

    def _with_troubles(self, report: Version, entrant: Entrant, logged: list[Entrant]) -> Version:
        """Fills in the forfeits of `entrant`, and the logs of those `logged`."""
        report.is_program = bool(spec_of(entrant).command)
        folder = log_folder(self.event.database.path, self.event.key)
        logs = [log.read_text("utf-8", "replace") for one in logged for log in logs_of(folder, one.number)]
        printed = _TEMPORARY_FOLDER.sub('"', shorten("".join(logs), 2 * _LOG_CHARACTERS))
        report.log = shorten(plain(printed, multiline=True).strip(), _LOG_CHARACTERS)
        causes = self._causes.get(entrant.name, [])
        for cause in causes[:CAUSES_SHOWN]:
            played = next(self.event.games.read(cause.games[0], cause.games[0])).played
            assert played.evidence
            diagram = self.event.rules.diagram_after(played.set_up, played.moves)
            evidence = replace(
                played.evidence, traceback=_TEMPORARY_FOLDER.sub('"', played.evidence.traceback)
            )
            report.forfeits.append(
                ForfeitCause(cause.termination, cause.games, evidence, diagram, cause.reasons_differ)
            )
        report.more_forfeits = games_of(causes[CAUSES_SHOWN:])
        return report
