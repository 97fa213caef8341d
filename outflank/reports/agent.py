"""One agent's own part of an event: its results, games, forfeits and log. It holds nothing private of another's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

import msgspec

from outflank.event.entrants import (
    STOPPED,
    active,
    file_that_plays,
    how_it_was_read,
    latest_submissions,
    spec_of,
    versions_of,
)
from outflank.event.progress import title_of
from outflank.event.public import PublicEvent, public_entrants
from outflank.event.settings import stored_settings
from outflank.execution import incidents
from outflank.execution.processes.logs import log_folder, logs_in
from outflank.reports.figures import Encounter, EventFigures, Forfeit, Standing
from outflank.reports.forfeits import CAUSES_SHOWN, causes_by_agent, games_of
from outflank.reports.grades import BaselineResult, RubricLine, against_baselines, points_of, rubric_of
from outflank.reports.public import public_results
from outflank.reports.standings import results_of, unrated
from outflank.results.game import Evidence
from outflank.results.game import Forfeit as Loss
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, Incident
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
    seed: int | None
    """None in a game with hidden information, whose deals follow from it."""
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

    def __init__(
        self, event: StoredEvent, *, is_public: bool = False, results: EventFigures | None = None
    ) -> None:
        """A report that `is_public` goes to a student, and shows the others only as anyone may see them.

        `results` are the event's, in that same view, if they are at hand.
        """
        self.event, self.entrants, self._is_public = event, event.entrants(), is_public
        self.shown = public_entrants(self.entrants, event.rules.kind) if is_public else self.entrants
        """The entrants, with the names that the reports use."""
        settings, self._latest = stored_settings(event.settings), latest_submissions(self.entrants)
        rubric = rubric_of(event, settings, self.entrants) if self._latest else {}
        self._rubric = {
            number: replace(line, name=self.shown[number].name) for number, line in rubric.items()
        }
        if results:
            self._results = results
        title = title_of(settings, len(active(self.entrants)), event.player_count)
        blank = EventFigures(
            event.id, title, event.settings, 0, 0, 0, [], [], [], [], players=event.player_count
        )
        blank.has_colors = event.traits.has_colors
        blank.ranked_by = "score" if event.games.are_ranked_by_score() else "rating"
        self.heading = blank if self._rubric else self._results
        """What is known of the event as a whole. A grade needs no ratings, which are slow to fit for a large class."""
        self._losses: dict[int, list[Loss]] = defaultdict(list)
        for loss in event.games.forfeits():
            if loss.termination.is_forfeit:
                self._losses[loss.loser].append(loss)
        self._incidents: dict[int, list[Incident]] = defaultdict(list)
        for incident in event.incidents():
            self._incidents[incident.entrant].append(incident)
        self._logs = logs_in(log_folder(event.database.path, event.key))

    @cached_property
    def _results(self) -> EventFigures:
        event = self.event
        return public_results(PublicEvent(event.database, event.id)) if self._is_public else results_of(event)

    @cached_property
    def _ranked(self) -> dict[str, tuple[Standing, list[Encounter]]]:
        """By name, each with its games against each opponent."""
        ranked = {standing.name: (standing, list[Encounter]()) for standing in self._results.standings}
        for met in self._results.crosstable:
            ranked[met.agent][1].append(met)
            ranked[met.opponent][1].append(
                Encounter(met.opponent, met.agent, met.losses, met.draws, met.wins)
            )
        return ranked

    @cached_property
    def _agents_ranked(self) -> int:
        return len(active(self.entrants))

    def owners(self) -> Iterator[tuple[str, Entrant]]:
        """Each student's name and latest submission; or, in an event without any, each agent that was not replaced."""
        if self._latest:
            for number in self._latest:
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
        return earlier[-1] if earlier and entrant.status == "left_out" and not self._rubric else entrant

    def of(self, latest: Entrant) -> AgentReport:
        entrant = self.shown_version(latest)
        standing, opponents, grade = self._figures(entrant)
        name, earlier = self.shown[entrant.number].name, versions_of(entrant, self.entrants)[:-1]
        troubles = (self._with_troubles(Troubles(name=old.name), old, [old]) for old in reversed(earlier))
        report = AgentReport(
            event=self.event.id,
            title=self.heading.title,
            seed=None if self.event.traits.is_hidden else self.event.settings["seed"],
            name=name,
            problem=entrant.note if entrant.status == "left_out" else None,
            standing=standing,
            agents_ranked=self._agents_ranked,
            grade=grade,
            opponents=opponents,
            file=file_that_plays(entrant),
            notes=list(self._notes(entrant, latest)),
            earlier=list(islice((old for old in troubles if old.forfeits or old.log), _EARLIER_VERSIONS)),
        )
        return self._with_troubles(report, entrant, [entrant] if latest is entrant else [entrant, latest])

    def own_reasons(self, entrant: Entrant) -> dict[int, str]:
        """By game, why it forfeited."""
        return {loss.game: loss.reason for loss in self._losses[entrant.number]}

    def _figures(self, entrant: Entrant) -> tuple[Standing | None, list[Encounter], Grade | None]:
        """A grade is no contest, and a rank would tell of the others' marks, so a graded student gets none."""
        number = entrant.number
        if not (self._rubric and number in self._latest):
            found = self._ranked.get(self.shown[number].name)
            return (*found, None) if found else (None, [], None)
        # Where all score alike, a student is compared with the baselines' own games.
        part = self.event.of_entrants([number, *self._rubric] if self.heading.is_by_score else [number])
        results = against_baselines(part, self._rubric, [number])[number]
        grade = Grade(points_of(results), list(self._rubric.values()), results)
        if entrant.status == "left_out":
            return None, [], grade
        standing, opponents = unrated(part, self.shown[number], self.shown)
        return replace(standing, forfeits=len(self._losses[number])), opponents, grade

    def _notes(self, entrant: Entrant, latest: Entrant) -> Iterator[str]:
        if latest is not entrant:
            yield f"The newest submission cannot play, so this is the one before it. The cause: {latest.note}"
        if STOPPED in entrant.note:
            yield f"{STOPPED.capitalize()}."
        if (spec := spec_of(entrant)).submission:
            yield from how_it_was_read(spec)
        if spec.submission and (earlier := versions_of(entrant, self.entrants)[:-1]):
            yield f"It follows {counted(len(earlier), 'earlier version')}, whose games are not shown here."
        own = self._incidents[entrant.number]
        for kind, count in Counter(incident.kind for incident in own).items():
            yield incidents.described(
                self.shown[entrant.number].name, next(i for i in own if i.kind is kind), count
            )

    def _with_troubles(self, report: Version, entrant: Entrant, logged: list[Entrant]) -> Version:
        """Fills in the forfeits of `entrant`, and the logs of those `logged`."""
        report.is_program = bool(spec_of(entrant).command)
        logs = [log.read_text("utf-8", "replace") for one in logged for log in self._logs[one.number]]
        printed = _TEMPORARY_FOLDER.sub('"', shorten("".join(logs), 2 * _LOG_CHARACTERS))
        report.log = shorten(plain(printed, multiline=True).strip(), _LOG_CHARACTERS)
        losses = (
            Forfeit(loss.game, "", loss.termination.value, loss.reason)
            for loss in self._losses[entrant.number]
        )
        causes = causes_by_agent(losses).get("", [])
        for cause in causes[:CAUSES_SHOWN]:
            played = next(self.event.games.read(cause.games[0], cause.games[0])).played
            assert played.evidence
            diagram = played.evidence.position  # its own view, if there are secrets
            if not self.event.traits.is_hidden:
                diagram = self.event.rules.diagram_after(played.set_up, played.moves)
            evidence = replace(
                played.evidence, traceback=_TEMPORARY_FOLDER.sub('"', played.evidence.traceback)
            )
            report.forfeits.append(
                ForfeitCause(cause.termination, cause.games, evidence, diagram, cause.reasons_differ)
            )
        report.more_forfeits = games_of(causes[CAUSES_SHOWN:])
        return report
