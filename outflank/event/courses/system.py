"""What every course system gives: the students' work from its download, and the students' rows from its sheet."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

from outflank.event.courses.table import Row, Table


@dataclass
class HandIn:
    """What one student or group handed in. `id` is the course system's, and is empty if the names carry none."""

    name: str
    id: str = ""
    is_late: bool = False
    files: dict[str, Path] = field(default_factory=dict)
    """Files and folders, by the name that they had at home. A folder under "" holds such files."""
    notes: list[str] = field(default_factory=list)
    """What was assumed in putting them together."""
    system: str = ""
    label: str = ""
    """The name of its folder in the download, where the system knows it again by that."""
    members: tuple[tuple[str, str], ...] = ()
    """The names and logins of a group's members, as far as the download tells them."""

    def __post_init__(self) -> None:
        self.name = unicodedata.normalize("NFC", self.name).strip()

    def take(self, name: str, entry: Path) -> None:
        """If the name is taken, the entry keeps the one that it has in the download."""
        self.files[entry.name if name in self.files else name] = entry

    def note_attempts(self, attempts: int, latest: str) -> None:
        if attempts > 1:
            self.notes.append(f"Of {attempts} attempts, the latest is taken, which is that of {latest}.")


class SheetStudent(NamedTuple):
    """A row of a grade sheet, with all that it says of who the student is."""

    row: Row
    name: str
    """Given name first."""
    id: str = ""
    """As in the same system's download."""
    logins: Sequence[str] = ()
    """Usernames, student numbers and addresses, which other systems may know too."""
    groups: Sequence[str] = ()
    """One for each column that may name groups, and empty where it has none."""
    is_locked: bool = False


class GradeColumn(NamedTuple):
    """An assignment's column. `most` is its maximum as the sheet writes it, and is empty if the sheet has none."""

    at: int
    title: str
    most: str


class Sheet(NamedTuple):
    """A grade sheet as its system understands it."""

    students: list[SheetStudent]
    column: GradeColumn
    takes_a_decimal_comma: bool = False
    notes: Sequence[str] = ()


Chooser = Callable[[list[GradeColumn]], GradeColumn]


class CourseSystem:
    """One course system. It holds nothing, and its subclasses know the system's conventions."""

    name: ClassVar[str]
    has_logins: ClassVar[bool] = False
    """Whether the ids in its download are ones that another system's sheet may have too."""

    def owner_of(self, entry: Path) -> tuple[str, str] | None:
        """The name and id in a file's or a folder's name, if this system gave it that."""
        raise NotImplementedError

    def hand_ins(self, entries: list[Path]) -> list[HandIn]:
        """From entries that all have an owner. Each of them is in a hand-in, or belongs to an earlier attempt."""
        raise NotImplementedError

    def sheet(self, table: Table, choose: Chooser) -> Sheet | None:
        """None unless the table is this system's grade sheet."""
        return None


def letters_of(name: str) -> str:
    """A name as it survives being put into a file's name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", name).casefold()))
