"""The checks that Moodle's and Canvas's importers make, as read from their source. Each gives what would be stored."""

import csv
import io
import re
import zipfile


def moodle_grades(
    data, most, words=("Identifier", "Grade", "Last modified (grade)", "Participant "), decimal="."
):
    """mod/assign/feedback/offline, with the upload form's defaults. By participant."""
    header, *rows = filter(any, csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    assert {len(row) for row in rows} == {len(header)}
    identifier, grade, _ = map(header.index, words[:3])
    found = {}
    for row in rows:
        if row[grade]:
            value = float(row[grade].replace(decimal, "."))
            assert 0 <= value <= most
            found[int(row[identifier].encode()[len(words[3].encode()) :])] = value
    return found


def moodle_feedback(data, participants):
    """mod/assign/feedback/file. By participant, the names of the files that they get."""
    found = {}
    for path in zipfile.ZipFile(io.BytesIO(data)).namelist():
        folder, *rest = path.split("/")
        parts = folder.split("_", 4)
        if (
            len(parts) >= 4
            and parts[1].isdigit()
            and int(parts[1]) in participants
            and not rest[-1].startswith((".", "~"))
        ):
            assert parts[2:4] in (["assignsubmission", "file"], ["assignsubmission", "onlinetext"])
            found.setdefault(int(parts[1]), []).append("/".join([*parts[4:], *rest]).lstrip("/"))
    return found


def canvas_grades(data, assignments):
    """lib/gradebook_importer.rb. `assignments` are the course's, with their maxima. By user and assignment."""
    text = data.decode("utf-8")

    def fields(mark):
        counts = {len(next(csv.reader([line], delimiter=mark))) for line in text.splitlines()[:3]}
        return counts.pop() if len(counts) == 1 else 0

    def as_a_number(cell):
        *whole, last = re.split("[,.]", cell)
        return f"{''.join(whole)}.{last}" if whole and re.fullmatch(r"-?[0-9.,]+%?", cell) else cell

    reader = csv.reader(io.StringIO(text, newline=""), delimiter=";" if fields(";") > fields(",") else ",")
    header, *rows = ([as_a_number(cell) for cell in row] for row in reader if any(row))
    assert len(header) > 3 and "Student" in header[0] and "ID" in header[1]
    identity = 5 if "SIS User ID" in header[2] and "SIS Login ID" in header[3] else 3
    assert "Section" in header[identity - 1]
    marked = [
        at
        for at in range(identity, len(header))
        if not re.search("(Current|Final) (Score|Points|Grade)", header[at])
    ]
    ids = {at: int(re.fullmatch(r".* \((\d+)\)", header[at])[1]) for at in marked}
    assert set(ids.values()) <= set(assignments), "it would propose a new assignment"
    found = {}
    for row in rows:
        if "Points Possible" in row[0]:
            assert all(float(row[at]) == assignments[ids[at]] for at in marked), "it would change a maximum"
        elif not all(re.fullmatch(r"\s*(Muted|Manual Posting.*)?\s*", cell) for cell in row):
            found |= {
                (int(row[1]), ids[at]): row[at] if row[at] == "EX" else float(row[at])
                for at in marked
                if row[at]
            }
    return found
