"""From a class's folder or archive to one spec for each student."""

import glob
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from outflank.agents.agent_files import all_files
from outflank.agents.harness import Adapter, Harness
from outflank.agents.names import free_name, with_id_in_name
from outflank.agents.spec import Spec
from outflank.agents.submission_loading import home_of
from outflank.event.courses import repositories
from outflank.event.courses.gradescope import METADATA
from outflank.event.submissions.file_store import FileStore
from outflank.event.submissions.intake import is_one_project, take_in, without_shared_samples
from outflank.event.submissions.owners import hand_ins, has_course_name
from outflank.event.submissions.programs import with_includes
from outflank.event.submissions.unpacking import (
    FOR_A_CLASS,
    SubmissionError,
    Unpacker,
    is_archive,
    is_clutter,
    is_from_a_system,
)
from outflank.support.errors import OutflankError
from outflank.support.files import digest_of
from outflank.support.text import counted, did_you_mean, listed

_NOT_A_STUDENT = re.compile(
    r"readme.*|submission_metadata\.yml|licen[cs]e(\.\w+)?|index\.html?|.*\.(csv|xlsx?|ods|toml|db|db-journal)",
    re.IGNORECASE,
)
# A folder with more entries than this is not tried as one submission.
_MOST_ENTRIES_OF_ONE = 20


class Listener(NamedTuple):
    """Who is told of notes, and of how many submissions out of how many have been read."""

    say: Callable[[str], None]
    progress: Callable[[int, int], None]


def read_one(path: Path, store: FileStore, harness: Harness | None = None) -> Spec:
    """One student's folder, archive or file. Under a harness, a file brings along those that it imports or includes."""
    (hand_in,) = hand_ins([path := _existing(path)])
    if harness and path.is_file() and not is_archive(path):
        is_python = path.suffix.lower() == ".py"
        home = home_of(path) if is_python else path.parent
        trial = Spec("", "file", str(path), base=str(home), harness=Harness(harness.adapter or Adapter("")))
        files = [
            file
            for file in (all_files(trial) if is_python else with_includes(path))
            if file.is_relative_to(home)
        ]
        if len(files) > 1:
            hand_in.files = {file.relative_to(home).as_posix(): file for file in files}
            harness = structs.replace(harness, entry=glob.escape(path.relative_to(home).as_posix()))
    return take_in(hand_in, store, harness, is_alone=True)


def read_class(
    path: Path, store: FileStore, listener: Listener, harness: Harness | None = None
) -> list[Spec]:
    """Every student is in it. One who cannot play has a `problem`."""
    given, path = path, _existing(path)
    store.sources.append(path)
    if not (path.is_dir() or is_archive(path)):
        raise OutflankError(f"{given} is neither a folder nor a .zip or .tar archive of submissions")
    with _opened(path, store, listener) as folder:
        if _is_one_submission(folder, store, harness):
            listener.say(f"Note: {given} is read as one submission, because its files belong together.")
            return [read_one(path, store, harness)]
        specs = _read_entries(folder, store, listener, harness, is_archived=not path.is_dir())
    if not specs:
        raise OutflankError(f"{given} holds no submissions")
    for system, count in Counter(spec.submission.system for spec in specs if spec.submission).items():
        layout = {"": "under the students' own names", repositories.NAME: "in cloned repositories"}
        listener.say(
            f"Read {counted(count, 'submission')} {layout.get(system, f'from a download of {system}')}."
        )
    for spec in specs:
        for note in spec.submission.notes if spec.submission else ():
            listener.say(f"Note: {spec.name}: {note}")
    return _with_distinct_names(without_shared_samples(specs, store), listener)


def _with_distinct_names(specs: list[Spec], listener: Listener) -> list[Spec]:
    counts, taken, named = Counter(spec.name for spec in specs), set[str](), []
    alike: dict[str, list[str]] = defaultdict(list)
    for spec in specs:
        assert spec.submission
        if spec.submission.id:
            named.append(with_id_in_name(spec) if counts[spec.name] > 1 else spec)
        else:  # two long names can be cut to the same
            name = free_name(spec.name, taken)
            named.append(structs.replace(spec, name=name).with_submission(student=name))
        taken.add(named[-1].name)
        alike[re.sub(r"[\W_]", "", spec.name).casefold()].append(named[-1].name)
    with_ids = {spec.name for spec in named if spec.submission and spec.submission.id}
    for names in alike.values():
        if len(names) > 1 and not with_ids.issuperset(names):
            listener.say(
                f"Note: {listed(names, len(names))} are read as different students, though named alike."
            )
    return named


