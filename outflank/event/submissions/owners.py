"""Whose each file of a class is, going by the names that Moodle and Canvas give them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from outflank.event.submissions.unpacking import without_archive_suffix

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_(?P<file>.*))?")
_CANVAS = re.compile(
    r"(?P<name>\S+?)(?P<late>_(?:LATE|late))?_(?P<id>\d+)_(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
_RESUBMISSION_MARK = re.compile(r"(.+)-\d{1,2}((?:\.[A-Za-z]\w*)*)")
_SEARCHED_BYTES = 1 << 20


@dataclass
class HandIn:
    """What one student handed in. `id` is the course system's, and is empty if the names carry none."""

    name: str
    id: str = ""
    is_late: bool = False
    files: dict[str, Path] = field(default_factory=dict)
    """Files and folders, by the name that they had at home. A folder under "" holds such files."""


def has_course_name(path: Path) -> bool:
    return bool(_moodle_match(path) or _CANVAS.fullmatch(path.name))


def _moodle_match(path: Path) -> re.Match[str] | None:
    return _MOODLE.fullmatch(path.name) or _MOODLE.fullmatch(without_archive_suffix(path.name))


def hand_ins(entries: Iterable[Path]) -> list[HandIn]:
    """One for each student, in the order of their names."""
    students: dict[tuple[str, str], HandIn] = {}

    def student(name: str, course_id: str = "") -> HandIn:
        name = unicodedata.normalize("NFC", name).strip()
        return students.setdefault((name, course_id), HandIn(name, course_id))

    uploads = []
    for entry in sorted(entries):
        if match := _moodle_match(entry):
            owner = student(match["name"], match["id"])
            name = match["file"] if match["file"] and match.string == entry.name else ""
            if "_assignsubmission_onlinetext" in entry.name:
                name = name or "online text"
            owner.files[name or ("" if entry.is_dir() else entry.name)] = entry
        elif match := _CANVAS.fullmatch(entry.name):
            owner = student(match["name"], match["id"])
            owner.is_late |= bool(match["late"])
            uploads.append((int(match["upload"] or 0), owner, match["file"] or "text.html", entry))
        else:
            student(plain_name(entry)).files[entry.name] = entry
    for _, owner, name, entry in sorted(uploads, key=lambda upload: (upload[0], len(upload[2]), upload[2])):
        others = [other for _, its_owner, _, other in uploads if its_owner is owner]
        owner.files[_name_at_home(name, others)] = entry  # a later upload takes an earlier one's place
    return sorted(students.values(), key=lambda owner: (owner.name.casefold(), owner.name, owner.id))


def plain_name(entry: Path) -> str:
    """The student that a file or a folder without a course system's name stands for."""
    if entry.is_dir():
        return entry.name
    if (name := without_archive_suffix(entry.name)) != entry.name:
        return name
    return Path(re.sub(r"(?i)(\.py)\.txt$", r"\1", entry.name)).stem


def _name_at_home(name: str, students_files: list[Path]) -> str:
    """Canvas adds `-2` to a file that was uploaded before. A name that the student's code spells out is their own."""
    if not (match := _RESUBMISSION_MARK.fullmatch(name)):
        return name
    for file in filter(Path.is_file, students_files):
        with file.open("rb") as stream:
            text = stream.read(_SEARCHED_BYTES)
        if any(f"{name}{quote}".encode(errors="replace") in text for quote in "\"'"):
            return name
    return match[1] + match[2]
