"""From what one student handed in to a spec, with its files in a store."""

import filecmp
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from outflank.agents.harness import Harness
from outflank.agents.python_files import USUAL_NAMES
from outflank.agents.spec import Spec, Submission, as_name
from outflank.event.courses.system import HandIn
from outflank.event.submissions import programs
from outflank.event.submissions.file_store import FileStore, listing_of
from outflank.event.submissions.finding import (
    NoAgentError,
    files_under,
    find_recipe,
    is_instructions,
    read_python_files,
    several_agents,
)
from outflank.event.submissions.harnessing import Harnessing
from outflank.event.submissions.owners import owners_among, plain_name
from outflank.event.submissions.programs import CODE_SUFFIXES, Recipe
from outflank.event.submissions.unpacking import (
    FOR_A_SUBMISSION,
    Limits,
    SubmissionError,
    Unpacker,
    is_archive,
)
from outflank.support.errors import OutflankError
from outflank.support.files import without_archive_suffix
from outflank.support.text import encoding_problem, listed, plain

MOST_ARCHIVE_LEVELS = 3
_DOES_NOT_PLAY = " does not play: "
Found = TypeVar("Found")


class WholeClassError(SubmissionError):
    """What was given as one submission has a course system's names for several students."""


def take_in(
    student: HandIn,
    store: FileStore,
    harness: Harness | None = None,
    *,
    is_alone: bool = False,
    limits: Limits = FOR_A_SUBMISSION,
) -> Spec:
    """The spec has a `problem` if it cannot play. `is_alone` says that it was not found as part of a class."""
    name, unpacker = as_name(student.name), Unpacker(limits)
    submission = Submission(name, student.id, student.is_late, notes=tuple(map(plain, student.notes)))
    submission = structs.replace(
        submission, system=student.system, label=student.label, members=student.members
    )
    spec = Spec(name, "file", "", labelled=True, from_folder=True, submission=submission, harness=harness)
    notes: list[str] = []
    with store.scratch() as scratch:
        try:
            for file_name, source in student.files.items():
                (scratch / file_name).parent.mkdir(parents=True, exist_ok=True)
                unpacker.copy(source, scratch / file_name)
            if harness and (harness.adapter or harness.changes_files):
                harnessing = Harnessing(harness, store)
                root, entry = _look_through(
                    scratch, unpacker, harnessing.find_entry, may_be_a_class=not student.id
                )
                submission = structs.replace(submission, handed_in=store.copy_in(root, files_under(root)))
                code = _digest_of_code(root, files_under(root))
                recipe, notes = harnessing.lay_out(root, entry)
            else:
                root, recipe = _look_through(scratch, unpacker, find_recipe, may_be_a_class=not student.id)
                _check_no_rival_archive(root, recipe, student, store)
                code, recipe = (
                    _digest_of_code(root, files_under(root)),
                    recipe._replace(source=recipe.agent or recipe.source),
                )
            if problem := encoding_problem(f"{recipe.agent} {recipe.folder} {recipe.run} {recipe.build}"):
                raise SubmissionError(f"the name of one of its files {problem}")
        except SubmissionError as error:
            if is_alone and isinstance(error, WholeClassError):
                raise OutflankError(f"{name} is a whole class; give it to --submissions") from None
            links = (
                f". Links are not followed: {listed(unpacker.passed_over)}" if unpacker.passed_over else ""
            )
            root = _inside_wrappers(scratch)
            if submission.handed_in or (isinstance(error, NoAgentError) and limits is FOR_A_SUBMISSION):
                # They are kept, since another harness may find an agent in them.
                spec = spec.with_submission(
                    handed_in=submission.handed_in or store.copy_in(root, files_under(root))
                )
            else:
                spec = spec.with_submission(
                    unusable_digest=hashlib.sha256(listing_of(root, files_under(root))).hexdigest()
                )
            assert spec.submission
            store.note_change(spec.submission.work, unpacker.latest_change)
            return structs.replace(spec, problem=plain(f"{error}{links}"))
        paths = files_under(root)
        submission = structs.replace(
            submission,
            code=code,
            source=plain(recipe.source.as_posix()),
            notes=(
                *submission.notes,
                *map(plain, notes),
                *(plain(f"{path}{_DOES_NOT_PLAY}{why}.") for path, why in recipe.unplayable[:20]),
            ),
            folder=recipe.folder.as_posix(),
            build=recipe.build,
            finds_program=recipe.finds_program,
            passed_over=tuple(plain(path.as_posix()) for path in recipe.passed_over[:20]),
        )
        submission = structs.replace(submission, digest=store.take(root, paths))
        store.note_change(submission.work, unpacker.latest_change)
    if recipe.agent:
        return structs.replace(spec, target=recipe.agent.as_posix(), submission=submission)
    return structs.replace(spec, kind="exec", target=recipe.run, submission=submission)


