"""A grading event: every student against a rubric's baselines. Running the same one again takes it up."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from msgspec import structs

from outflank.agents.spec import Spec
from outflank.event.entrants import active, has_changed, is_graded, spec_of, versions_of, withdrawn_version
from outflank.event.formats.fixed import Gauntlet
from outflank.event.harness_keys import HARNESS_KEYS
from outflank.event.openings import choose_openings
from outflank.event.settings import OPENING_SETS, RUNNING, Settings, new_settings, stored_settings
from outflank.event.submissions.file_store import FileStore
from outflank.execution.console import Console
from outflank.games.registry import open_rules
from outflank.ladder import resubmissions, roster
from outflank.ladder.copies import fetch_copies, read_again, submissions_in, with_sources_taken_in
from outflank.ladder.events import resume_event, start_event
from outflank.ladder.resubmissions import Recognition
from outflank.store.damage import DatabaseLostError
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError
from outflank.support.text import listed


def grade(
    submissions: Path,
    baselines: list[Spec],
    given: Mapping[str, Any],
    path: Path,
    console: Console,
    *,
    is_one: bool,
) -> int:
    """Returns the event's number. `given` holds the rubric's settings and the flags.

    `is_one` says that `submissions` is one student's work, and no class.
    """
    check_rubric(baselines)
    settings = _settings(baselines, given)
    with submissions_in(submissions, console, settings, is_one=is_one) as (students, store):
        assert store
        baselines = with_sources_taken_in(baselines, settings, store)
        has_seed = given.get("seed") is not None
        with _gradings_in(path) as gradings:
            earlier = [
                _Earlier(event, baselines, students, settings, has_seed=has_seed) for event in gradings
            ]
            reusable = [found for found in earlier if found.is_reusable]
            chosen = max(reusable, key=lambda found: found.recognised, default=None)
            last = next((found for found in earlier if found.is_the_same_assignment), None)
            if (
                last
                and last is not chosen
                and not is_one
                and not (chosen and chosen.event.id > last.event.id)
            ):
                students = [
                    read_again(spec, settings.harness, store)
                    for spec in last.latest_work(students, store, console)
                ]
            if not (chosen or is_one) and (
                related := last or next((e for e in earlier if e.recognised), None)
            ):
                related.name_the_absent(console, are_added_taken=related is last)
            number, earlier_numbers = chosen.event.id if chosen else None, [event.id for event in gradings]
        if number is None:
            if earlier:
                console.say(
                    f"No event in {path} has this rubric, these files and this class, so a new one begins."
                )
            return start_event([*baselines, *students], settings, path, console, store, is_grading=True)
        console.say(f"Event {number} in {path} has the same rubric and students, so its games are kept.")
        if number != earlier_numbers[0]:
            console.say(
                f"Note: event {earlier_numbers[0]} is newer, so `add` and `grade` alone need --event {number}."
            )
        running = {key: value for key, value in given.items() if key in RUNNING}
        return resume_event(path, number, console, running, added=students, store=store)


def check_rubric(baselines: list[Spec]) -> None:
    if not baselines:
        raise OutflankError('a rubric needs [[baselines]] tables, each with spec = "...", needs and points')
    for spec in baselines:
        for key in ("needs", "points"):
            if getattr(spec.baseline, key) is None:
                raise OutflankError(f"in the rubric, the baseline {spec.name!r} lacks the key {key!r}")


def _settings(baselines: list[Spec], given: Mapping[str, Any]) -> Settings:
    """The rubric may serve the class's ladder too, so its format does not count here."""
    values = {**given, "format": None, "rounds": None, "total_games": None}
    settings = new_settings(values)
    if open_rules(settings.rules).player_count > 1:
        return structs.replace(settings, format=Gauntlet.name)
    most = max((spec.baseline and spec.baseline.games) or settings.games for spec in baselines)
    return structs.replace(settings, games=most)


@contextmanager
def _gradings_in(path: Path) -> Iterator[list[StoredEvent]]:
    """The newest first. Starting a new event says what is wrong with a file that cannot be read."""
    with ExitStack() as stack:
        gradings = []
        with suppress(OutflankError):
            database = stack.enter_context(Database(path))
            for number in reversed(database.event_numbers()):
                with suppress(DatabaseLostError):
                    event = StoredEvent(database, number)
                    if is_graded(event.entrants(), stored_settings(event.settings), event.player_count):
                        gradings.append(event)
        yield gradings


