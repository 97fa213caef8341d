"""Whose each file of a class is, going by the names that its course system gave them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from outflank.event.courses import SYSTEMS, repositories
from outflank.event.courses.system import CourseSystem, HandIn
from outflank.support.files import without_archive_suffix
from outflank.support.text import listed


def _system_of(entry: Path) -> CourseSystem | None:
    return next((system for system in SYSTEMS if system.owner_of(entry)), None)


def has_course_name(entry: Path) -> bool:
    return _system_of(entry) is not None


def owners_among(entries: Iterable[Path]) -> set[tuple[str, str]]:
    """The names and ids that a course system has given these entries."""
    return {owner for entry in entries if (system := _system_of(entry)) and (owner := system.owner_of(entry))}


def hand_ins(entries: Iterable[Path]) -> list[HandIn]:
    """One for each student, in the order of their names. Each entry is in one of them, or in its notes."""
    by_system: dict[CourseSystem | None, list[Path]] = defaultdict(list)
    for entry in sorted(entries):
        by_system[_system_of(entry)].append(entry)
    students = []
    for system, own in by_system.items():
        if system is None:
            students += repositories.hand_ins(own) or _by_plain_names(own)
            continue
        for student in system.hand_ins(own):
            student.system = system.name
            students.append(student)
    return sorted(students, key=lambda owner: (owner.name.casefold(), owner.name, owner.id))


def _by_plain_names(entries: list[Path]) -> list[HandIn]:
    students: dict[str, HandIn] = {}
    for entry in entries:
        new = HandIn(plain_name(entry))
        students.setdefault(new.name, new).take(entry.name, entry)
    for owner in students.values():
        if len(names := [entry.name for entry in owner.files.values()]) > 1:
            owner.notes.append(f"{listed(names, len(names))} are read as one student's work.")
    return list(students.values())


def plain_name(entry: Path) -> str:
    """The student that a file or a folder without a course system's name stands for."""
    if entry.is_dir():
        return entry.name
    if (name := without_archive_suffix(entry.name)) != entry.name:
        return name
    return Path(re.sub(r"(?i)(\.py)\.txt$", r"\1", entry.name)).stem