def _existing(path: Path) -> Path:
    """In full, so that `.` has a name."""
    if not os.path.exists(path):  # noqa: PTH110 - unlike Path.exists, it survives a name that is too long
        nearby = [entry.name for entry in path.parent.iterdir()] if os.path.isdir(path.parent) else []  # noqa: PTH112
        hint = did_you_mean(path.name, nearby) or ""
        raise OutflankError(f"there is no folder or archive {path}. {hint}".strip())
    return Path(os.path.normpath(path.absolute()))


@contextmanager
def _opened(path: Path, store: FileStore, listener: Listener) -> Iterator[Path]:
    if path.is_dir():
        yield path
        return
    with store.scratch() as folder:
        unpacker = Unpacker(FOR_A_CLASS)
        try:
            unpacker.unpack(path, folder)
        except SubmissionError as error:
            raise OutflankError(f"cannot read {path}: {error}") from None
        if unpacker.passed_over:
            listener.say(
                f"Warning: in {path.name}, these are passed over, as links or as names that cannot be unpacked: "
                f"{_all_of(unpacker.passed_over)}"
            )
        _note_passed_over(unpacker.clutter, listener)
        yield folder


def _all_of(names: list[str]) -> str:
    return listed(names, len(names))


def _note_passed_over(names: Iterable[str], listener: Listener) -> None:
    if others := [name for name in names if not (is_from_a_system(name) or name == METADATA)]:
        listener.say(f"Note: passed over, as no student's work: {_all_of(others)}.")


def _entries(folder: Path) -> list[Path]:
    entries = [
        entry for entry in sorted(folder.iterdir()) if not is_clutter(entry.name, is_folder=entry.is_dir())
    ]
    return [entry for entry in entries if not entry.name.startswith(".") or has_course_name(entry)]


def _is_one_submission(folder: Path, store: FileStore, harness: Harness | None) -> bool:
    entries = _entries(folder)
    if len(entries) > _MOST_ENTRIES_OF_ONE or any(map(has_course_name, entries)):
        return False
    return has_course_name(folder) or (not (harness and harness.adapter) and is_one_project(folder, store))


def _is_the_teachers(entry: Path, store: FileStore, harness: Harness | None) -> bool:
    """A provided file or the adapter, lying among the students' work under its own name."""
    if not (harness and entry.is_file()):
        return False
    provided = store.listing(harness.provided) if harness.provided else {}
    if any(
        name.endswith(f"/{entry.name}") and digest == digest_of(entry) for name, digest in provided.items()
    ):
        return True
    return bool(harness.adapter and harness.adapter.source and harness.adapter.name == entry.name)


def _is_no_students(entry: Path) -> bool:
    if entry.is_dir():
        return entry.name.endswith("-logs") and entry.with_name(f"{entry.name[:-5]}.db").exists()
    return bool(_NOT_A_STUDENT.fullmatch(entry.name)) and not has_course_name(entry)


def _read_entries(
    folder: Path, store: FileStore, listener: Listener, harness: Harness | None, *, is_archived: bool
) -> list[Spec]:
    entries = [
        entry
        for entry in _entries(folder)
        if not (_is_no_students(entry) or _is_the_teachers(entry, store, harness))
    ]
    _note_passed_over(sorted(entry.name for entry in {*folder.iterdir()} - {*entries}), listener)
    if len(entries) == 1 and (
        wrapped := _class_inside(entries[0], store, listener, harness, is_archived=is_archived)
    ):
        return wrapped
    students, specs = hand_ins(entries), []
    for done, student in enumerate(students):
        listener.progress(done, len(students))
        specs.append(take_in(student, store, harness))
    return specs


def _class_inside(
    entry: Path, store: FileStore, listener: Listener, harness: Harness | None, *, is_archived: bool
) -> list[Spec]:
    """A lone folder is either one student's, or it wraps the class, as it does after zipping a folder."""
    if not (entry.is_dir() and os.access(entry, os.R_OK)) or entry.is_symlink():
        return []
    inner, notes = _entries(entry), list[str]()
    has_course_names = any(map(has_course_name, inner))
    may_be_a_class = (
        has_course_names or is_archived or all(path.is_dir() or is_archive(path) for path in inner)
    )
    if not may_be_a_class or _is_one_submission(entry, store, harness):
        return []
    specs = _read_entries(entry, store, listener._replace(say=notes.append), harness, is_archived=is_archived)
    if not has_course_names and sum(not spec.problem for spec in specs) < 2:
        if len(specs) > 1:
            listener.say(
                f"Note: {entry.name} is read as one student's work, because fewer than two of its parts hold an agent. "
                "If it is the class, give that folder to --submissions."
            )
        return []
    for note in notes:
        listener.say(note)
    return specs
