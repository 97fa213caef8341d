"""Later work: whose it is, and whether it is later."""

import os
import shutil
from pathlib import Path

import pytest

from outflank.agents.spec import UPLOADED
from outflank.event.entrants import active, spec_of
from outflank.event.settings import Settings
from outflank.execution.console import Console
from outflank.ladder import resubmissions, roster
from outflank.ladder.copies import submissions_in
from tests.submissions import FIRST_BOT, lay_out
from tests.support import RANDOM_BOT, ROOT, by_name, needs_sandbox, outflank, outflank_json, write


class Roster:
    """An event's entrants, without any games."""

    def __init__(self):
        self.entrants, self.said = [], []

    def add(self, folder, work, **arrival):
        """`work` has a mark for each entry of the download. With `None`, the folder is added as it is."""
        if work is not None:
            shutil.rmtree(folder, ignore_errors=True)
            lay_out(folder, {name: f"# {mark}\n{RANDOM_BOT}" for name, mark in work.items()})
        self.said.clear()
        with submissions_in(Path(folder), Console(quiet=True), Settings()) as (specs, _):
            specs = [spec.with_submission(**arrival) for spec in specs]
            newcomers = resubmissions.add(self.entrants, specs, self.said.append)
        resubmissions.retire_replaced(self.entrants, newcomers, self.said.append)
        return sorted(entrant.name for entrant in active(self.entrants))

    def upload(self, member, mark, time=2e9):
        return self.add("upload", {f"{member}.py": mark}, origin=UPLOADED, member=member, time=time)


def moodle(**work):
    return {f"{name.replace('__', ' ')}_assignsubmission_file/bot.py": mark for name, mark in work.items()}


def test_a_download_that_is_added_again_does_not_undo_later_work():
    term = Roster()
    term.add("class", {"ana.py": 1, "bo.ipynb": 2})
    assert term.add("late", {"ana.py": 3, "bo.py": 4}) == term.add("class", None) == ["ana-v2", "bo"]
    assert "Note: bo keeps their later work, because they have handed this in before." in term.said
    shutil.copytree("class", "class (1)")
    assert term.add("class (1)", None) == ["ana-v2", "bo"]
    assert term.add("class", {"ana.py": 5, "bo.ipynb": 2}) == term.add("late", None) == ["ana-v3", "bo"]


def test_a_student_can_go_back_to_earlier_work():
    term = Roster()
    assert [term.add("class", {"ana.py": mark}) for mark in (1, 2, 1)] == [["ana"], ["ana-v2"], ["ana-v3"]]
    assert term.upload("ana", 2) == ["ana-v4"]


def test_an_upload_gives_way_only_to_files_that_are_newer():
    term = Roster()
    term.add("week 1", {"ana.py": 1})
    term.upload("ana", 3, time=1.5e9)
    os.utime(write("week 2/ana.py", f"# 2\n{RANDOM_BOT}"), (1.4e9, 1.4e9))
    assert term.add("week 1", None) == term.add("week 2", None) == ["ana-v2"]
    assert term.add("week 3", {"ana.py": 4}) == ["ana-v3"]


@pytest.mark.parametrize(("before", "after", "names"), [
    (moodle(Participant_1=1, Participant_2=2), moodle(Ana_1=1, Bo_2=3), ["Ana", "Bo-v2"]),
    (moodle(Teilnehmer_1=1, Teilnehmer_2=2), moodle(Ana_1=3, Bo_2=4), ["Ana-v2", "Bo-v2"]),
    (moodle(Ana_1=1, Bo_2=2), moodle(Ana_1=1, Zoe_2=3), ["Ana", "Zoe-v2"]),
    (moodle(Ana__Li_1=1, Bo_2=2), moodle(Ana__Wu_1=3), ["Ana Wu-v2", "Bo"]),
    (moodle(Ana_1=1, Bo_2=2, Cy_3=3), moodle(Ana_7=4, Bo_8=5), ["Ana-v2", "Bo-v2", "Cy"]),
    ({"anon_k3Xp9_7_b.py": 1, "anon_aB3xZ_8_b.py": 1}, {"ana_1_7_b.py": 1, "bo_2_8_b.py": 1}, ["ana", "bo"]),
    ({"ana/b.py": 1, "bo/b.py": 2}, {"ana/b.py": 1, "bo-li/b.py": 2}, ["ana", "bo-li"]),
])  # fmt: skip
def test_a_student_under_a_new_name_or_id_is_ranked_once(before, after, names):
    term = Roster()
    term.add("before", before)
    assert term.add("after", after) == term.add("before", None) == term.add("after", None) == names


def test_a_renamed_member_uploads_as_themselves():
    term = Roster()
    term.add("class", moodle(Ana__Li_1=1))
    term.add("class", moodle(Ana__Wu_1=1))
    assert term.upload("Ana Li", 2) == ["Ana Wu-v2"] and spec_of(term.entrants[1]).submission.id == "1"


