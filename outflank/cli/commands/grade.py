"""Every student meets the rubric's baselines on the same openings and seeds. The same command again goes on where
it stopped, and grades anew only what has changed. Without submissions, it finishes and shows the newest grades."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from outflank.cli.events import explaining_interrupts, with_flags, write_pages
from outflank.cli.options import CLOCKS, OUTPUT, Event, Feedback, Submissions, with_settings
from outflank.cli.output import print_json, reader_may_leave, say
from outflank.event.config import read_config
from outflank.event.harness_keys import HARNESS_KEYS
from outflank.event.settings import RUNNING
from outflank.execution.console import Console
from outflank.ladder.events import resume_event
from outflank.ladder.grading import grade
from outflank.reports.feedback import check_folder
from outflank.reports.grades import check_harness_works, grades_of, has_grades
from outflank.reports.spreadsheet import grades_as_csv, write_csv
from outflank.reports.terminal import grades_as_text
from outflank.store.database import DEFAULT_DATABASE, Database
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError
from outflank.support.files import check_distinct, check_writable

_HOW = "outflank grade --submissions PATH --config rubric.toml"


@with_settings(
    *OUTPUT,
    "title",
    "rules",
    "openings",
    "seed",
    *CLOCKS,
    "build_timeout",
    "memory",
    "sandbox",
    *RUNNING,
    *HARNESS_KEYS,
)
def run(
    own: Annotated[
        Path | None, Argument(metavar="[PATH]", help="One student's folder, archive or file.")
    ] = None,
    submissions: Submissions = None,
    config: Annotated[Path | None, Option(metavar="FILE.toml", help="The rubric. Flags outrank it.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write a row for each student here.")] = None,
    feedback: Feedback = None,
    event: Event = None,
    **settings: Any,
) -> None:
    if own and submissions:
        raise OutflankError("give either one student's work or --submissions, not both")
    baselines, values = read_config(config, wanted=["baselines"]) if config else ([], {})
    if values.get("seed") is not None and settings["seed"] is None:
        values.setdefault("same_draws", True)  # students have the rubric, to get the teacher's result at home
    values = with_flags(values, {"submissions": own or submissions, **settings})
    path, work = Path(values.pop("db", DEFAULT_DATABASE)), values.pop("submissions", None)
    console, as_json = Console(watch=values.pop("watch", False)), values.pop("json", False)
    if csv:
        check_distinct(csv, path)
        check_writable(csv)
    if feedback:
        check_folder(feedback)
    if bool(work) != bool(config):
        raise OutflankError(f"grading needs both the students' work and a rubric, as in: {_HOW}")
    if work and event is not None:
        raise OutflankError(
            "--event is for stored grades; to grade more work in that event, use `outflank add`"
        )
    with explaining_interrupts():
        if work:
            event = grade(work, baselines, values, path, console, is_one=own is not None)
        else:
            event = _finished(path, event, values, console)
    with Database(path) as database:
        stored = StoredEvent(database, event)
        if work:
            check_harness_works(stored)
        grades = grades_of(stored)
        if csv:
            write_csv(csv, grades_as_csv(grades))
            say(f"Wrote {csv}.")
        if feedback:
            write_pages(stored, feedback)
    with reader_may_leave():
        if as_json:
            print_json(grades.to_dict())
        else:
            print(grades_as_text(grades))


def _finished(path: Path, event: int | None, values: dict[str, Any], console: Console) -> int:
    if fixed := [
        key for key, value in values.items() if key not in (*RUNNING, "sandbox") and value is not None
    ]:
        raise OutflankError(f"--{fixed[0].replace('_', '-')} needs a new grading, as in: {_HOW}")
    if not path.exists():
        raise OutflankError(f"there is no database at {path}. To grade a class: {_HOW}")
    with Database(path) as database:
        numbers = database.event_numbers() if event is None else [event]
        found = next(
            (number for number in reversed(numbers) if has_grades(StoredEvent(database, number))), None
        )
    if found is None:
        raise OutflankError(
            f"{path if event is None else f'event {event}'} has no grades. To grade a class: {_HOW}"
        )
    return resume_event(path, found, console, values)
