"""Choosing the event that uploads enter, and entering them."""

from collections.abc import Callable
from pathlib import Path

from msgspec import structs

from outflank.agents.spec import UPLOADED, Spec, parse_one
from outflank.event.courses.system import HandIn
from outflank.event.entrants import active, give_own_draws, has_rubric, spec_of, student_of, withdrawn_version
from outflank.event.progress import with_total
from outflank.event.settings import Settings, new_settings, stored_settings
from outflank.event.submissions.file_store import FileStore
from outflank.event.submissions.intake import take_in
from outflank.execution.console import Console
from outflank.execution.processes.sandbox import NoSandboxError, Sandbox
from outflank.ladder import resubmissions, roster
from outflank.ladder.copies import keep_copies, stored_harness
from outflank.ladder.events import grow, start_event
from outflank.ladder.relocation import follow_move
from outflank.ladder.uploads import limits
from outflank.store.database import Database
from outflank.store.event import StoredEvent, event_with_key
from outflank.store.uploads import REVOKED, Members, Upload, Uploads, last_event_with_uploads
from outflank.support.errors import OutflankError
from outflank.support.files import portable_name


def prepare_event(path: Path, number: int | None, console: Console) -> tuple[int, str]:
    """Finds or starts the event, and returns its number and key.

    It stores the sandbox and a memory limit in it, so that `resume` keeps to them.
    """
    try:
        sandbox = Sandbox()
    except NoSandboxError as error:
        raise OutflankError(
            f"uploads run only in the sandbox, which cannot run here: {error.cause}"
        ) from None
    sandbox.check_hidden([parse_one("random")], [path])
    with Database(path, create=True) as database:
        newest = max(database.event_numbers(), default=None)
        open_ones = (
            n
            for n in (last_event_with_uploads(database), newest)
            if n and not _why_closed(StoredEvent(database, n))
        )
        number = number or next(open_ones, None)
        event = StoredEvent(database, number or _start(path, console))
        if why := _why_closed(event):
            raise OutflankError(f"event {event.id} cannot take uploads, because {why}")
        settings, entrants = stored_settings(event.settings), event.entrants()
        follow_move(entrants, settings, path, console.say)
        roster.check_unchanged(entrants, settings, path, allow_changed=False)
        sandbox.check_hidden([spec_of(entrant) for entrant in active(entrants)], [path])
        event.trust_rules()
        if not (settings.sandbox and settings.memory):
            memory = settings.memory or limits.MEMORY_MEGABYTES
            event.change_settings({"sandbox": True, "memory": memory})
            console.say(
                f"From now on, the agents of event {event.id} run in the sandbox, with {memory:,} MB each."
            )
        _keep_draws_secret(event, settings)
        return event.id, event.key


def _keep_draws_secret(event: StoredEvent, settings: Settings) -> None:
    """An upload that has no draws of its own could foresee them from a seed that has become known."""
    uploaded = {upload.entrant for upload in Uploads(event.database, event.id).with_state("entered")}
    with event.database.transaction():
        exposed = [e for e in active(event.entrants()) if e.name in uploaded and not spec_of(e).draws]
        for entrant in exposed:
            give_own_draws(entrant, settings)
        event.save_entrants(exposed)


def _why_closed(event: StoredEvent) -> str | None:
    if not roster.can_grow(settings := stored_settings(event.settings)):
        return "only a round robin, a gauntlet or an adaptive event can grow"
    if has_rubric(event.entrants(), settings, event.player_count):
        return "it is graded"
    if any(spec_of(entrant).kind == "remote" for entrant in active(event.entrants())):
        return "it has remote agents, which would have to stay connected"
    return None


def _start(path: Path, console: Console) -> int:
    given = {"move_time": limits.MOVE_TIME, "memory": limits.MEMORY_MEGABYTES, "sandbox": True}
    settings = new_settings({"title": "Standing ladder", "port": 0, **given})
    return start_event([parse_one("random"), parse_one("greedy")], settings, path, console)


def read_upload(event: StoredEvent, upload: Upload, store: FileStore) -> Spec:
    """Its files go into `store`. The spec has a `problem` if it holds no agent."""
    uploads, settings = Uploads(event.database, event.id), stored_settings(event.settings)
    with store.scratch() as folder:
        file = folder / portable_name(upload.file_name)
        with file.open("wb") as stream:
            uploads.copy_content(upload.id, stream)
        hand_in = HandIn(upload.member, files={file.name: file})
        spec = take_in(hand_in, store, stored_harness(event, store), limits=limits.UNPACKED)
    spec = spec.with_submission(origin=UPLOADED, time=upload.received, member=upload.member)
    return spec if settings.time_control.is_timed else structs.replace(spec, move_time=limits.MOVE_TIME)


def why_barred(event: StoredEvent, member: str) -> str | None:
    """Why nothing of this member's can enter the event, or None if it can."""
    if not Members(event.database).all().get(member):
        return REVOKED
    entrants = event.entrants()
    if (own := student_of(member, entrants)) and withdrawn_version(own, entrants):
        return "you have been withdrawn from this ladder, and only its organiser can change that"
    return None


def enter_passed(event: StoredEvent, store: FileStore, say: Callable[[str], None]) -> None:
    """Each upload enters and is marked in one transaction, so a restart neither loses nor repeats it.

    Only the site's own runner calls it, since another would not keep an upload to the site's limits.
    """
    database, uploads = event.database, Uploads(event.database, event.id)
    for upload in uploads.with_state("passed"):
        spec = read_upload(event, upload, store)
        with database.transaction():
            event = event_with_key(database, event.key)  # it may have changed or gone meanwhile
            if upload not in uploads.with_state("passed"):
                continue
            if why := why_barred(event, upload.member):
                uploads.refuse(upload, why)
            else:
                uploads.update(
                    upload.id, "entered", upload.checks, _enter(event, upload.member, spec, store, say)
                )


def _enter(event: StoredEvent, member: str, spec: Spec, store: FileStore, say: Callable[[str], None]) -> str:
    """Returns the name under which it plays."""
    settings, entrants = with_total(event, stored_settings(event.settings)), event.entrants()
    newcomers = resubmissions.add(entrants, [spec], say)
    for number in newcomers:
        give_own_draws(entrants[number], settings)
    resubmissions.retire_replaced(entrants, newcomers, say)
    event.save_entrants(entrants)
    keep_copies(event, [entrants[number] for number in newcomers], store)
    grow(event, settings, len(newcomers))
    own = student_of(member, entrants)
    assert own
    return own.name
