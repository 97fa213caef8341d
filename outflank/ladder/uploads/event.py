"""Choosing the event that uploads enter, and entering them."""

from collections.abc import Callable
from pathlib import Path

from msgspec import structs

from outflank.agents.spec import Spec, parse_one
from outflank.event.entrants import active, latest_submissions, spec_of
from outflank.event.settings import Settings, new_settings, stored_settings
from outflank.event.submissions.file_store import FileStore
from outflank.event.submissions.intake import take_in
from outflank.event.submissions.owners import HandIn
from outflank.execution.console import Console
from outflank.execution.processes.sandbox import Sandbox
from outflank.games.finding import Finding
from outflank.ladder import resubmissions, roster
from outflank.ladder.copies import keep_copies
from outflank.ladder.events import start_event, with_more_games
from outflank.ladder.relocation import follow_move
from outflank.ladder.runner_files import sole_runner
from outflank.ladder.uploads import limits
from outflank.reports.grades import has_grades
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.store.uploads import Upload, Uploads, last_event_with_uploads
from outflank.support.errors import OutflankError
from outflank.support.files import portable_name


def prepare_event(path: Path, number: int | None, console: Console) -> int:
    """Finds or starts the event, and stores the sandbox and a memory limit in it, so that `resume` keeps to them."""
    try:
        sandbox = Sandbox()
    except OutflankError as error:
        raise OutflankError(f"uploads run only in the sandbox, and {_without_flags(error)}") from None
    sandbox.check_hidden([parse_one("random")], [path])
    with Database(path, create=True) as database:
        number = number or last_event_with_uploads(database) or _newest_if_open(database)
        event = StoredEvent(database, number or _start(path, console))
        if why := _why_closed(event):
            raise OutflankError(f"event {event.id} cannot take uploads, because {why}")
        settings, entrants = stored_settings(event.settings), event.entrants()
        follow_move(entrants, settings, path, console.say)
        roster.check_unchanged(entrants, settings, path, allow_changed=False)
        sandbox.check_hidden([spec_of(entrant) for entrant in active(entrants)], [path])
        if not (settings.sandbox and settings.memory):
            memory = settings.memory or limits.MEMORY_MEGABYTES
            event.change_settings({"sandbox": True, "memory": memory})
            console.say(
                f"From now on, the agents of event {event.id} run in the sandbox, with {memory:,} MB each."
            )
        return event.id


def _without_flags(error: OutflankError) -> str:
    """Its advice to do without the sandbox does not apply here."""
    return str(error).replace("--sandbox", "that", 1).partition(". For code that you trust")[0]


def _newest_if_open(database: Database) -> int | None:
    if not database.event_numbers() or _why_closed(event := StoredEvent(database)):
        return None
    return event.id


def _why_closed(event: StoredEvent) -> str | None:
    if not roster.can_grow(stored_settings(event.settings)):
        return "only a round robin, a gauntlet or an adaptive event can grow"
    if has_grades(event):
        return "it is graded"
    if any(spec_of(entrant).kind == "remote" for entrant in active(event.entrants())):
        return "it has remote agents, which would have to stay connected"
    return None


def _start(path: Path, console: Console) -> int:
    given = {"move_time": limits.MOVE_TIME, "memory": limits.MEMORY_MEGABYTES, "sandbox": True}
    settings = new_settings({"title": "Standing ladder", **given})
    return start_event([parse_one("random"), parse_one("greedy")], settings, path, console)


def read_upload(uploads: Uploads, upload: Upload, settings: Settings, store: FileStore) -> Spec:
    """Its files go into `store`. The spec has a `problem` if it holds no agent."""
    with store.scratch() as folder:
        file = folder / portable_name(upload.file_name)
        with file.open("wb") as stream:
            uploads.copy_content(upload.id, stream)
        hand_in = HandIn(upload.member, files={file.name: file})
        spec = take_in(hand_in, store, limits=limits.UNPACKED)
    return spec if settings.time_control.is_timed else structs.replace(spec, move_time=limits.MOVE_TIME)


def enter_passed(event: StoredEvent, store: FileStore, say: Callable[[str], None]) -> None:
    """Each upload enters and is marked in one transaction, so a restart neither loses nor repeats it."""
    uploads = Uploads(event.database, event.id)
    for upload in uploads.with_state("passed"):
        settings = stored_settings(event.settings)
        spec = read_upload(uploads, upload, settings, store)
        with sole_runner(event.database.path, event.key), event.database.transaction():
            entrants = event.entrants()
            field = len(active(entrants))
            newcomers = resubmissions.add(entrants, [spec], say)
            resubmissions.retire_replaced(entrants, newcomers, say)
            event.save_entrants(entrants)
            keep_copies(event, [entrants[number] for number in newcomers], store)
            if settings.format == "adaptive":
                with_more_games(event, settings, len(newcomers) / max(1, field))
            if (own := _entrant_for(spec, entrants)).status == "active":
                uploads.update(upload.id, "entered", upload.checks, own.name)
            else:
                refusal = Finding("entry", False, f"it is the same as {own.name}, which was withdrawn")
                uploads.update(upload.id, "failed", [*upload.checks, refusal])


def _entrant_for(spec: Spec, entrants: list[Entrant]) -> Entrant:
    assert spec.submission
    wanted = spec.submission.student, spec.submission.digest
    latest = latest_submissions(entrants).items()
    return entrants[max(number for number, found in latest if (found.student, found.digest) == wanted)]
