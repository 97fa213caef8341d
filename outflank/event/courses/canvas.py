"""Canvas. Its download is flat, and its sheet is the whole gradebook."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from outflank.agents.spec import ANONYMOUS_IN_CANVAS
from outflank.event.courses.system import Chooser, CourseSystem, GradeColumn, HandIn, Sheet, SheetStudent
from outflank.event.courses.table import Table
from outflank.support.errors import OutflankError
from outflank.support.text import listed

_CANVAS_FILE = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_ANONYMOUS_CANVAS = re.compile(
    rf"(?P<late>LATE_)?(?P<name>{ANONYMOUS_IN_CANVAS}(?P<id>[A-Za-z\d]{{5}})){_CANVAS_FILE}"
)
# A short number before two long ones ends a name, as in team_1.
_CANVAS = re.compile(
    rf"(?P<name>\S+?(?:_\d\d?(?=_\d{{4,}}_\d{{4,}}_))?+)(?P<late>_(?:LATE|late))?_(?P<id>\d+){_CANVAS_FILE}"
)
_RESUBMISSION_MARK = re.compile(
    r"(.+?)-(?:\d{1,2}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})((?:\.[A-Za-z]\w*)*)"
)
_SEARCHED_BYTES = 1 << 20
_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")
_LOGINS = ("SIS User ID", "SIS Login ID", "Integration ID")


class _Upload(NamedTuple):
    """A file from Canvas. A later one has a higher number."""

    number: int
    name: str
    entry: Path


def _match(entry: Path) -> re.Match[str] | None:
    return _ANONYMOUS_CANVAS.fullmatch(entry.name) or _CANVAS.fullmatch(entry.name)


class Canvas(CourseSystem):
    """A file is named like quillada_4021_88310_bot.py, with the student's id and then the upload's."""

    name = "Canvas"

    def owner_of(self, entry: Path) -> tuple[str, str] | None:
        return (match["name"], match["id"]) if (match := _match(entry)) else None

    def hand_ins(self, entries: list[Path]) -> list[HandIn]:
        students: dict[tuple[str, str], HandIn] = {}
        uploads: dict[tuple[str, str], list[_Upload]] = defaultdict(list)
        for entry in entries:
            match = _match(entry)
            assert match
            new = HandIn(match["name"], match["id"])
            students.setdefault((new.name, new.id), new).is_late |= bool(match["late"])
            name = match["file"] or entry.name.rpartition("_")[2]
            uploads[new.name, new.id].append(_Upload(int(match["upload"] or 0), name, entry))
        is_one_name = len({name for name, _ in uploads}) == 1
        for key, own in uploads.items():
            _check_from_canvas(students[key], own, is_the_only_name=is_one_name)
            _take_latest(students[key], own)
        return list(students.values())

    def sheet(self, table: Table, choose: Chooser) -> Sheet | None:
        ids, names = table.columns("ID"), table.columns("Student", "LastName", "FirstName")
        if not (ids and names and table.columns("Section")):
            return None
        limits = next((row for row in table.body if row.cells[names[0]] == "Points Possible"), None)
        if limits is None:
            raise OutflankError("it has no row Points Possible, which gives each assignment's maximum")
        titles = {at: _ASSIGNMENT.fullmatch(title) for at, title in enumerate(table.header)}
        column = choose(
            [GradeColumn(at, title[1], limits.cells[at]) for at, title in titles.items() if title]
        )
        students = []
        for row in table.body:
            if row.cells[ids[0]]:
                last_name_first = [part.strip() for at in names for part in row.cells[at].split(",", 1)]
                name = " ".join(reversed(last_name_first))
                students.append(
                    SheetStudent(row, name, row.cells[ids[0]].removesuffix(".0"), table.cells(row, *_LOGINS))
                )
        is_importable = table.encoding == "utf-8" and table.separator in ",;"
        notes = (
            []
            if is_importable
            else ["Canvas imports only UTF-8, with commas or semicolons, which this sheet is not."]
        )
        return Sheet(students, column, "," in column.most, notes)


def _check_from_canvas(owner: HandIn, uploads: list[_Upload], *, is_the_only_name: bool) -> None:
    """Canvas gives no student two files of one number or one name, so such files only look like its own."""
    numbers = Counter(upload.number for upload in uploads if upload.number)
    repeats_a_name = len({upload.name for upload in uploads}) < len(uploads)
    names = [upload.entry.name for upload in uploads]
    if max(numbers.values(), default=1) > 1 or (repeats_a_name and is_the_only_name):
        raise OutflankError(
            f"it is unclear whose these files are: {listed(names, len(names))}. Canvas would give such names to one "
            f"student, {owner.name}, but never these together. Put each student's work in a folder of their name"
        )
    if is_the_only_name and len(uploads) > 1:
        owner.notes.append(
            f"{listed(names, len(names))} are named as by Canvas, and so are read as one student's work."
        )


def _take_latest(owner: HandIn, uploads: list[_Upload]) -> None:
    """Canvas adds `-2` or a UUID to a file that was uploaded before. A name that the code spells out is its own."""
    marked = {
        upload.name: match for upload in uploads if (match := _RESUBMISSION_MARK.fullmatch(upload.name))
    }
    quoted = _quoted_in([upload.entry for upload in uploads]) if marked else set()
    for _, name, entry in sorted(uploads, key=lambda upload: (upload.number, len(upload.name), upload.name)):
        if name in marked and name not in quoted:
            name = marked[name][1] + marked[name][2]
        if earlier := owner.files.get(name):
            owner.notes.append(f"{earlier.name} is passed over for the later upload {entry.name}.")
        owner.files[name] = entry


def _quoted_in(files: list[Path]) -> set[str]:
    """The file names that end at a quotation mark."""
    names = set()
    for file in filter(Path.is_file, files):
        with file.open("rb") as stream:
            *texts, _ = re.split(r"""["']""", stream.read(_SEARCHED_BYTES).decode(errors="replace"))
        names |= {text.replace("\\", "/").rpartition("/")[2] for text in texts if "-" in text}
    return names
