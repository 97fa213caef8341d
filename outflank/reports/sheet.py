"""Filling in the grade sheet that a teacher has downloaded from a course system."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from outflank.agents.spec import ANONYMOUS_IN_CANVAS, Submission
from outflank.event.courses import SYSTEMS
from outflank.event.courses.moodle import Moodle
from outflank.event.courses.system import CourseSystem, GradeColumn, Sheet, SheetStudent, letters_of
from outflank.event.courses.table import Table, number_in
from outflank.event.entrants import spec_of
from outflank.reports.grades import Grades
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
        rows, doubts = _Matching(self._system, sheet.students).of(marks)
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
                if before.casefold() in _EXCUSED:
                    excused.append(_named(student))
                    continue
                value = min(round(value, 2), self._most)
                values[student.row.start] = self._written(value)
                if before and number_in(before) != value:
                    replaced.append(f"{_named(student)} ({before})")
        claimed = {student.row.line for own in rows.values() for student in own}
        say(
            f"Filled in {counted(len(values), 'mark')} under {column.title} in {self._system.name}'s sheet, "
            f"out of {self._most:g}."
        )
        lists = {
            "Only in the sheet, and left as they were": [
                _named(s) for s in sheet.students if s.row.line not in claimed
            ],
            "Only in the download": [
                mark.name for mark in marks if not rows[mark.name] and mark.name not in doubts
            ],
            "Not filled in, because it is unclear which row is theirs": doubts,
            "Not filled in, because they have not played all their games": [
                m.name for m in marks if m.share is None
            ],
            "Excused, and left so": excused,
            "Their earlier mark is replaced": replaced,
        }
        for line in [*(f"{why}: {'; '.join(names)}." for why, names in lists.items() if names), *sheet.notes]:
            say(line)
        return self._table.with_cells(column.at, values)

    def _written(self, value: float) -> str:
        text = f"{value:.2f}".rstrip("0").rstrip(".")
        return text.replace(".", ",") if self._sheet.takes_a_decimal_comma else text


def _named(student: SheetStudent) -> str:
    return student.name or student.id or next(iter(student.logins), f"line {student.row.line}")


def _name_keys(name: str) -> set[str]:
    """With the family name last or first, however many words it has."""
    words = name.split()
    return {letters_of("".join(words[cut:] + words[:cut])) for cut in range(len(words))} - {""}


class _Matching:
    """Holds a sheet's rows by each thing that can identify them."""

    def __init__(self, system: CourseSystem, students: list[SheetStudent]) -> None:
        def by(keys: Callable[[SheetStudent], Iterable[str]]) -> dict[str, list[SheetStudent]]:
            rows = defaultdict(list)
            for student in students:
                for key in set(keys(student)) - {""}:
                    rows[key].append(student)
            return rows

        self._system = system
        self._ids, self._names = by(lambda s: [s.id.casefold()]), by(lambda s: _name_keys(s.name))
        self._logins = by(
            lambda s: (key.casefold() for login in s.logins for key in (login, login.partition("@")[0]))
        )
        self._groups = by(lambda s: map(letters_of, s.groups))

    def of(self, marks: list[Mark]) -> tuple[dict[str, list[SheetStudent]], list[str]]:
        """Each mark's rows by its name, and the names of those that could be in several rows or share one."""
        found = {mark.name: self._candidates(mark.submission) for mark in marks}
        claims = defaultdict(set)
        for name, people in found.items():
            for student in (student for rows in people for student in rows):
                claims[student.row.line].add(name)
        rows = {
            name: [own[0] for own in people if len(own) == 1 and len(claims[own[0].row.line]) == 1]
            for name, people in found.items()
        }
        return rows, [name for name, people in found.items() if len(rows[name]) < sum(map(bool, people))]

    def _candidates(self, work: Submission) -> list[list[SheetStudent]]:
        """For each person who shares the mark, the rows that could be theirs."""
        key = letters_of(work.student)
        if group := self._groups.get(key):
            spellings = {name for student in group for name in student.groups if letters_of(name) == key}
            return [[student] for student in group] if len(spellings) == 1 else [group]
        if work.members:
            return [self._person(name, login) for name, login in work.members]
        is_same_system = work.system == self._system.name
        if self._ids and work.id and (is_same_system or not work.system):
            rows = self._ids.get(work.id.casefold(), [])
            # A number of Moodle's may be a group's, and one from before the system was stored may be any system's.
            may_be_a_group = isinstance(self._system, Moodle) and any(student.groups for student in rows)
            if may_be_a_group or not is_same_system:
                rows = [student for student in rows if _may_be_called(student, key)]
            if rows or is_same_system:
                return [rows]
        has_login = any(system.has_logins and system.name == work.system for system in SYSTEMS)
        return [self._person(work.student, work.id if has_login else work.student)]

    def _person(self, name: str, login: str) -> list[SheetStudent]:
        return self._logins.get(login.casefold()) or self._names.get(letters_of(name), [])


def _may_be_called(student: SheetStudent, key: str) -> bool:
    """Under anonymous marking the download has the word of the first column. An old Moodle puts a group first."""
    is_anonymous = key + student.id == letters_of(student.row.cells[0])
    return is_anonymous or any(key.endswith(name) for name in _name_keys(student.name))