class _Earlier:
    """Holds an earlier grading, and how it compares with the one that is asked for."""

    def __init__(
        self,
        event: StoredEvent,
        baselines: list[Spec],
        students: list[Spec],
        settings: Settings,
        *,
        has_seed: bool,
    ) -> None:
        self.event, self._entrants, self._has_seed = event, event.entrants(), has_seed
        new = [spec.submission for spec in students if spec.submission]
        known = resubmissions.known_students(self._entrants)
        recognition = Recognition(new, known)
        self.recognised = len(known) - len(recognition.missing)
        self._missing = recognition.missing
        # A submission that 0.2 stored has no origin, and does not say whether it was added.
        self._dropped = {
            number
            for number, old in recognition.missing.items()
            if old.origin and not (old.is_added or withdrawn_version(self._entrants[number], self._entrants))
        }
        known_work = sum(
            owner is not None and submission.work in (known[owner].work, *known[owner].earlier_work)
            for submission, owner in zip(new, recognition.owners, strict=True)
        )
        stored = stored_settings(event.settings)
        free = [*RUNNING, *HARNESS_KEYS, "title", "same_draws", *([] if has_seed else ["seed"])]
        own = [entrant for entrant in active(self._entrants) if spec_of(entrant).baseline]
        has_the_rubric = structs.replace(
            stored, **{key: getattr(settings, key) for key in free}
        ) == settings and [_terms(spec_of(entrant)) for entrant in own] == list(map(_terms, baselines))
        is_mostly_known = 2 * known_work > len(new)
        # Moodle gives each assignment its own ids.
        is_the_next = (stored.title != settings.title or recognition.is_renumbered) and not is_mostly_known
        is_this_class = has_the_rubric and self.recognised > 0 and not (self._dropped or is_the_next)
        self.is_reusable = (
            is_this_class and not any(map(has_changed, own)) and self._has_the_same_files(stored, baselines)
        )
        has_a_sign = is_this_class or known_work > 0 or bool(settings.title)
        self.is_the_same_assignment = is_mostly_known or (
            has_a_sign and not is_the_next and 2 * self.recognised > len(new)
        )

    def name_the_absent(self, console: Console, *, are_added_taken: bool) -> None:
        absent = [
            old.student for n, old in self._missing.items() if n in self._dropped or not are_added_taken
        ]
        if absent:
            console.say(
                f"Note: event {self.event.id} also has {listed(absent)}, whom this grading lacks. To enter late "
                f"work in that one, use: outflank add --submissions PATH --event {self.event.id}"
            )

    def _has_the_same_files(self, stored: Settings, baselines: list[Spec]) -> bool:
        """The game's file, or that of the openings, may have been corrected."""
        rules = open_rules(stored.rules)
        if rules.spec.identity != self.event.rules.spec.identity:
            return False
        most_games = max((spec.baseline and spec.baseline.games) or 0 for spec in baselines)
        return (
            stored.openings in OPENING_SETS
            or choose_openings(stored, rules, lambda warning: None, most_games) == self.event.openings()
        )

    def latest_work(self, students: list[Spec], store: FileStore, console: Console) -> list[Spec]:
        """The students with the later work that this grading has of them, and with those who were added to it."""
        entrants = copy.deepcopy(self._entrants)
        notes: list[str] = []
        newcomers = resubmissions.add(entrants, students, notes.append)
        roster.settle_draws(entrants, newcomers, stored_settings(self.event.settings), self.event.rules)
        for note in notes:
            if note.startswith(("Note:", "Warning:")):
                console.say(note)
        latest = {n: s for n, s in resubmissions.known_students(entrants).items() if n not in self._dropped}
        fetch_copies(self.event, [entrants[number] for number in latest], store)
        return [
            structs.replace(
                spec_of(entrants[number]),
                name=versions_of(entrants[number], entrants)[0].name,
                draws=spec_of(entrants[number]).draws
                if self._has_seed
                else 0,  # nobody has seen a new seed's
                submission=structs.replace(
                    submission,
                    previous=None,
                    enters_withdrawn=bool(withdrawn_version(entrants[number], entrants)),
                ),
            )
            for number, submission in latest.items()
        ]


def _terms(spec: Spec) -> tuple[object, ...]:
    return (
        str(spec),
        spec.labelled and spec.name,
        spec.baseline,
        spec.cwd,
        spec.move_time,
        spec.clock,
        spec.harness,
        spec.submission and spec.submission.digest,
    )
