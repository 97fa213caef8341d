"""Submissions between a run's store of files and the event's own copy in the database."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from outflank.agents.spec import Spec
from outflank.event.entrants import spec_of
from outflank.event.submissions.file_store import FileStore, temporary_store
from outflank.execution.console import Console
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.support.files import writing_temporary_files


@contextmanager
def submissions_in(
    path: Path | None, console: Console, *, is_one: bool = False, is_added: bool = False
) -> Iterator[tuple[list[Spec], FileStore | None]]:
    """A spec for each student, and the store that has their files for as long as the block runs.

    `is_one` says that `path` is the user's own work, and `is_added` that it comes for an event that has begun.
    """
    if path is None:
        yield [], None
        return
    from outflank.event.submissions.reading import Listener, read_class, read_one  # most events have none

    with temporary_store() as store:
        listener = Listener(console.say, partial(console.preparing, "Reading the submissions"))
        specs = [read_one(path, store)] if is_one else read_class(path, store, listener)
        arrival = {"origin": str(path.resolve()), "is_own": is_one, "is_added": is_added}
        yield (
            [
                spec.with_submission(**arrival, time=store.changed[spec.submission.work])
                for spec in specs
                if spec.submission
            ],
            store,
        )


def _listings(entrants: list[Entrant]) -> set[str]:
    submissions = (spec_of(entrant).submission for entrant in entrants)
    return {submission.digest for submission in submissions if submission and submission.digest}


def keep_copies(event: StoredEvent, entrants: list[Entrant], store: FileStore | None) -> None:
    if store:
        for digest in sorted(
            {digest for listing in _listings(entrants) for digest in store.digests_in(listing)}
        ):
            event.files.add(digest, store.path(digest))


@writing_temporary_files()
def fetch_copies(event: StoredEvent, entrants: list[Entrant], store: FileStore) -> None:
    """Those that the store lacks."""
    for listing in _listings(entrants):
        if not store.path(listing).exists():
            event.files.copy_to(listing, store.path(listing))
        for digest in store.digests_in(listing):
            if not store.path(digest).exists():
                event.files.copy_to(digest, store.path(digest))
