"""Gradescope's export. It takes no sheet back: reports/gradescope.py writes its autograder's results."""

import re
from pathlib import Path
from typing import Any

from outflank.event.courses.system import CourseSystem, HandIn
from outflank.support.decoding import read_text
from outflank.support.errors import OutflankError

METADATA = "submission_metadata.yml"
_FOLDER = re.compile(r"submission_\d+")


class Gradescope(CourseSystem):
    """A folder is named like submission_90412, and a file beside it says whose that is."""

    name = "Gradescope"
    has_logins = True

    def owner_of(self, entry: Path) -> tuple[str, str] | None:
        return (
            (entry.name, "")
            if _FOLDER.fullmatch(entry.name) and entry.with_name(METADATA).is_file()
            else None
        )

    def hand_ins(self, entries: list[Path]) -> list[HandIn]:
        metadata = _read(entries[0].with_name(METADATA))
        attempts: dict[tuple[tuple[str, str], ...], list[Path]] = {}
        for entry in entries:
            attempts.setdefault(_submitters(metadata, entry.name), []).append(entry)
        students = []
        for people, folders in attempts.items():
            # A folder's number is new for each attempt, so the id is the student's own.
            student = HandIn(
                " & ".join(name for name, _ in people), people[0][1], members=people * (len(people) > 1)
            )
            latest = max(folders, key=lambda folder: int(folder.name.partition("_")[2]))
            student.take("" if latest.is_dir() else latest.name, latest)
            student.note_attempts(len(folders), latest.name)
            students.append(student)
        return students


def _read(path: Path) -> Any:
    import yaml  # no other download needs it

    try:  # as plain text, or the student number 0123 would be read in octal
        return yaml.load(read_text(path), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise OutflankError(
            f"Gradescope's {METADATA} cannot be read: {' '.join(str(error).split())}"
        ) from None


def _submitters(metadata: Any, folder: str) -> tuple[tuple[str, str], ...]:
    """Each one's name, and their student number or else their address. A folder without any keeps its own name."""
    try:
        people = metadata[folder][":submitters"]
        found = [
            (person[":name"].strip(), person.get(":sid") or person.get(":email", "")) for person in people
        ]
    except (LookupError, TypeError, AttributeError):
        found = []
    return tuple(sorted((name, str(login)) for name, login in found if name)) or ((folder, ""),)
