"""A grading event: every student against a rubric's baselines. Running the same one again takes it up."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import structs

from outflank.agents.spec import Spec
from outflank.event.entrants import active, has_changed, latest_submissions, spec_of
from outflank.event.settings import RUNNING, Settings, new_settings, stored_settings
from outflank.execution.console import Console
from outflank.games.registry import open_rules
from outflank.ladder.copies import submissions_in
from outflank.ladder.events import resume_event, start_event
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError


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
    _check_rubric(baselines)
    settings = _settings(baselines, given)
    with submissions_in(submissions, console, is_one=is_one) as (students, store):
        number = _earlier_event(path, baselines, students, settings, has_seed=given.get("seed") is not None)
        if number is None:
            if path.exists():
                console.say(
                    f"No event in {path} has this rubric and only these students, so a new one begins."
                )
            return start_event([*baselines, *students], settings, path, console, store)
        console.say(f"Event {number} in {path} has the same rubric and students, so its games are kept.")
        running = {key: value for key, value in given.items() if key in RUNNING}
        return resume_event(path, number, console, running, added=students, store=store)


def _check_rubric(baselines: list[Spec]) -> None:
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
    if open_rules(settings.rules).player_count == 2:
        return structs.replace(settings, format="gauntlet")
    most = max((spec.baseline and spec.baseline.games) or settings.games for spec in baselines)
    return structs.replace(settings, games=most)


def _earlier_event(
    path: Path, baselines: list[Spec], students: list[Spec], settings: Settings, *, has_seed: bool
) -> int | None:
    """The newest with this rubric, and with no student who is not among these."""
    free = [*RUNNING, "title", *([] if has_seed else ["seed"])]
    keys = {(spec.submission.student, spec.submission.id) for spec in students if spec.submission}
    with (
        suppress(OutflankError),
        Database(path) as database,
    ):  # starting a new event says what is wrong with it
        for number in reversed(database.event_numbers()):
            event = StoredEvent(database, number)
            stored, entrants = stored_settings(event.settings), event.entrants()
            own = [entrant for entrant in active(entrants) if spec_of(entrant).baseline]
            if (
                structs.replace(stored, **{key: getattr(settings, key) for key in free}) == settings
                and [_terms(spec_of(entrant)) for entrant in own] == list(map(_terms, baselines))
                and not any(map(has_changed, own))
                and {(known.student, known.id) for known in latest_submissions(entrants).values()} <= keys
            ):
                return number
    return None


def _terms(spec: Spec) -> tuple[object, ...]:
    return str(spec), spec.labelled and spec.name, spec.baseline, spec.cwd, spec.move_time, spec.clock
