"""Every student meets the rubric's baselines on the same openings and seeds. The same command again goes on where
it stopped, and grades anew only what has changed. Without submissions, it finishes and shows the newest grades."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from outflank.cli.events import explaining_interrupts, with_flags, write_pages
from outflank.cli.options import CLOCKS, OUTPUT, Event, Feedback, Submissions, number_option, with_settings
from outflank.cli.output import print_json, reader_may_leave, say
from outflank.event.config import read_config
from outflank.event.entrants import latest_submissions
from outflank.event.harness_keys import HARNESS_KEYS
from outflank.event.settings import RUNNING
from outflank.execution.console import Console, EventInterrupted
from outflank.ladder.autograder import write_autograder
from outflank.ladder.events import resume_event
from outflank.ladder.grading import grade
from outflank.reports.feedback import check_folder
from outflank.reports.grades import check_harness_works, grades_by_rank, grades_of, has_grades
from outflank.reports.gradescope import write_result
from outflank.reports.sheet import GradeSheet, marks_of
from outflank.reports.spreadsheet import grades_as_csv, write_csv
from outflank.reports.standings import results_of
from outflank.reports.terminal import grades_as_text
from outflank.store.database import DEFAULT_DATABASE, Database
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError
from outflank.support.files import check_distinct, check_writable, replacing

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
    "run_as",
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
    sheet: Annotated[
        Path | None,
        Option(metavar="FILE", help="The course system's grade sheet. --csv then gets it, filled in."),
    ] = None,
    column: Annotated[
        str | None, Option(metavar="TITLE", help="The sheet's column, if it has several.")
    ] = None,
    out_of: Annotated[
        float | None, number_option(0.01, 1e6, "The column's maximum, if the sheet states none.")
    ] = None,
    by_rank: Annotated[
        str | None,
        Option(metavar="FIRST,LAST", help="Grade a class's ladder instead, with these points by rank."),
    ] = None,
    feedback: Feedback = None,
    gradescope: Annotated[
        Path | None, Option(metavar="FILE.json", help="Write one student's result for Gradescope here.")
    ] = None,
    autograder: Annotated[
        Path | None, Option(metavar="FILE.zip", help="Only write a Gradescope autograder for the rubric.")
    ] = None,
    time_limit: Annotated[
        int,
        Option(
            min=2, max=1440, metavar="MINUTES", help="The autograder's timeout, as it is set in Gradescope."
        ),
    ] = 10,
    event: Event = None,
    **settings: Any,
) -> None:
    if own and submissions:
        raise OutflankError("give either one student's work or --submissions, not both")
    if autograder:
        if (
            own
            or submissions
            or sheet
            or csv
            or not config
            or any(value is not None for value in settings.values())
        ):
            raise OutflankError(
                "--autograder takes only a rubric, as in: outflank grade --config rubric.toml --autograder a.zip"
            )
        check_distinct(autograder, config)
        write_autograder(autograder, config, time_limit)
        say(f"Wrote {autograder}. Upload it under Configure Autograder in Gradescope.")
        return
    if gradescope and not own:
        raise OutflankError(
            "--gradescope is for one student's work, as in: outflank grade PATH --config rubric.toml"
        )
    if (sheet and not csv) or ((column or out_of) and not sheet):
        raise OutflankError("a sheet is filled in with --sheet DOWNLOADED.csv --csv FILLED.csv")
    baselines, values = read_config(config, wanted=["baselines"]) if config else ([], {})
    if values.get("seed") is not None and settings["seed"] is None:
        values.setdefault("same_draws", True)  # students have the rubric, to get the teacher's result at home
    values = with_flags(values, {"submissions": own or submissions, **settings})
    path, work = Path(values.pop("db", DEFAULT_DATABASE)), values.pop("submissions", None)
    console, as_json = Console(watch=values.pop("watch", False)), values.pop("json", False)
    for output in filter(None, (csv, gradescope)):
        check_distinct(output, path, *filter(None, (sheet, config)))
        check_writable(output)
    if feedback:
        check_distinct(feedback, path, *filter(None, [work]))
        check_folder(feedback)
    grade_sheet = GradeSheet(sheet, column, out_of) if sheet else None
    points_by_rank = _points_by_rank(by_rank) if by_rank else None
    if by_rank and (work or config):
        raise OutflankError(
            "--by-rank grades a ladder that was played, so first run `outflank ladder --submissions`"
        )
    if bool(work) != bool(config):
        raise OutflankError(f"grading needs both the students' work and a rubric, as in: {_HOW}")
    if work and event is not None:
        raise OutflankError(
            "--event is for stored grades; to grade more work in that event, use `outflank add`"
        )
    with explaining_interrupts(), _reporting_if_stopped(gradescope, path):
        if work:
            event = grade(work, baselines, values, path, console, is_one=own is not None)
        elif by_rank:
            event = _newest(
                path, event, _is_a_class_ladder, "no ladder of a class", "outflank ladder --submissions PATH"
            )
        else:
            event = _finished(path, event, values, console)
    with Database(path) as database:
        stored = StoredEvent(database, event)
        if work:
            check_harness_works(stored)
        grades = (
            grades_by_rank(stored, results_of(stored).standings, *points_by_rank)
            if points_by_rank
            else grades_of(stored)
        )
        if csv:
            if grade_sheet:
                filled = grade_sheet.filled(marks_of(grades, stored.entrants()), say)
                with replacing(csv) as stream:
                    stream.write(filled)
            else:
                write_csv(csv, grades_as_csv(grades))
            say(f"Wrote {csv}.")
        if gradescope:
            write_result(gradescope, stored)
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
    return resume_event(path, _newest(path, event, has_grades, "no grades", _HOW), console, values)


def _newest(path: Path, event: int | None, suits: Callable[[StoredEvent], bool], lack: str, how: str) -> int:
    """Or `event`, if that is given and suits."""
    if not path.exists():
        raise OutflankError(f"there is no database at {path}. To grade a class: {how}")
    with Database(path) as database:
        numbers = database.event_numbers() if event is None else [event]
        found = next((number for number in reversed(numbers) if suits(StoredEvent(database, number))), None)
    if found is None:
        raise OutflankError(
            f"{path if event is None else f'event {event}'} has {lack}. To grade a class: {how}"
        )
    return found


def _is_a_class_ladder(event: StoredEvent) -> bool:
    return any(not own.is_listed for own in latest_submissions(event.entrants()).values()) and not has_grades(
        event
    )


def _points_by_rank(text: str) -> tuple[float, float]:
    with suppress(ValueError):
        first, last = map(float, text.split(","))
        if 0 <= last < first < math.inf:
            return first, last
    raise OutflankError(
        f"--by-rank takes the points of the first student and of the last, as in 20,5, not {text!r}"
    )


@contextmanager
def _reporting_if_stopped(result: Path | None, path: Path) -> Iterator[None]:
    """The autograder interrupts a grading that has run out of time, and the student must still hear of it."""
    try:
        yield
    except EventInterrupted as interrupt:
        if result:
            with Database(path) as database:
                write_result(result, StoredEvent(database, interrupt.event))
        raise
    except KeyboardInterrupt:
        if result:
            write_result(result, None)
        raise
