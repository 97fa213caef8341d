"""Whose each file of a class is, going by the names that Moodle and Canvas give them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from outflank.agents.spec import ANONYMOUS_IN_CANVAS
from outflank.event.submissions.unpacking import without_archive_suffix
from outflank.support.errors import OutflankError
from outflank.support.text import listed

# Students who are in no group have no id.
_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
)
_CANVAS_FILE = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_ANONYMOUS_CANVAS = re.compile(
    rf"(?P<late>LATE_)?(?P<name>{ANONYMOUS_IN_CANVAS}(?P<id>[A-Za-z\d]{{5}})){_CANVAS_FILE}"
)
# A short number before two long ones ends a name, as in team_1.
_CANVAS = re.compile(
    rf"(?P<name>\S+?(?:_\d\d?(?=_\d{{4,}}_\d{{4,}}_))?+)(?P<late>_(?:LATE|late))?_(?P<id>\d+){_CANVAS_FILE}"
)
_RESUBMISSION_MARK = re.compile(
    r"(.+?)-(?:\d{1,2}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})((?:\.[A-Za-z]\w*)*)"
)
_SEARCHED_BYTES = 1 << 20


@dataclass
class HandIn:
    """What one student handed in. `id` is the course system's, and is empty if the names carry none."""

    name: str
    id: str = ""
    is_late: bool = False
    files: dict[str, Path] = field(default_factory=dict)
    """Files and folders, by the name that they had at home. A folder under "" holds such files."""
    notes: list[str] = field(default_factory=list)
    """What was assumed in putting them together."""

    def take(self, name: str, entry: Path) -> None:
        """If the name is taken, the entry keeps the one that it has in the download."""
        self.files[entry.name if name in self.files else name] = entry


class _Upload(NamedTuple):
    """A file from Canvas. A later one has a higher number."""

    number: int
    name: str
    entry: Path


def has_course_name(path: Path) -> bool:
    return bool(_moodle_match(path) or _canvas_match(path))


def _moodle_match(path: Path) -> re.Match[str] | None:
    return _MOODLE.fullmatch(path.name) or _MOODLE.fullmatch(without_archive_suffix(path.name))


def _canvas_match(path: Path) -> re.Match[str] | None:
    return _ANONYMOUS_CANVAS.fullmatch(path.name) or _CANVAS.fullmatch(path.name)


def owners_among(entries: Iterable[Path]) -> set[tuple[str, str]]:
    """The names and ids that a course system has given these entries."""
    matches = (_moodle_match(entry) or _canvas_match(entry) for entry in entries)
    return {(match["name"], match["id"] or "") for match in matches if match}


def hand_ins(entries: Iterable[Path]) -> list[HandIn]:
    """One for each student, in the order of their names. Each entry is in one of them, or in its notes."""
    students: dict[tuple[str, str], HandIn] = {}
    uploads: dict[tuple[str, str], list[_Upload]] = defaultdict(list)

    def student(name: str, course_id: str | None = None) -> HandIn:
        key = unicodedata.normalize("NFC", name).strip(), course_id or ""
        return students.setdefault(key, HandIn(*key))

    for entry in sorted(entries):
        if match := _moodle_match(entry):
            name = match["file"] if match["file"] and match.string == entry.name else ""
            if match["kind"] != "file":
                name = name or match["kind"].replace("onlinetext", "online text")
            student(match["name"], match["id"]).take(name or ("" if entry.is_dir() else entry.name), entry)
        elif match := _canvas_match(entry):
            owner = student(match["name"], match["id"])
            owner.is_late |= bool(match["late"])
            name = match["file"] or entry.name.rpartition("_")[2]
            uploads[owner.name, owner.id].append(_Upload(int(match["upload"] or 0), name, entry))
        else:
            student(plain_name(entry)).take(entry.name, entry)
    is_one_name = len({name for name, _ in uploads}) == 1
    for key, own in uploads.items():
        _check_from_canvas(students[key], own, is_the_only_name=is_one_name)
        _take_latest(students[key], own)
    for owner in students.values():
        if len(plain := [entry.name for entry in owner.files.values() if not has_course_name(entry)]) > 1:
            owner.notes.append(f"{listed(plain, len(plain))} are read as one student's work.")
    return sorted(students.values(), key=lambda owner: (owner.name.casefold(), owner.name, owner.id))


def _check_from_canvas(owner: HandIn, uploads: list[_Upload], *, is_the_only_name: bool) -> None:
    """Canvas gives no student two files of one number or one name, so such files only look like its own."""
    numbers = Counter(upload.number for upload in uploads if upload.number)
    repeats_a_name = len({upload.name for upload in uploads}) < len(uploads)
    names = [upload.entry.name for upload in uploads]
    if max(numbers.values(), default=1) > 1 or (repeats_a_name and is_the_only_name):
        raise OutflankError(
            f"it is unclear whose these files are: {listed(names, len(names))}. Canvas would give such names to one "
            f"student, {owner.name}, but never these together. Put each student's work in a folder of their name"
        )
    if is_the_only_name and len(uploads) > 1:
        owner.notes.append(
            f"{listed(names, len(names))} are named as by Canvas, and so are read as one student's work."
        )


def _take_latest(owner: HandIn, uploads: list[_Upload]) -> None:
    """Canvas adds `-2` or a UUID to a file that was uploaded before. A name that the code spells out is its own."""
    marked = {
        upload.name: match for upload in uploads if (match := _RESUBMISSION_MARK.fullmatch(upload.name))
    }
    quoted = _quoted_in([upload.entry for upload in uploads]) if marked else set()
    for _, name, entry in sorted(uploads, key=lambda upload: (upload.number, len(upload.name), upload.name)):
        if name in marked and name not in quoted:
            name = marked[name][1] + marked[name][2]
        if earlier := owner.files.get(name):
            owner.notes.append(f"{earlier.name} is passed over for the later upload {entry.name}.")
        owner.files[name] = entry


def _quoted_in(files: list[Path]) -> set[str]:
    """The file names that end at a quotation mark."""
    names = set()
    for file in filter(Path.is_file, files):
        with file.open("rb") as stream:
            *texts, _ = re.split(r"""["']""", stream.read(_SEARCHED_BYTES).decode(errors="replace"))
        names |= {text.replace("\\", "/").rpartition("/")[2] for text in texts if "-" in text}
    return names


def plain_name(entry: Path) -> str:
    """The student that a file or a folder without a course system's name stands for."""
    if entry.is_dir():
        return entry.name
    if (name := without_archive_suffix(entry.name)) != entry.name:
        return name
    return Path(re.sub(r"(?i)(\.py)\.txt$", r"\1", entry.name)).stem
