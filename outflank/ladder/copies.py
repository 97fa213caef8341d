"""Submissions between a run's store of files and the event's own copy in the database."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from msgspec import structs

from outflank.agents.agent_files import all_files
from outflank.agents.harness import Harness
from outflank.agents.python_files import defining_agents, read_python
from outflank.agents.spec import Spec
from outflank.event.entrants import spec_of
from outflank.event.harness_keys import store_provided
from outflank.event.settings import Settings, stored_settings
from outflank.event.submissions.file_store import FileStore, temporary_store
from outflank.execution.console import Console
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError
from outflank.support.files import writing_temporary_files

_READ_FROM_FILES = (
    *("digest", "handed_in", "unusable_digest", "code", "source", "notes"),
    *("folder", "build", "finds_program", "passed_over"),
)


@contextmanager
def submissions_in(
    path: Path | None, console: Console, settings: Settings | tuple[Path, int | None], *, is_one: bool = False
) -> Iterator[tuple[list[Spec], FileStore | None]]:
    """A spec for each student, and the store that has their files for as long as the block runs.

    `settings` are those of a new event, or else the database and number of one that has begun. `is_one` says that
    `path` is the user's own work.
    """
    if path is None:
        yield [], None
        return
    from outflank.event.submissions.reading import Listener, read_class, read_one  # most events have none

    with temporary_store() as store:
        listener = Listener(console.say, partial(console.preparing, "Reading the submissions"))
        if isinstance(settings, Settings):
            harness = stock_harness(settings, store)
        else:
            with Database(settings[0]) as database:
                harness = stored_harness(StoredEvent(database, settings[1]), store)
        specs = [read_one(path, store, harness)] if is_one else read_class(path, store, listener, harness)
        arrival = {
            "origin": str(path.resolve()),
            "is_own": is_one,
            "is_added": not isinstance(settings, Settings),
        }
        yield (
            [
                spec.with_submission(**arrival, time=store.changed[spec.submission.work])
                for spec in specs
                if spec.submission
            ],
            store,
        )


def stock_harness(settings: Settings, store: FileStore) -> Harness | None:
    """That of a new event, whose provided files are then in `store`."""
    if settings.harness:
        store_provided(settings.provide or (), settings.harness.provided, store)
    return settings.harness


def stored_harness(event: StoredEvent, store: FileStore) -> Harness | None:
    """That of an event that has begun, whose provided files are then in `store`."""
    if harness := stored_settings(event.settings).harness:
        fetch_listing(event, harness.provided, store)
    return harness


def with_sources_taken_in(specs: Sequence[Spec], settings: Settings, store: FileStore) -> list[Spec]:
    """Each named agent that needs a folder of its own becomes a submission, with its files in `store`.

    So does a Python file that is no agent of ours, if the event has an adapter.
    """
    return [_taken_in(spec, settings, store) for spec in specs]


def _taken_in(spec: Spec, settings: Settings, store: FileStore) -> Spec:
    if spec.kind == "source":
        harness, provide = spec.harness, spec.provide
    elif _needs_the_adapter(spec, settings):
        harness, provide = settings.harness, tuple(settings.provide or ())
    else:
        return spec
    from outflank.event.submissions.reading import read_one

    assert harness
    store_provided(provide, harness.provided, store)
    read = read_one(Path(spec.target), store, harness)
    if read.problem and not (spec.from_folder or settings.leave_out_broken):
        raise OutflankError(f"{spec.name} cannot start: {read.problem}")
    own = {key: getattr(read, key) for key in ("kind", "target", "submission", "harness", "problem")}
    return structs.replace(spec, **own, provide=()).with_submission(
        is_listed=True, is_own=True, origin=spec.target
    )


def _needs_the_adapter(spec: Spec, settings: Settings) -> bool:
    if not (settings.harness and settings.harness.adapter and spec.file) or spec.submission or spec.harness:
        return False
    files = [
        read_python(file.parent, Path(file.name)) for file in all_files(spec) if file.suffix.lower() == ".py"
    ]
    return bool(files) and (files[0] not in defining_agents(files) or files[0].has_odd_choose)


def read_again(spec: Spec, harness: Harness | None, store: FileStore) -> Spec:
    """A student's stored work under another harness. It stays as it is if its files were not kept."""
    from outflank.event.courses.system import HandIn
    from outflank.event.submissions.intake import take_in

    old = spec.submission
    if not (old and spec.harness != harness and (files := old.handed_in or old.digest)):
        return spec
    with store.scratch() as folder:
        store.lay_out(files, folder / "work")
        new = take_in(HandIn(old.student, old.id, files={"": folder / "work"}), store, harness)
    assert new.submission
    spec = structs.replace(spec, kind=new.kind, target=new.target, problem=new.problem, harness=harness)
    return spec.with_submission(**{key: getattr(new.submission, key) for key in _READ_FROM_FILES})


def _listings(entrants: list[Entrant]) -> set[str]:
    specs = list(map(spec_of, entrants))
    submissions = [spec.submission for spec in specs if spec.submission]
    return {digest for own in submissions for digest in (own.digest, own.handed_in) if digest}


def keep_copies(
    event: StoredEvent, entrants: list[Entrant], store: FileStore | None, provided: str = ""
) -> None:
    """`provided` is the listing of the teacher's files."""
    if store:
        listings = filter(None, {provided, *_listings(entrants)})
        for digest in sorted({digest for listing in listings for digest in store.digests_in(listing)}):
            event.files.add(digest, store.path(digest))


def fetch_copies(event: StoredEvent, entrants: list[Entrant], store: FileStore) -> None:
    """Those that the store lacks."""
    for listing in _listings(entrants):
        fetch_listing(event, listing, store)


@writing_temporary_files()
def fetch_listing(event: StoredEvent, listing: str, store: FileStore) -> None:
    """With its files. An empty digest stands for none."""
    if listing and not store.path(listing).exists():
        event.files.copy_to(listing, store.path(listing))
    for digest in store.digests_in(listing) if listing else ():
        if not store.path(digest).exists():
            event.files.copy_to(digest, store.path(digest))
