"""Brightspace. Its download has every attempt, under an id that its sheet lacks, so the two meet by names."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from outflank.event.courses.system import Chooser, CourseSystem, GradeColumn, HandIn, Sheet, SheetStudent
from outflank.event.courses.table import Table
from outflank.support.errors import OutflankError
from outflank.support.text import listed

# Some sites have underscores for the spaces or the dashes.
_DASH = "(?: - |_-_|_)"
_DAY = r"(?:[^\W_]+[.,]?[ _](?:de )?){2}\d{4}|\d{4}-\d\d-\d\d"
_NAME = re.compile(
    rf"(?P<id>\d+)-\d+{_DASH}(?P<who>.+?){_DASH}(?P<time>(?P<day>{_DAY})[ _](?P<hour>\d\d?)[:._]?(?P<minute>\d\d)"
    rf"(?:[ _]?(?P<half>[AP]M))?)(?:{_DASH}(?P<file>.+))?",
    re.DOTALL,
)
_COLUMN = re.compile(r"(?i)(?P<title>.+) Points Grade(?: *<(?:.*?MaxPoints:(?P<most>[\d.,]+))?.*>)?")
_LOGINS = ("OrgDefinedId", "Username", "Email")
_NOT_A_GROUP = (*_LOGINS, "First Name", "Last Name", "End-of-Line Indicator")


class Brightspace(CourseSystem):
    """A folder is named like "5120-7734 - Ada Quill - Mar 5, 2026 207 PM". A group's name may come before the
    student's, and a file's name may follow.
    """

    name = "Brightspace"

    def owner_of(self, entry: Path) -> tuple[str, str] | None:
        return (_names(match)[0], match["id"]) if (match := _NAME.fullmatch(entry.name)) else None

    def hand_ins(self, entries: list[Path]) -> list[HandIn]:
        by_id: dict[str, dict[Path, re.Match[str]]] = defaultdict(dict)
        for entry in entries:
            match = _NAME.fullmatch(entry.name)
            assert match
            by_id[match["id"]][entry] = match
        students = []
        for course_id, own in by_id.items():
            attempts = {match["time"]: match for match in own.values()}
            latest = _latest(attempts)
            members = dict.fromkeys((name, "") for match in own.values() for name in _names(match)[1:])
            students.append(student := HandIn(_names(latest)[0], course_id, members=tuple(members)))
            student.note_attempts(len(attempts), latest["time"])
            for entry, match in own.items():
                if match["time"] == latest["time"]:
                    student.take(match["file"] or ("" if entry.is_dir() else entry.name), entry)
        return students

    def sheet(self, table: Table, choose: Chooser) -> Sheet | None:
        found = {at: match for at, title in enumerate(table.header) if (match := _COLUMN.fullmatch(title))}
        if not (found or table.columns("OrgDefinedId")):
            return None
        if not table.columns("OrgDefinedId", "Username"):
            raise OutflankError("it has neither OrgDefinedId nor Username, one of which Brightspace needs")
        column = choose([GradeColumn(at, match["title"], match["most"] or "") for at, match in found.items()])
        groups = set(range(len(table.header))) - {*found, *table.columns(*_NOT_A_GROUP)}
        students = [
            SheetStudent(
                row,
                " ".join([*table.cells(row, "First Name"), *table.cells(row, "Last Name")]),
                logins=[login.removeprefix("#") for login in table.cells(row, *_LOGINS)],
                groups=[row.cells[at] for at in groups],
            )
            for row in table.body
        ]
        has_names = any(student.name for student in students)
        notes = (
            [] if has_names else ["The sheet has no names. Export it again with Last Name and First Name."]
        )
        return Sheet(students, column, "," in column.most, notes)


def _names(match: re.Match[str]) -> list[str]:
    """The student's; or the group's, and that of the member who handed it in."""
    group, _, student = match["who"].replace("_", " ").rpartition(" - ")
    return [group, student] if group else [student]


def _latest(attempts: dict[str, re.Match[str]]) -> re.Match[str]:
    if len(attempts) == 1:
        return next(iter(attempts.values()))
    times = {time: match for match in attempts.values() if (time := _time_of(match))}
    if len(times) < len(attempts):
        raise OutflankError(
            f"it is unclear which attempt of {_names(next(iter(attempts.values())))[0]} is the latest: "
            f"{listed(list(attempts))}. Download them with Brightspace set to English, or delete the earlier ones"
        )
    return times[max(times)]


def _time_of(match: re.Match[str]) -> datetime | None:
    hour = int(match["hour"]) % 12 + 12 * (match["half"] == "PM") if match["half"] else int(match["hour"])
    day = re.sub(r"([A-Za-z]{3})[a-z]*", r"\1", " ".join(re.findall(r"[^\W_]+", match["day"])))
    for form in ("%b %d %Y", "%d %b %Y", "%Y %m %d"):
        with suppress(ValueError):
            return datetime.strptime(day, form).replace(hour=hour, minute=int(match["minute"]))
    return None
