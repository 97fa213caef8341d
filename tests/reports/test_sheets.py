"""Filling in the course systems' grade sheets."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from outflank.agents.spec import Submission
from outflank.event.courses.table import Table, number_in
from outflank.reports.sheet import GradeSheet, Mark
from outflank.support.errors import OutflankError
from tests.reports.importers import canvas_grades, moodle_feedback, moodle_grades
from tests.submissions import FIRST_BOT, lay_out
from tests.support import EXAMPLES, RANDOM_BOT, needs_sandbox, outflank, outflank_json, refusal, write

MOODLE = """\
Identifier,"Full name","Email address",Status,Group,Grade,"Maximum grade","Last modified (grade)","Feedback comments"
"Participant 731","Ada Quill",ada@example.org,Submitted,Herons,,20.00,-,"Well done,
""Ada"" =1+1"
"Participant 12","Bo García",bo@example.org,Submitted,Herons,3.00,20.00,"Monday, 2 March 2026, 2:07 PM",
"Participant 733","Cy Oak",cy@example.org,"No submission",Owls,,20.00,-,
"""
GERMAN = """\
ID,"Vollständiger Name",Matrikelnummer,Status,Bewertung,Bestwertung,Änderbar,"Zuletzt geändert (Bewertung)"
Teilnehmer/in731,"Ada Quill",4711,Abgegeben,,"20,00",Ja,-
Teilnehmer/in12,"Bo García",4712,Abgegeben,,"20,00",Ja,-
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (500),Bots (512),Current Score,Final Score
,,,,,,Manual Posting,,
"    Points Possible",,,,,10.00,"1,000.00",(read only),(read only)
"Quill, Ada",4021,0123,aquill,A,7.50,,75,75
"García, Bo",4022,77,bgarcia,A,,EX,,
"Oak, Cy",4023,78,coak,A,,,,
"Oak, Cy",4024,79,coak2,B,,,,
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 20 Score] |1"\t"Bots [Total Pts: 20 Score] |70412"\r
"Quill"\t"Ada"\t"aquill"\t"0.00"\t"Needs Grading"\r
"García"\t"Bo"\t"bgarcia"\t""\t""\r
"""
BRIGHTSPACE = """\
OrgDefinedId,Last Name,First Name,Teams,Bots Points Grade <Numeric MaxPoints:20 Weight:5>,End-of-Line Indicator
#0123,Quill,Ada,Herons,,#
#77,de la García,Bo,Herons,,#
#78,Oak,Cy,,,#
#79,Oak,Cy,,,#
"""


def mark(name, course_id, share, system, members=()):
    return Mark(f"{name} ({course_id})", Submission(name, course_id, system=system, members=members), share)


def fill(sheet, *marks, column=None, encoding="utf-8"):
    Path("sheet.csv").write_bytes(sheet.encode(encoding) if isinstance(sheet, str) else sheet)
    said = []
    return GradeSheet(Path("sheet.csv"), column).filled(list(marks), said.append), "\n".join(said)


def test_moodle_takes_the_marks_and_all_else_stays():
    data, said = fill(
        MOODLE, mark("Ada Quill", "731", 2 / 3, "Moodle"), mark("Di", "9", 1, "Moodle"), encoding="utf-8-sig"
    )
    assert data == MOODLE.replace("Herons,,", "Herons,13.33,").encode("utf-8-sig")
    assert moodle_grades(data, 20) == {731: 13.33, 12: 3}
    assert (
        "Only in the sheet, and left as they were: Bo García; Cy Oak." in said
        and "Only in the download: Di (9)." in said
    )


def test_a_groups_mark_goes_to_its_members_and_not_to_the_participant_of_its_number():
    data, said = fill(MOODLE, mark("Herons", "733", 1, "Moodle"), mark("Swifts", "12", 0.5, "Moodle"))
    assert moodle_grades(data, 20) == {731: 20, 12: 20}
    assert "replaced: Bo García (3.00)" in said and "Only in the download: Swifts" in said


@pytest.mark.parametrize("name", ["Participant", "Herons-Ada Quill"])
def test_moodles_anonymous_and_older_names_are_known(name):
    assert moodle_grades(fill(MOODLE, mark(name, "731", 0.5, "Moodle"))[0], 20)[731] == 10


def test_moodle_in_another_language_gets_its_decimal_comma():
    data, _ = fill(GERMAN, mark("Bo García", "12", 0.625, "Moodle"))
    words = ("ID", "Bewertung", "Zuletzt geändert (Bewertung)", "Teilnehmer/in")
    assert b'"12,5"' in data and moodle_grades(data, 20, words, ",") == {12: 12.5}


def test_a_sheet_that_a_spreadsheet_saved_again_keeps_its_form():
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(csv.reader(io.StringIO(MOODLE.replace("20.00", '"20,00"'))))
    data, said = fill(text.getvalue(), mark("Ada Quill", "731", 0.625, "Moodle"), encoding="cp1252")
    assert data == text.getvalue().replace("Herons;;", "Herons;12.5;").encode("cp1252")
    assert "windows-1252 and the separator ';'" in said


def test_canvas_takes_the_marks_by_id_and_an_excuse_stays():
    marks = [
        mark("quillada", "4021", 1, "Canvas"),
        mark("garcíabo", "4022", 1, "Canvas"),
        mark("oakcy", "4024", 0.5, "Canvas"),
    ]
    data, said = fill(CANVAS, *marks, column="bots")
    expected = {(4021, 500): 7.5, (4021, 512): 1000, (4022, 512): "EX", (4024, 512): 500}
    assert (
        canvas_grades(data, {500: 10, 512: 1000}) == expected
        and "Excused or locked, and left so: Bo García" in said
    )


def test_another_systems_download_is_matched_by_logins_and_by_names_that_are_unique():
    group = mark("Ada & Cy", "0123", 0.5, "Gradescope", (("Ada Q", "0123"), ("Cy Oak", "coak2")))
    data, _ = fill(CANVAS, group, column="Essay (500)")
    assert canvas_grades(data, {500: 10, 512: 1000}) == {(4021, 500): 5, (4024, 500): 5, (4022, 512): "EX"}
    data, said = fill(
        CANVAS, mark("Cy Oak", "4023", 1, "Moodle"), mark("aquill", "b-aquill", 0, "git"), column="Bots"
    )
    assert (
        data == CANVAS.replace("7.50,,", "7.50,0,").encode()
        and "unclear which row is theirs: Cy Oak (4023)" in said
    )


def test_blackboards_utf_16_sheet_is_filled_in_by_username():
    data, _ = fill(BLACKBOARD, mark("Ada Quill", "AQuill", 0.75, "Blackboard"), encoding="utf-16")
    assert data == BLACKBOARD.replace("Needs Grading", "15").encode("utf-16")


def test_brightspace_is_matched_by_names_and_never_guesses():
    names = ("Bo de la García", "Cy Oak", "Ada Quill", "Ada Quill")
    data, said = fill(BRIGHTSPACE, *(mark(name, str(at), 1, "Brightspace") for at, name in enumerate(names)))
    assert data.decode() == BRIGHTSPACE.replace("Bo,Herons,", "Bo,Herons,20")
    assert "theirs: Cy Oak (1); Ada Quill (2); Ada Quill (3)." in said
    data, _ = fill(BRIGHTSPACE, mark("Herons", "640", 0.5, "Brightspace", (("Ada Quill", ""),)))
    assert data.decode() == BRIGHTSPACE.replace("Herons,", "Herons,10")


def test_a_group_is_not_taken_for_its_namesake_in_another_column():
    sheet = BRIGHTSPACE.replace("Teams,", "Teams,Labs,").replace("Ada,Herons,", "Ada,Herons,Owls,")
    sheet = sheet.replace("Bo,Herons,", "Bo,Swifts,Herons,").replace("Cy,,", "Cy,,,")
    herons, swifts = mark("Herons", "1", 0.5, "Brightspace"), mark("Swifts", "2", 1, "Brightspace")
    assert fill(sheet, herons, swifts)[0].decode() == sheet.replace("Owls,", "Owls,10").replace(
        "Swifts,Herons,", "Swifts,Herons,20"
    )
    data, said = fill(sheet, herons)
    assert (
        data.decode() == sheet
        and "theirs: Herons (1)." in said
        and "Cy Oak on line 4; Cy Oak on line 5." in said
    )


def test_a_number_of_moodles_needs_the_name_too_and_a_locked_mark_stays():
    sheet = "Identifier,Full name,Grade,Maximum grade,Grade can be changed,Last modified (grade)\n"
    sheet += "Participant 1,Ada Quill,,20,Yes,-\nParticipant 2,Bo Li,3,20,No,-\n"
    data, said = fill(sheet, mark("Cy Oak", "1", 1, "Moodle"), mark("Bo Li", "2", 1, "Moodle"))
    assert data.decode() == sheet and "Only in the download: Cy Oak (1)." in said and "left so: Bo Li" in said


def test_a_student_with_games_left_gets_no_mark():
    data, said = fill(MOODLE, mark("Ada Quill", "731", None, "Moodle"))
    assert data == MOODLE.encode() and "not played all their games" in said


@pytest.mark.parametrize(("sheet", "column", "cause"), [
    (CANVAS, None, "Name one with --column: 'Essay' and 'Bots'"),
    (CANVAS, "Final Score", "no column 'Final Score'"),
    (CANVAS.replace("1,000.00", "1,000"), "Bots", "no clear number"),
    (CANVAS.replace("Points Possible", ""), "Bots", "no row Points Possible"),
    (MOODLE.replace("Maximum grade", "Scale"), None, "words of a scale"),
    (MOODLE.replace("Owls,,", "Owls,"), None, "line 5 has 8 cells"),
    (MOODLE + '"Participant 9,x', None, "stray quotation mark"),
    (f"Grades for Bots\n{MOODLE}", None, "is not the header"),
    (MOODLE.replace("731", "999"), None, "none of the graded students"),
    (BLACKBOARD.replace("20 Score] |7", "20 Letter] |7"), None, "shown as Letter"),
    (BLACKBOARD.replace("Username", "Benutzername"), None, "set to English"),
    (BRIGHTSPACE.replace("MaxPoints", "Max"), None, "Give that with --out-of"),
    (b"PK\x03\x04", None, "workbook"),
    (b"", None, "is not the header"),
])  # fmt: skip
def test_what_cannot_be_filled_in_is_refused_with_its_cause(sheet, column, cause):
    with pytest.raises(OutflankError, match=cause):
        fill(sheet, mark("Ada Quill", "731", 1, "Moodle"), column=column)


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("20", 20),
        ("12,5", 12.5),
        ("1.000,50", 1000.5),
        ("1 000.5", 1000.5),
        ("20.00000", 20),
        ("1.000", None),
        ("-", None),
    ],
)
def test_a_number_is_read_in_any_language(cell, number):
    assert number_in(cell) == number


@given(
    st.lists(st.lists(st.text('ab ,;"\n\ré', max_size=4), min_size=3, max_size=3), max_size=4),
    st.integers(0, 2),
    st.sampled_from(",;\t"),
)
def test_changing_a_column_changes_no_other_cell(rows, column, separator):
    rows = [["x", "y", "z"], *(row for row in rows if "".join(row).strip())]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    Path("table.csv").write_bytes(text.getvalue().encode())
    table = Table(Path("table.csv"))
    changed = table.with_cells(column, {row.start: "1,5" for row in table.body}).decode()
    for row in rows[1:]:
        row[column] = "1,5"
    assert list(csv.reader(io.StringIO(changed, newline=""), delimiter=separator)) == rows


FLOOR = 'seed = 5\n[[baselines]]\nspec = "greedy"\ngames = 20\nfloor = 0.1\nneeds = 0.9\npoints = 40\n'


@pytest.fixture
def a_class():
    write("sheet.csv", MOODLE)
    files = {
        "Ada Quill_731_assignsubmission_file/bot.py": RANDOM_BOT,
        "Bo García_12_assignsubmission_file_/a.py": FIRST_BOT,
    }
    lay_out("class", files | {"Cy Oak_733_assignsubmission_onlinetext/onlinetext.html": "sorry"})


@pytest.mark.slow
@needs_sandbox
def test_the_round_trip_through_moodle_with_partial_credit(a_class):
    grade = ("grade", "--submissions", "class", "--config", write("rubric.toml", FLOOR), "--port", 0)
    assert "Name one" in refusal(*grade, "--sheet", write("canvas.csv", CANVAS), "--csv", "out.csv")
    assert "cannot be the output" in refusal(*grade, "--sheet", "sheet.csv", "--csv", "sheet.csv")
    assert not Path("outflank.db").exists()
    students = outflank_json(*grade, "--sheet", "sheet.csv", "--csv", "out.csv", "--feedback", "back.zip")[
        "students"
    ]
    marks = {int(student["id"]): student["points"] / 2 for student in students}
    for student in students[:2]:
        assert (
            0
            < student["points"]
            == pytest.approx(40 * (student["baselines"][0]["score"] - 0.1) / 0.8, abs=0.005)
        )
    assert (
        moodle_grades(Path("out.csv").read_bytes(), 20) == pytest.approx(marks, abs=0.006) and marks[733] == 0
    )
    assert moodle_feedback(Path("back.zip").read_bytes(), marks) == {
        number: ["feedback.html"] for number in marks
    }
    assert "part" in outflank("report", "--agent", "Ada Quill").stdout


@pytest.mark.slow
@needs_sandbox
def test_points_by_rank_fall_evenly_and_ties_share(a_class):
    best = (EXAMPLES / "mobility.py").read_text().replace("turn.rng.random()", "0")
    lay_out(
        "class",
        {"Ada Quill_731_assignsubmission_file/bot.py": best, "Di_9_assignsubmission_file/a.py": FIRST_BOT},
    )
    outflank("ladder", "--submissions", "class", "--games", 40, "--seed", 1, "--port", 0)
    students = outflank_json("grade", "--by-rank", "20,5", "--sheet", "sheet.csv", "--csv", "out.csv")[
        "students"
    ]
    expected = {"Ada Quill": (1, 20), "Bo García": (2, 8.75), "Di": (2, 8.75), "Cy Oak": (None, 0)}
    assert {student["name"]: (student["rank"], student["points"]) for student in students} == expected
    assert moodle_grades(Path("out.csv").read_bytes(), 20) == {731: 20, 12: 8.75, 733: 0}
    assert "as in 20,5" in refusal("grade", "--by-rank", "5,20")
