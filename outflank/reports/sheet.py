"""Filling in the grade sheet that a teacher has downloaded from a course system."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from outflank.agents.spec import ANONYMOUS_IN_CANVAS, Submission
from outflank.event.courses import SYSTEMS
from outflank.event.courses.moodle import Moodle
from outflank.event.courses.system import CourseSystem, GradeColumn, Sheet, SheetStudent
from outflank.event.courses.table import Table, number_in
from outflank.event.entrants import spec_of
from outflank.reports.grades import Grades
from outflank.reports.sheet_matching import Matching
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError
from outflank.support.text import counted, listed, shorten

_EXCUSED = ("ex", "exempt")


class Mark(NamedTuple):
    """A submission's share of the points, from 0 to 1. It is None if it has no grade yet."""

    name: str
    submission: Submission
    share: float | None


def marks_of(grades: Grades, entrants: list[Entrant]) -> list[Mark]:
    if not grades.most:
        raise OutflankError("the rubric gives no points, so there are no marks for a sheet")
    submissions = {entrant.name: own for entrant in entrants if (own := spec_of(entrant).student)}
    return [
        Mark(
            student.name,
            submissions[student.entrant],
            None if student.is_pending else student.points / grades.most,
        )
        for student in grades.students
    ]


class GradeSheet:
    """Holds a sheet, the system that it is from, and the maximum of its column. Making one checks all that."""

    def __init__(self, path: Path, title: str | None, out_of: float | None = None) -> None:
        self._path, self._title = path, title
        try:
            self._table = Table(path)
            self._system, self._sheet = self._recognised()
            column = self._sheet.column
            if column.most and out_of not in (None, number_in(column.most) or out_of):
                raise OutflankError(f"its maximum for {column.title} is {column.most}, so leave out --out-of")
            self._most = number_in(column.most) or out_of or 0.0
            if not self._most:
                found = (
                    f"is {column.most!r}, which is no clear number above 0" if column.most else "is not in it"
                )
                raise OutflankError(f"the maximum of {column.title} {found}. Give that with --out-of")
        except OutflankError as error:
            raise OutflankError(
                str(error) if error.__cause__ else f"cannot fill in {path}: {error}"
            ) from None

    def _recognised(self) -> tuple[CourseSystem, Sheet]:
        # Moodle's is known in any language by its shape alone, so the others' own headings are tried first.
        for system in sorted(SYSTEMS, key=lambda system: isinstance(system, Moodle)):
            if sheet := system.sheet(self._table, self._choose):
                return system, sheet
        raise OutflankError(
            f"its first row, {shorten(', '.join(self._table.header), 120)!r}, is not the header of a sheet from "
            "Moodle, Canvas, Blackboard or Brightspace. Give it as it was downloaded, in English unless it is Moodle's"
        )

    def _choose(self, columns: list[GradeColumn]) -> GradeColumn:
        header, wanted = self._table.header, (self._title or "").strip().casefold()
        chosen = [c for c in columns if wanted in ("", c.title.casefold(), header[c.at].casefold())]
        if len(chosen) == 1:
            return chosen[0]
        if not columns:
            raise OutflankError(
                "it has no column for an assignment's points. Make the assignment, and download it again"
            )
        is_unclear = len({column.title for column in columns}) < len(columns)
        titles = listed([repr(header[column.at] if is_unclear else column.title) for column in columns], 30)
        why = (
            "it has several columns for grades" if chosen else f"it has no column {self._title!r} for grades"
        )
        raise OutflankError(f"{why}. Name one with --column: {titles}")

    def filled(self, marks: list[Mark], say: Callable[[str], None]) -> bytes:
        """Whatever is left unfilled is told, with the reason."""
        sheet, column, values = self._sheet, self._sheet.column, {}
        rows, doubts, doubted_lines, missing = Matching(self._system, sheet.students).of(
            {mark.name: mark.submission for mark in marks}
        )
        named = _names_of(sheet.students)
        if not any(rows.values()) and not doubts:
            is_anonymous = all(mark.submission.student.startswith(ANONYMOUS_IN_CANVAS) for mark in marks)
            why = (
                "Download the work again once its anonymity is lifted."
                if is_anonymous
                else "Is it this assignment's?"
            )
            raise OutflankError(
                " ".join([f"none of the graded students is in {self._path}.", *sheet.notes, why])
            )
        excused, replaced = [], []
        for mark in marks:
            for student in rows[mark.name] if mark.share is not None else ():
                before, value = student.row.cells[column.at], (mark.share or 0) * self._most
                if before.casefold() in _EXCUSED or student.is_locked:
                    excused.append(named[student.row.line])
                    continue
                value = min(round(value, 2), self._most)
                values[student.row.start] = self._written(value)
                if any(map(str.isdigit, before)) and number_in(before) != value:  # not "Needs Grading"
                    replaced.append(f"{named[student.row.line]} ({before})")
        claimed = {student.row.line for own in rows.values() for student in own} | doubted_lines
        say(
            f"Filled in {counted(len(values), 'mark')} under {column.title} in {self._system.name}'s sheet, "
            f"out of {self._most:g}."
        )
        lists = {
            "Only in the sheet, and left as they were": [
                name for line, name in named.items() if line not in claimed
            ],
            "Only in the download": missing,
            "Not filled in, because it is unclear which row is theirs": doubts,
            "Not filled in, because they have not played all their games": [
                m.name for m in marks if m.share is None
            ],
            "Excused or locked, and left so": excused,
            "Their earlier mark is replaced": replaced,
        }
        for line in [*(f"{why}: {'; '.join(names)}." for why, names in lists.items() if names), *sheet.notes]:
            say(line)
        return self._table.with_cells(column.at, values)

    def _written(self, value: float) -> str:
        text = f"{value:.2f}".rstrip("0").rstrip(".")
        return text.replace(".", ",") if self._sheet.takes_a_decimal_comma else text


def _names_of(students: list[SheetStudent]) -> dict[int, str]:
    """By line. Namesakes are told apart by that."""
    names = {s.row.line: s.name or s.id or next(iter(s.logins), "") for s in students}
    times = Counter(names.values())
    return {
        line: name if name and times[name] == 1 else f"{name} on line {line}".strip()
        for line, name in names.items()
    }