@pytest.mark.parametrize(("late", "warning"), [
    (moodle(Ana_9=3), "Ana (9) enters as a new student, but could be Ana (1)"),
    (moodle(Zoe_1=3), "Zoe (1) enters as a new student, but could be Ana (1)"),
    (moodle(Zoe_9=1), None),
])  # fmt: skip
def test_nobody_takes_anothers_place_on_a_guess(late, warning):
    term = Roster()
    term.add("class", moodle(Ana_1=1, Bo_2=2))
    assert len(term.add("late", late)) == 3
    assert warning in term.said[0] if warning else not term.said


def test_a_withdrawn_student_stays_out_until_that_is_undone():
    term = Roster()
    term.add("class", {"ana.py": 1, "bo.ipynb": 2})
    roster.withdraw(term.entrants, ["ana", "bo", "cy"], members=["cy"])
    assert term.add("class", {"ana.py": 3, "bo.py": 4, "cy.py": 5}) == term.upload("ana", 6) == []
    roster.readmit(term.entrants, ["ana", "bo", "cy"], Settings())
    assert [entrant.name for entrant in active(term.entrants)] == ["ana"]
    assert term.add("class", None) == ["ana-v2", "bo", "cy"]


@pytest.mark.slow
def test_a_withdrawn_file_does_not_return_with_its_folder():
    lay_out("bots", {"ana.py": RANDOM_BOT, "bo.py": FIRST_BOT, "cy.py": FIRST_BOT})
    outflank("ladder", "bots", "--games", 2, "--port", 0)
    outflank("withdraw", "ana")
    assert "ana was withdrawn, and stays out" in outflank("add", "bots", "--port", 0).stderr
    outflank("withdraw", "ana", "--undo")
    assert {name: s["status"] for name, s in by_name(outflank_json("report")).items()} == dict.fromkeys(
        ["ana", "bo", "cy"], "active"
    )


@pytest.mark.slow
@needs_sandbox
def test_an_adaptive_event_whose_total_was_multiplied_comes_back_to_a_share_for_each_version():
    """Four students began with 40 games. Each of three weeks doubled the total, and the last was cut short."""
    shutil.copy(ROOT / "tests" / "stored" / "1" / "inflated.db", "outflank.db")
    before = outflank_json("report")
    assert before["settings"]["total_games"] == 320 and before["games"] + before["games_left"] < 200
    lay_out("late", {"ana.py": f"# the last\n{RANDOM_BOT}"})
    after = outflank_json("add", "--submissions", "late", "--port", 0)
    assert after["games"] - before["games"] - before["games_left"] in (10, 12)


def graded(download, *, title="", points=10, rules="reversi", flags=()):
    rubric = f'title = "{title}"\n' * bool(title) + f'rules = "{rules}"\n[[baselines]]\nspec = "first.py"\n'
    write("first.py", FIRST_BOT)
    write("rubric.toml", f"{rubric}games = 4\nneeds = 0\npoints = {points}")
    given = ("--config", "rubric.toml", "--no-sandbox", "--port", 0, *flags)
    return outflank_json("grade", "--submissions", download, *given)


def handed_in(folder, **work):
    return lay_out(folder, {name: f"# {mark}\n{FIRST_BOT}" for name, mark in moodle(**work).items()})


@pytest.mark.slow
@pytest.mark.parametrize(("second", "rubric", "names"), [
    ({"Ana_1": 4, "Bo_2": 5, "Cy_3": 6}, {"title": "A2"}, ["Ana", "Bo", "Cy"]),
    ({"Ana_7": 4, "Bo_8": 5, "Cy_9": 6}, {}, ["Ana", "Bo", "Cy"]),
    ({"Ana_1": 4, "Bo_2": 5, "Cy_3": 3}, {"points": 20}, ["Ana", "Bo", "Cy", "Ed"]),
])  # fmt: skip
def test_late_work_follows_a_corrected_rubric_and_not_the_next_assignment(second, rubric, names):
    graded(handed_in("first", Ana_1=1, Bo_2=2, Cy_3=3))
    added = outflank("add", "--submissions", handed_in("late", Ed_4=9), "--no-sandbox", "--port", 0)
    assert "Points of 10" in added.stdout
    grades = graded(handed_in("second", **second), **rubric)
    assert (grades["event"], [student["name"] for student in grades["students"]]) == (2, names)


@pytest.mark.slow
def test_a_late_student_is_graded_on_the_draws_that_the_baseline_had():
    graded(handed_in("class", Ana_1=1), rules="2048")
    grades = graded(handed_in("class", Ana_1=1, Bo_2=2, Cy_3=3, Di_4=4), rules="2048")
    assert grades["event"] == 1 and [s["baselines"][0]["score"] for s in grades["students"]] == [0.5] * 4


@pytest.mark.parametrize(("name", "source"), [
    ("mine.py", "import random_player\ndef Choose(turn): pass"), ("mybot", RANDOM_BOT)
])  # fmt: skip
def test_a_sample_does_not_play_for_work_that_imports_it_or_has_no_extension(name, source):
    lay_out("mine", {"random_player.py": FIRST_BOT, name: source})
    with submissions_in(Path("mine"), Console(quiet=True), Settings(), is_one=True) as ((spec,), _):
        assert spec.problem.startswith(name)
