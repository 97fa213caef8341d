"""A file or a submission that has changed enters as a new version, and the old one keeps its games. Those that are
already in the event, unchanged, are passed over, so a whole folder can be added again. If the event is being
played, its runner takes them on."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from outflank.cli.events import explaining_interrupts, finish, specs_and_values, warn_of_passed_over
from outflank.cli.options import OUTPUT, AllowChanged, Baselines, Config, Event, Submissions, with_settings
from outflank.cli.output import reader_may_leave
from outflank.event.harness_keys import HARNESS_KEYS
from outflank.event.settings import RUNNING, Settings, changed, stored_settings
from outflank.execution.console import Console
from outflank.ladder.copies import submissions_in
from outflank.ladder.events import resume_event
from outflank.reports.grades import grades_of, has_grades
from outflank.reports.terminal import grades_as_text
from outflank.store.database import DEFAULT_DATABASE, Database
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError
from outflank.support.text import listed


@with_settings(*OUTPUT, *RUNNING, "total_games", "leave_out_broken", "sandbox")
def run(
    specs: Annotated[list[str] | None, Argument(metavar="SPEC...", help="The agents to add.")] = None,
    submissions: Submissions = None,
    baselines: Baselines = None,
    config: Config = None,
    event: Event = None,
    allow_changed: AllowChanged = False,
    **settings: Any,
) -> None:
    given = {"submissions": submissions, **settings}
    added, values = specs_and_values(specs or [], baselines or [], config, given)
    path, submissions = Path(values.pop("db", DEFAULT_DATABASE)), values.pop("submissions", None)
    if not (added or submissions):
        raise OutflankError("name the agents to add, or give --submissions or --config")
    warn_of_passed_over(added, path)
    console, as_json = Console(watch=values.pop("watch", False)), values.pop("json", False)
    overrides = {key: values.pop(key, None) for key in (*RUNNING, "leave_out_broken", "sandbox")}
    values.pop("total_games", None)  # a config's is the number that the event began with
    _note_other_settings(path, event, values, console)
    overrides["total_games"] = settings["total_games"]
    with explaining_interrupts(), submissions_in(submissions, console, (path, event)) as (students, store):
        added += students
        number = resume_event(
            path,
            event,
            console,
            overrides,
            added=added,
            store=store,
            allow_changed=allow_changed,
            may_hand_over=True,
        )
    with Database(path) as database:
        stored = StoredEvent(database, number)
        grades = grades_of(stored) if has_grades(stored) and not as_json else None
    if grades:
        with reader_may_leave():
            print(grades_as_text(grades))
    else:
        finish(path, number, as_json=as_json)


def _note_other_settings(path: Path, event: int | None, values: dict[str, Any], console: Console) -> None:
    with Database(path) as database:
        stored = stored_settings(StoredEvent(database, event).settings)
    wanted = changed(Settings(), values)
    differing = [
        key for key in values if getattr(wanted, key) != getattr(stored, key) and key not in HARNESS_KEYS
    ]
    if wanted.harness not in (None, stored.harness):
        differing += [key for key in HARNESS_KEYS if key in values]
    if differing:
        console.warn(
            f"the event keeps the settings that it began with, so the config's {listed(differing)} will not apply"
        )
