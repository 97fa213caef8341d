"""Moodle. Its sheet is one assignment's grading worksheet, in the teacher's language."""

import re
from pathlib import Path

from outflank.event.courses.system import Chooser, CourseSystem, GradeColumn, HandIn, Sheet, SheetStudent
from outflank.event.courses.table import Table, number_in
from outflank.support.errors import OutflankError
from outflank.support.files import without_archive_suffix

# Students who are in no group have no id.
_NAME = re.compile(
    r"(?P<label>(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+))(?:_(?P<file>.*))?",
    re.DOTALL,
)
_PARTICIPANT = re.compile(r"[^\W\d_][^\d@]*?(\d+)")
_FEWEST_COLUMNS = 5


def _match(entry: Path) -> re.Match[str] | None:
    return _NAME.fullmatch(entry.name) or _NAME.fullmatch(without_archive_suffix(entry.name))


class Moodle(CourseSystem):
    """A folder is named like Ada Quill_731_assignsubmission_file, and in a flat download a file's name follows that."""

    name = "Moodle"

    def owner_of(self, entry: Path) -> tuple[str, str] | None:
        return (match["name"], match["id"] or "") if (match := _match(entry)) else None

    def hand_ins(self, entries: list[Path]) -> list[HandIn]:
        students: dict[tuple[str, str], HandIn] = {}
        for entry in entries:
            match = _match(entry)
            assert match
            # Before Moodle 4.1 a folder's name ends in an underscore, and feedback must do so too.
            new = HandIn(
                match["name"], match["id"] or "", label=match["label"] + "_" * (match["file"] is not None)
            )
            name = match["file"] if match["file"] and match.string == entry.name else ""
            if match["kind"] != "file":
                name = name or match["kind"].replace("onlinetext", "online text")
            students.setdefault((new.name, new.id), new).take(
                name or ("" if entry.is_dir() else entry.name), entry
            )
        return list(students.values())

    def sheet(self, table: Table, choose: Chooser) -> Sheet | None:
        is_english = bool(table.columns("Identifier") and table.columns("Grade"))
        (ids, *_), rows = table.columns("Identifier") or [0], table.rows[1:]
        if not (is_english or (len(table.header) >= _FEWEST_COLUMNS and _has_participants(table))):
            return None
        rows = table.body
        column = choose(_english_column(table) if is_english else _columns_before_a_maximum(table))
        names = table.columns("Full name") if is_english else [1]
        groups = table.columns("Group") if is_english else range(2, column.at)
        students = []
        for row in rows:
            if not (number := _PARTICIPANT.fullmatch(row.cells[ids])):
                raise OutflankError(
                    f"line {row.line} has the identifier {row.cells[ids]!r}, which Moodle does not give"
                )
            name = " ".join(row.cells[at] for at in names)
            logins = [cell for cell in row.cells[: column.at] if "@" in cell] + table.cells(
                row, "ID number", "Username"
            )
            is_locked = table.cells(row, "Grade can be changed") == ["No"]
            students.append(
                SheetStudent(row, name, number[1], logins, [row.cells[at] for at in groups], is_locked)
            )
        is_usual = (table.encoding, table.separator) == ("utf-8", ",")
        notes = (
            []
            if is_usual
            else [f"On Moodle's upload form, choose {table.encoding} and the separator {table.separator!r}."]
        )
        # A spreadsheet may have put commas into an English sheet, where Moodle would read only up to them.
        return Sheet(students, column, "," in column.most and not is_english, notes)


def _has_participants(table: Table) -> bool:
    """The first column reads "Participant 731" in some language."""
    firsts = [row.cells[0] for row in table.rows[1:]]
    return (
        all(map(_PARTICIPANT.fullmatch, firsts)) and len({cell.rstrip("0123456789") for cell in firsts}) == 1
    )


def _english_column(table: Table) -> list[GradeColumn]:
    if not (limits := table.columns("Maximum grade")):
        raise OutflankError(
            "it has no column Maximum grade. Outflank fills in points, and not the words of a scale"
        )
    if not table.columns("Last modified (grade)"):
        raise OutflankError("it lacks the column Last modified (grade), without which Moodle refuses it")
    values = [row.cells[limits[0]] for row in table.body]
    if len(set(map(number_in, values))) != 1:
        raise OutflankError(
            "it has no students" if not values else "its column Maximum grade differs from row to row"
        )
    return [GradeColumn(at, table.header[at], values[0]) for at in table.columns("Grade")]


def _columns_before_a_maximum(table: Table) -> list[GradeColumn]:
    """In every language, the grade is followed by a column with the same number in each row, and then by words."""
    found = []
    for at in range(1, len(table.header) - 2):
        grades, limits, words = ({row.cells[at + step] for row in table.body} for step in range(3))
        has_grades = all(number_in(cell) is not None for cell in grades - {""})
        if has_grades and len(limits) == 1 and number_in(min(limits)) and not any(map(number_in, words)):
            found.append(GradeColumn(at, table.header[at], min(limits)))
    return found
