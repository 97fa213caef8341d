"""Finding the rows of a grade sheet that belong to each submission. It never guesses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from outflank.agents.spec import Submission
from outflank.event.courses import SYSTEMS
from outflank.event.courses.moodle import Moodle
from outflank.event.courses.system import CourseSystem, SheetStudent, letters_of


class Matches(NamedTuple):
    """The rows of each submission by its name, and who was left without one."""

    rows: dict[str, list[SheetStudent]]
    doubts: list[str]
    """Those who could be in several rows, or share one."""
    doubted_lines: set[int]
    missing: list[str]


class _Person(NamedTuple):
    """One who shares a mark, and the rows that could be theirs."""

    name: str
    rows: list[SheetStudent]
    is_sure: bool = True


def _name_keys(name: str) -> set[str]:
    """With the family name last or first, however many words it has."""
    words = name.split()
    return {letters_of("".join(words[cut:] + words[:cut])) for cut in range(len(words))} - {""}


class Matching:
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

    def of(self, submissions: Mapping[str, Submission]) -> Matches:
        columns = self._group_columns(submissions.values())
        found = {name: self._people(name, work, columns) for name, work in submissions.items()}
        claims = defaultdict(set)
        for name, people in found.items():
            for student in (student for person in people for student in person.rows):
                claims[student.row.line].add(name)
        matches = Matches({name: [] for name in found}, [], set(), [])
        for name, people in found.items():
            for who, rows, is_sure in people:
                if not rows:
                    matches.missing.append(who)
                elif is_sure and len(rows) == 1 and len(claims[rows[0].row.line]) == 1:
                    matches.rows[name].append(rows[0])
                else:
                    matches.doubts.append(who)
                    matches.doubted_lines.update(student.row.line for student in rows)
        return matches

    def _group_columns(self, submissions: Iterable[Submission]) -> list[int]:
        """Those that name the most of the download's groups. A lab's Group 1 is not the project's."""
        counts = Counter[int]()
        for key in {letters_of(work.student) for work in submissions}:
            members = self._groups.get(key, ())
            counts.update(
                {at for s in members for at, group in enumerate(s.groups) if letters_of(group) == key}
            )
        return [at for at, count in counts.items() if count == max(counts.values())]

    def _members(self, name: str, key: str, columns: list[int]) -> list[_Person]:
        rows = [
            s for s in self._groups.get(key, ()) if any(letters_of(s.groups[at]) == key for at in columns)
        ]
        # Each row must have it in the same columns, and in one spelling.
        forms = {tuple(s.groups[at] * (letters_of(s.groups[at]) == key) for at in columns) for s in rows}
        if len(forms) > 1:
            return [_Person(name, rows, is_sure=False)]
        return [_Person(f"{student.name} of {name}", [student]) for student in rows]

    def _people(self, name: str, work: Submission, columns: list[int]) -> list[_Person]:
        key = letters_of(work.student)
        if members := self._members(name, key, columns):
            return members
        if work.members:
            label = "{} of {}" if len(work.members) > 1 else "{1}"
            return [
                _Person(label.format(who, name), self._rows_of(who, login)) for who, login in work.members
            ]
        is_same_system = work.system == self._system.name
        if self._ids and work.id and (is_same_system or not work.system):
            rows = self._ids.get(work.id.casefold(), [])
            # A number of Moodle's may be a group's or another assignment's, and one from before the system was
            # stored may be any system's.
            if isinstance(self._system, Moodle) or not is_same_system:
                rows = [student for student in rows if _may_be_called(student, key)]
            if rows or is_same_system:
                return [_Person(name, rows)]
        has_login = any(system.has_logins and system.name == work.system for system in SYSTEMS)
        return [_Person(name, self._rows_of(work.student, work.id if has_login else work.student))]

    def _rows_of(self, name: str, login: str) -> list[SheetStudent]:
        return self._logins.get(login.casefold()) or self._names.get(letters_of(name), [])


def _may_be_called(student: SheetStudent, key: str) -> bool:
    """Under anonymous marking the download has the word of the first column. An old Moodle puts a group first."""
    is_anonymous = key + student.id == letters_of(student.row.cells[0])
    return is_anonymous or any(key.endswith(name) for name in _name_keys(student.name))