def _look_through(
    top: Path, unpacker: Unpacker, find: Callable[[Path], Found], *, may_be_a_class: bool
) -> tuple[Path, Found]:
    """An archive beside an agent stays as it is, because it may be the agent's data."""
    for _ in range(MOST_ARCHIVE_LEVELS + 1):
        root = _inside_wrappers(top)
        # A student's own results may be named like run_1_2_scores.txt.
        work = [
            entry
            for entry in root.iterdir()
            if entry.is_dir() or is_archive(entry) or entry.suffix in CODE_SUFFIXES
        ]
        if may_be_a_class and len(owners_among(work)) > 1:
            raise WholeClassError("it holds several students' work")
        _name_java_files(root)
        try:
            return root, find(root)
        except NoAgentError:
            archives = [root / path for path in files_under(root) if is_archive(root / path)]
            if not archives:
                raise
        for archive in archives:
            # Moved aside, since it may hold a file of its own name.
            (aside := top / ".unpacking").mkdir(exist_ok=True)
            moved = archive.replace(aside / archive.name)
            folder = "" if len(archives) == 1 else without_archive_suffix(archive.name)
            unpacker.unpack(moved, archive.parent / folder.strip("."))
            moved.unlink()
            aside.rmdir()
    raise SubmissionError(f"its archives are nested more than {MOST_ARCHIVE_LEVELS} deep, which is the limit")


def _check_no_rival_archive(root: Path, recipe: Recipe, student: HandIn, store: FileStore) -> None:
    """An archive that was uploaded beside an agent may hold a later one."""
    uploads = [
        path
        for source in student.files.values()
        for path in (source.iterdir() if source.is_dir() else [source])
    ]
    archives = [path for path in uploads if is_archive(path)]
    if not archives or len(uploads) == 1 or is_instructions(recipe.source):
        return
    unpacker = Unpacker()
    for archive in filter(is_archive, sorted(root.iterdir())):
        with store.scratch() as inside, suppress(NoAgentError):
            try:
                unpacker.unpack(archive, inside)
            except SubmissionError:
                continue
            rival = find_recipe(inside).source
            if not filecmp.cmp(inside / rival, root / recipe.source, shallow=False):
                raise several_agents([recipe.source, archive.name / rival])


def _inside_wrappers(root: Path) -> Path:
    """A lone folder only wraps the work, unless the code names it, as a package or in a path."""
    named: set[str] | None = None
    while len(entries := list(root.iterdir())) == 1 and (inner := entries[0]).is_dir():
        if named is None:
            python = read_python_files(root, files_under(root))
            named = {package for file in python for package in file.packages}
            named |= {
                text.removeprefix("./").partition("/")[0] for f in python for text in f.texts if "/" in text
            }
        if inner.name in named and not any(entry.stem == inner.name for entry in inner.iterdir()):
            break
        root = inner
    return root


def _name_java_files(root: Path) -> None:
    """A lone file is often renamed after its student, and would then not compile."""
    sources = [root / path for path in files_under(root) if path.suffix == ".java"]
    name = programs.public_class(sources[0]) if len(sources) == 1 else None
    if name and not (renamed := sources[0].with_name(f"{name[:200]}.java")).exists():
        sources[0].rename(renamed)


def without_shared_samples(specs: list[Spec], store: FileStore) -> list[Spec]:
    """A file that other students have too came from the course, if the student's own work lies beside it."""
    holders: dict[str, set[str]] = defaultdict(set)
    for spec in specs:
        if spec.submission and spec.submission.digest:
            for digest in store.listing(spec.submission.digest).values():
                holders[digest].add(spec.submission.digest)

    def checked(spec: Spec) -> Spec:
        own = spec.submission
        if not (own and spec.file and (others := [note for note in own.notes if _DOES_NOT_PLAY in note])):
            return spec
        if len(holders[store.listing(own.digest)[spec.target]]) < 2:
            return spec
        problem = (
            f"{others[0]} {spec.target} is not graded in its place, because other students have the same file"
        )
        notes = tuple(note for note in own.notes if note not in others)
        return structs.replace(spec, target="", problem=problem).with_submission(
            digest="", handed_in=own.work, source="", code="", notes=notes, passed_over=()
        )

    return list(map(checked, specs))


def _digest_of_code(root: Path, paths: list[Path]) -> str:
    """Equal for submissions whose source files differ only in their names and line endings."""
    sources = (programs.start_of(root / path) for path in paths if path.suffix.lower() in CODE_SUFFIXES)
    digests = sorted(
        hashlib.sha256(b"\n".join(code.splitlines())).digest() for code in sources if code.strip()
    )
    return hashlib.sha256(b"".join(digests)).hexdigest() if digests else ""


def is_one_project(folder: Path, store: FileStore) -> bool:
    """Whether it holds one agent, and its outermost entries are plainly no students."""
    with store.scratch() as root:
        try:
            Unpacker().copy(folder, root)
            recipe = find_recipe(root)
        except SubmissionError:
            return False
        own = root / recipe.source.parts[0]
        if plain_name(own).lower() in {*USUAL_NAMES, "makefile", "outflank"}:
            return True
        if recipe.agent:
            (agent,) = read_python_files(root, [recipe.agent])
            words = agent.imports | {Path(part).stem for text in agent.texts for part in text.split("/")}
        else:
            words = set(re.findall(r"\w+", programs.code_in(root / recipe.source).decode(errors="replace")))
        return any(entry != own and plain_name(entry) in words for entry in root.iterdir())
