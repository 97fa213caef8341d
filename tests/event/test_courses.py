"""The downloads of Blackboard, Brightspace and Gradescope, and cloned repositories."""

from pathlib import Path

import pytest

from outflank.event.submissions.file_store import temporary_store
from outflank.event.submissions.reading import Listener, read_class
from outflank.support.errors import OutflankError
from tests.submissions import lay_out, within, zipped
from tests.support import RANDOM_BOT

OLD, NEW = "raise SystemExit('the earlier attempt')\n" + RANDOM_BOT, f"import helper_file\n{RANDOM_BOT}"


def read(files, folder="class", *, is_zipped=False):
    """By name: its id, its members and its files; and what was said."""
    path = Path(f"{folder}.zip") if is_zipped else Path(lay_out(folder, files))
    if is_zipped:
        path.write_bytes(zipped(files))
    said, students = [], {}
    with temporary_store() as store:
        for spec in read_class(path, store, Listener(said.append, lambda *_: None)):
            own = spec.submission
            texts = {name: store.path(digest).read_text() for name, digest in store.listing(own.work).items()}
            students[spec.name] = own.id, own.members, texts
    return students, "\n".join(said)


def receipt(name, *pairs, comment=""):
    files = "".join(
        f"\tOriginal filename: {original}\n\tFilename: {stored}\n\n" for original, stored in pairs
    )
    return f"Name: {name}\nAssignment: Bots\nCurrent Grade: Needs Grading\n\nComments:\n{comment}\n\nFiles:\n{files}"


@pytest.mark.parametrize("is_zipped", [False, True])
def test_blackboard_gives_the_latest_attempt_under_its_original_names(is_zipped):
    first, second = (f"Bots_1_a_quill_attempt_2026-03-0{day}-14-07-09" for day in (5, 6))
    students, said = read(
        {
            f"{first}.txt": receipt("Ada Quill (a_quill)"),
            f"{first}_bot.py": OLD,
            f"{second}.txt": receipt("Ada Quill (a_quill)", ("helper_file.py", f"{second}_helper5ffile.py")),
            f"{second}_bot.py": NEW,
            f"{second}_helper5ffile.py": "",
            "Bots_1_bo_li_Versuch_2026-03-05-09-00-00_agent.py": RANDOM_BOT,
            "Bots_1_cy_attempt_2026-03-05-09-00-00.txt": receipt("Cy Oak (cy)"),
        },
        is_zipped=is_zipped,
    )
    assert students["Ada Quill"] == ("a_quill", (), {"bot.py": NEW, "helper_file.py": ""})
    assert students["bo_li"] == ("bo_li", (), {"agent.py": RANDOM_BOT})
    assert list(students["Cy Oak"][2]) == ["online text.txt"] and len(students) == 3
    assert "3 submissions from a download of Blackboard" in said and "Of 2 attempts" in said


@pytest.mark.parametrize("original", ["../../escaped.py", "/tmp/escaped.py", "..", "a\0b"])
def test_a_name_that_a_student_wrote_into_a_receipt_leads_nowhere_else(original):
    start = "Bots_ada_attempt_2026-03-05-14-07-09"
    students, _ = read(
        {f"{start}.txt": receipt("Ada (ada)", (original, f"{start}_b.py")), f"{start}_b.py": RANDOM_BOT}
    )
    assert list(students["Ada"][2]) in (["escaped.py"], [f"{start}_b.py"])


@pytest.mark.parametrize("after", [" - ", "/"])
@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Mar 5, 2026 1159 AM", "Mar 5, 2026 207 PM"),
        ("Mar 5, 2026 1230 AM", "Mar 5, 2026 105 AM"),
        ("Mar 9, 2026 207 PM", "Mar 10, 2026 207 PM"),
        ("Sept. 30, 2026 207 PM", "Oct 1, 2026 107 PM"),
        ("31 December 2025 2359", "1 January 2026 0001"),
    ],
)
def test_brightspace_gives_the_latest_attempt_by_its_date(earlier, later, after):
    ada = "5120-7734 - Ada Quill - "
    files = {f"{ada}{earlier}{after}bot.py": OLD, f"{ada}{later}{after}bot.py": NEW, "index.html": ""}
    students, said = read(files | {f"{ada}{later}{after}helper_file.py": ""})
    assert students == {"Ada Quill": ("5120", (), {"bot.py": NEW, "helper_file.py": ""})}
    assert "from a download of Brightspace" in said


def test_brightspace_knows_groups_namesakes_and_underscores():
    students, _ = read(
        {
            "640-7734 - Herons - Ada Quill - Mar 5, 2026 207 PM/bot.py": OLD,
            "640-7734 - Herons - Bo Li - Mar 6, 2026 207 PM/bot.py": RANDOM_BOT,
            "11-7734 - Cy Oak - Mar 6, 2026 207 PM/bot.py": RANDOM_BOT,
            "12-7734_Cy Oak_Mar 6, 2026 207 PM_my_bot.py": RANDOM_BOT,
        }
    )
    assert students["Herons"] == ("640", (("Ada Quill", ""), ("Bo Li", "")), {"bot.py": RANDOM_BOT})
    assert list(students["Cy Oak (12)"][2]) == ["my_bot.py"] and "Cy Oak (11)" in students


def test_attempts_whose_dates_cannot_be_ordered_are_refused():
    files = {f"1-2 - Ada - {day} 2026 1407/bot.py": RANDOM_BOT for day in ("5 mai", "6 août")}
    with pytest.raises(OutflankError, match="unclear which attempt of Ada"):
        read(files)


METADATA = """\
---
submission_90412:
  :submitters:
  - :name: Ada Quill
    :sid: 0123
    :email: ada@example.org
  :created_at: 2026-03-05 14:07:09.000000000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess {}
submission_90500:
  :submitters:
  - {":name": Cy Oak, ":sid": '', ":email": cy@example.org}
  - {":name": Bo Li, ":sid": '77'}
"""


def test_gradescope_gives_names_and_groups_from_its_metadata():
    files = {f"submission_{number}/bot.py": RANDOM_BOT for number in (90412, 90500, 7)}
    students, said = read(
        within("assignment_5_export", {**files, "submission_metadata.yml": METADATA}), is_zipped=True
    )
    assert {name: own[:2] for name, own in students.items()} == {
        "Ada Quill": ("0123", ()),
        "Bo Li & Cy Oak": ("77", (("Bo Li", "77"), ("Cy Oak", "cy@example.org"))),
        "submission_7": ("", ()),
    }
    assert "from a download of Gradescope" in said


def test_damaged_metadata_is_named():
    with pytest.raises(OutflankError, match=r"submission_metadata\.yml cannot be read"):
        read({"submission_1/bot.py": RANDOM_BOT, "submission_metadata.yml": "a: [b"})


@pytest.mark.parametrize(
    ("folder", "marker", "names"),
    [
        ("clones", ".git/HEAD", ["aquill", "ash-li"]),
        ("bots-1-submissions", "README", ["aquill", "ash-li"]),
        ("class", "README", ["bots-1-aquill", "bots-1-ash-li"]),
    ],
)
def test_only_repositories_lose_their_common_prefix(folder, marker, names):
    files = {
        f"bots-1-{who}/{file}": RANDOM_BOT for who in ("aquill", "ash-li") for file in ("bot.py", marker)
    }
    assert list(read(files, folder)[0]) == names
