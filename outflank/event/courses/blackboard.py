"""Blackboard. Its download has every attempt, each with a receipt, and its sheet is the Grade Center's."""

import os
import re
from collections import defaultdict
from pathlib import Path

from outflank.event.courses.system import Chooser, CourseSystem, GradeColumn, HandIn, Sheet, SheetStudent
from outflank.event.courses.table import Table
from outflank.support.decoding import decode
from outflank.support.errors import OutflankError

# The word before the time is "attempt" in the course's language.
_NAME = re.compile(
    r"(?P<who>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.DOTALL
)
_STUDENT = re.compile(r"[^:\n]+: *(?P<name>.+?)(?: \((?P<id>[^()\n]+)\))?\s*$", re.MULTILINE)
_TWO_LINES = re.compile(
    r"^[ \t]+[^:\n]+: (?P<original>.+?)\r?\n[ \t]+[^:\n]+: (?P<stored>.+?)\r?$", re.MULTILINE
)
_COLUMN = re.compile(r"(?P<title>.+?)\s*(?:\[[^\]:]+: *(?P<most>[^\]]*)\]\s*(?:\|\d+)?|\|\d+)")
_RECEIPT_BYTES = 1 << 20


class Blackboard(CourseSystem):
    """A file is named like Bots_aquill_attempt_2026-03-05-14-07-09_bot.py, with the assignment and the username."""

    name = "Blackboard"
    has_logins = True

    def owner_of(self, entry: Path) -> tuple[str, str] | None:
        return (match["who"], "") if (match := _NAME.fullmatch(entry.name)) else None

    def hand_ins(self, entries: list[Path]) -> list[HandIn]:
        attempts: dict[str, dict[str, dict[Path, str | None]]] = defaultdict(lambda: defaultdict(dict))
        for entry in entries:
            match = _NAME.fullmatch(entry.name)
            assert match
            attempts[match["who"]][match["time"]][entry] = match["file"]
        # Both an assignment's name and a username may have underscores.
        assignment = os.path.commonprefix(list(attempts)).rpartition("_")[0]  # noqa: RUF071 - names
        students = []
        for who, own in attempts.items():
            students.append(student := _read(who.removeprefix(f"{assignment}_"), own[max(own)]))
            student.note_attempts(len(own), max(own))
        return students

    def sheet(self, table: Table, choose: Chooser) -> Sheet | None:
        found = {at: match for at, title in enumerate(table.header) if (match := _COLUMN.fullmatch(title))}
        if not found:
            return None
        if not (usernames := table.columns("Username")):
            raise OutflankError("it has no column Username. Download it with Blackboard set to English")
        # A total "up to" some maximum is calculated, and a text column holds no marks.
        limits = {at: match["most"] or "" for at, match in found.items()}
        marked = [
            at
            for at, most in limits.items()
            if not most or (most[0].isdigit() and not most.casefold().endswith("text"))
        ]
        column = choose([GradeColumn(at, found[at]["title"], limits[at]) for at in marked])
        most, _, shown_as = column.most.partition(" ")
        if shown_as.casefold() not in ("", "score"):
            raise OutflankError(
                f"its column {column.title} is shown as {shown_as}. Set it to Score, and download it again"
            )
        groups = [at for at in found if at not in marked and re.search("(?i)group|team", found[at]["title"])]
        students = [
            SheetStudent(
                row,
                " ".join([*table.cells(row, "First Name"), *table.cells(row, "Last Name")]),
                row.cells[usernames[0]],
                table.cells(row, "Username", "Student ID"),
                [row.cells[at] for at in groups],
            )
            for row in table.body
        ]
        return Sheet(students, column._replace(most=most), "," in most)


def _read(username: str, files: dict[Path, str | None]) -> HandIn:
    """The receipt has the student's name, and each file's name from before Blackboard changed it."""
    receipt, text = (
        next((entry for entry, name in files.items() if name is None and entry.is_file()), None),
        "",
    )
    if receipt:
        with receipt.open("rb") as stream:
            text = decode(stream.read(_RECEIPT_BYTES)).text
    named = _STUDENT.match(text)
    student = HandIn(named["name"], named["id"] or username) if named else HandIn(username, username)
    # A student writes some of the receipt, so a name from it may lead to no other folder.
    originals = {
        pair["stored"]: re.split(r"[/\\]", pair["original"])[-1] for pair in _TWO_LINES.finditer(text)
    }
    for entry, name in files.items():
        if name is not None:
            original = originals.get(entry.name, name)
            student.take(original if original.strip(". ") and original.isprintable() else entry.name, entry)
    if receipt and not student.files:
        student.take("online text.txt", receipt)
    return student
