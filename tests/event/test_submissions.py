"""Whose each submission is and what it holds, found without running anything."""

import io
import os
import stat
import tarfile
import unicodedata
import zipfile
from pathlib import Path

import pytest

from outflank import OutflankError
from outflank.event.submissions.file_store import temporary_store
from outflank.event.submissions.reading import Listener, read_class, read_one
from tests.submissions import C_BOT, FIRST_BOT, JAVA_BOT, PYTHON, UNREADABLE, lay_out, tarred, within, zipped
from tests.support import IS_WINDOWS, RANDOM_BOT, windows_lacks


@pytest.fixture
def store():
    with temporary_store() as opened:
        yield opened


def read(path, store, notes=None):
    listener = Listener((notes if notes is not None else []).append, lambda done, total: None)
    return {spec.name: spec for spec in read_class(Path(path), store, listener)}


def one(files, store):
    return read_one(Path(lay_out("ana", files)), store)


def contents(spec, store):
    return {name: store.path(d).read_text() for name, d in store.listing(spec.submission.digest).items()}


def test_moodles_names(store):
    files = {
        "Ana García_1001_assignsubmission_file/bot.py": RANDOM_BOT,
        "Ana García_1001_assignsubmission_onlinetext_/onlinetext.html": "Sorry, it is late",
        "Ana García_1002_assignsubmission_file_/bot.py": RANDOM_BOT,
        unicodedata.normalize("NFD", "José_O'Neil_7_assignsubmission_file_my_bot.py"): RANDOM_BOT,
        unicodedata.normalize("NFD", "José_O'Neil_7_assignsubmission_file_weights.txt"): "1",
        "李雷_8_assignsubmission_file.zip": zipped({"bot.py": RANDOM_BOT}),
        "Talker_9_assignsubmission_onlinetext/onlinetext.html": "I have no code",
    }
    specs = read(lay_out("class", files), store)
    assert {name: (spec.submission.id, spec.target) for name, spec in specs.items()} == {
        "Ana García (1001)": ("1001", "bot.py"),
        "Ana García (1002)": ("1002", "bot.py"),
        "José_O'Neil": ("7", "my_bot.py"),
        "Talker": ("9", ""),
        "李雷": ("8", "bot.py"),
    }
    assert list(contents(specs["José_O'Neil"], store)) == ["my_bot.py", "weights.txt"]


def test_canvass_names(store):
    files = {
        "garciaana_51_900_agent.py": FIRST_BOT,
        "garciaana_51_1001_agent-2.py": f"import helper\nopen('layer-1.txt')\n{RANDOM_BOT}",
        "garciaana_51_902_helper-1.py": "",
        "garciaana_51_903_layer-1.txt": "",
        "leebo_LATE_52_904_Bot-3.java": JAVA_BOT,
        "de_la_cruz_53_905_work-2.tar.gz": tarred({"bot.c": C_BOT}),
    }
    specs = read(lay_out("class", files), store)
    assert {name: (s.submission.id, s.submission.is_late, s.kind) for name, s in specs.items()} == {
        "garciaana": ("51", False, "file"),
        "leebo": ("52", True, "exec"),
        "de_la_cruz": ("53", False, "exec"),
    }
    assert contents(specs["garciaana"], store) == {
        "agent.py": files["garciaana_51_1001_agent-2.py"],
        "helper.py": "",
        "layer-1.txt": "",
    }


CLASS = {
    "ana/src/bot.py": RANDOM_BOT,
    "bo.zip": zipped({"bo\\bot.py": RANDOM_BOT}),
    "cy.py": RANDOM_BOT,
    "di.py.txt": RANDOM_BOT,
    "ed.java": JAVA_BOT,
    "README.md": "",
    "__MACOSX/._cy.py": "",
    ".DS_Store": "",
}


@pytest.mark.parametrize("pack", [None, zipped, tarred])
@pytest.mark.parametrize("wrapper", [".", "week 1"])
def test_a_class_is_the_same_in_a_folder_and_in_an_archive(pack, wrapper, store):
    expected, notes = read(lay_out("plain", CLASS), store), []
    assert list(expected) == ["ana", "bo", "cy", "di", "ed"]
    if pack:
        (path := Path("class.zip" if pack is zipped else "class.tar.gz")).write_bytes(
            pack(within(wrapper, CLASS))
        )
    else:
        path = lay_out(f"class/{wrapper}", CLASS)
    assert read(path, store, notes) == expected
    assert notes == [
        "Note: passed over, as no student's work: README.md.",
        "Read 5 submissions under the students' own names.",
    ]
    assert list(contents(expected["ed"], store)) == ["Bot.java"]


def test_names_in_a_zip_from_a_mac_are_utf8(store):
    name = "García.py".encode()
    Path("class.zip").write_bytes(zipped({"x" * len(name): RANDOM_BOT}).replace(b"x" * len(name), name))
    assert list(read("class.zip", store)) == ["García"]


@pytest.mark.parametrize("shape", PYTHON)
def test_a_lone_student_is_one_entrant_however_the_folder_is_given(shape, store):
    at_home = one(PYTHON[shape], store)
    Path("late.zip").write_bytes(zipped(within("ana", PYTHON[shape])))
    for path in (lay_out("class", within("ana", PYTHON[shape])), "late.zip"):
        assert read(path, store) == {"ana": at_home}
    (own,) = read("ana", store).values()
    assert (at_home.problem, own.submission.code) == (None, at_home.submission.code)


@pytest.mark.parametrize("shape", UNREADABLE)
def test_what_cannot_play_has_a_cause(shape, store):
    files, cause = UNREADABLE[shape]
    assert cause in one(files, store).problem


@pytest.mark.parametrize(("files", "agent"), [
    ({"bot.py": "import sparring\n" + RANDOM_BOT, "sparring.py": FIRST_BOT}, "bot.py"),
    ({"bot.py": RANDOM_BOT, "compare.py": "import outflank\noutflank.run_ladder([])\n" + FIRST_BOT}, "bot.py"),
    ({"trained_bot.py": RANDOM_BOT, "trainNet.py": FIRST_BOT, "self_play.py": FIRST_BOT}, "trained_bot.py"),
    ({"bot.py": RANDOM_BOT, "copy/bot.py": RANDOM_BOT, "env/pyvenv.cfg": "", "env/x.py": FIRST_BOT}, "bot.py"),
    ({"a.py": "from outflank import Agent as A\nclass B(A): ...", "b.py": "class Board: ..."}, "a.py"),
    ({"big.py": f"W = [{'1,' * 500_000}]\n{RANDOM_BOT}", "b.py": ""}, "big.py"),
    ({"bot.py": RANDOM_BOT, "arena.py": "import bot\n" + FIRST_BOT}, ""),
    ({"self_play_agent.py": RANDOM_BOT, "baseline.py": FIRST_BOT}, ""),
    ({"bot.py": RANDOM_BOT, "bot.c": C_BOT}, ""),
])  # fmt: skip
def test_which_file_is_the_agent(files, agent, store):
    assert one(files, store).target == agent


def nested(levels):
    return {"in.zip": zipped(nested(levels - 1))} if levels else {"bot.py": RANDOM_BOT}


@pytest.mark.parametrize(("files", "cause"), [
    (lambda: nested(3), None),
    (lambda: nested(4), "nested more than 3 deep"),
    (lambda: {"a.zip": zipped({"zeros": bytes(201 << 20)})}, "more than 200 MB"),
    (lambda: {"a.tgz": tarred({f"{n}.py": "" for n in range(2001)})}, "more than 2,000 files"),
    (lambda: {"a.zip": zipped({"d/" * 33 + "bot.py": RANDOM_BOT})}, "nested more than 32 deep"),
    (lambda: {"a.zip": zipped({"bot.py": RANDOM_BOT}, zipfile.ZIP_BZIP2)}, "unusual compression"),
    (lambda: {"a.zip": zipped({"a": "", "a/bot.py": RANDOM_BOT})}, "cannot read a.zip"),
    (lambda: {"a.zip": zipped({"x" * 300: "", "bot.py": RANDOM_BOT})}, "a.zip" if IS_WINDOWS else None),
    (lambda: {"a.tgz": tarred({str(Path("escaped.py").absolute()): ""})}, "outside its own folder"),
    (lambda: {"a.zip": zipped({"..\\escaped.py": ""})}, "outside its own folder"),
])  # fmt: skip
def test_the_limits_of_a_submission(files, cause, store):
    problem = one(files(), store).problem
    assert cause in problem if cause else problem is None
    assert not Path("escaped.py").exists() and not list(store.folder.parent.rglob("escaped.py"))


def test_one_students_huge_file_or_bad_name_does_not_stop_an_archived_class(store):
    files = {"ana/zeros": bytes(201 << 20), "../bo/bot.py": RANDOM_BOT, "cy/bot.py": RANDOM_BOT}
    Path("class.zip").write_bytes(zipped(files | {"di/" * 100 + "bot.py": ""}))
    specs = read("class.zip", store, notes := [])
    assert "200 MB" in specs["ana"].problem and "32 deep" in specs["di"].problem and not specs["cy"].problem
    assert "../bo/bot.py" in notes[0]


@windows_lacks("links for an ordinary user")
def test_no_link_brings_in_another_file(store):
    secret = Path(lay_out("bo", {"bot.py": RANDOM_BOT}), "bot.py").absolute()
    with zipfile.ZipFile(as_zip := io.BytesIO(), "w") as archive:
        (member := zipfile.ZipInfo("bot.py")).external_attr = stat.S_IFLNK << 16
        archive.writestr(member, str(secret))
    with tarfile.open(fileobj=(as_tar := io.BytesIO()), mode="w") as archive:
        link = tarfile.TarInfo("bot.py")
        link.type, link.linkname = tarfile.SYMTYPE, str(secret)
        archive.addfile(link)
    lay_out("class", {"ana.zip": as_zip.getvalue(), "cy.tar": as_tar.getvalue(), "di/notes": ""})
    Path("class/di/bot.py").symlink_to(secret)
    problems = [spec.problem for spec in read("class", store).values()]
    assert len(problems) == 3 and all("Links are not followed: bot.py" in problem for problem in problems)


@pytest.mark.parametrize(("path", "cause"), [
    ("klass", "Did you mean 'class'"), ("class", "holds no submissions"), ("bot.py", "neither a folder"),
    ("broken.zip", "broken.zip is damaged"),
])  # fmt: skip
def test_a_class_that_cannot_be_read_is_an_error(path, cause, store):
    lay_out(".", {"class/.keep": "", "bot.py": RANDOM_BOT, "broken.zip": "PK\3\4"})
    with pytest.raises(OutflankError, match=cause):
        read(path, store)


HELPED = "from helper import pick\ndef choose(turn):\n    return pick(turn)\n"
UUID = "3f2b8c1e-77aa-4c1d-9e10-0a1b2c3d4e5f"


def read_zipped(files, store, notes=None):
    Path("class.zip").write_bytes(zipped(files))
    return read("class.zip", store, notes)


@pytest.mark.parametrize("names", [
    ["lab_2_1001_bot.py", "lab_2_1002_bot.py", "lab_2_1003_bot.py"], ["hw_1_2026_ana.py", "hw_1_2026_bo.py"],
])  # fmt: skip
def test_names_that_only_look_like_canvass_are_refused_and_listed(names, store):
    with pytest.raises(OutflankError, match="unclear whose") as refused:
        read(lay_out("class", dict.fromkeys(names, RANDOM_BOT)), store)
    assert all(name in str(refused.value) for name in names)


def test_canvass_anonymous_names_uuids_and_groups(store):
    files = {
        "anon_aB3xZ_901_agent.py": HELPED,
        "anon_aB3xZ_902_helper.py": "",
        f"LATE_anon_12345_903_agent-{UUID}.py": HELPED,
        f"LATE_anon_12345_904_helper-{UUID}.py": "",
        "team_1_4021_88310_agent.py": HELPED,
        "team_1_4021_88311_helper.py": "",
    }
    specs = read_zipped(files, store)
    assert {name: (s.submission.id, s.submission.is_late) for name, s in specs.items()} == {
        "anon_12345": ("12345", True),
        "anon_aB3xZ": ("aB3xZ", False),
        "team_1": ("4021", False),
    }
    assert all(list(contents(spec, store)) == ["agent.py", "helper.py"] for spec in specs.values())


@windows_lacks("names that end in a dot, or paths this long")
def test_moodles_odd_names_and_a_name_too_long_for_this_system(store):
    files = {
        ". Rin_1003_assignsubmission_file/bot.py": RANDOM_BOT,
        "Bo Li_1002_assignsubmission_file/bot.py": RANDOM_BOT,
        f"Bo Li_1002_assignsubmission_file/{'漢' * 120}.pdf": "%PDF",
        f"{'李' * 100}_1004_assignsubmission_file/bot.py": RANDOM_BOT,
        "Default group_assignsubmission_file/agent.py": RANDOM_BOT,
        "Default group_assignsubmission_onlinetext/onlinetext.html": "Ours",
    }
    specs = read_zipped(files, store)
    assert list(specs)[:3] == [". Rin", "Bo Li", "Default group"] and len(specs) == 4
    assert not any(spec.problem for spec in specs.values()) and len(contents(specs["Bo Li"], store)) == 2


@pytest.mark.parametrize("is_zipped", [False, True])
def test_every_file_has_an_owner_or_is_in_a_note(is_zipped, store):
    unowned = [*(f"marks{n}.csv" for n in range(9)), ".rin.py", "venv/bot.py", ".old/bot.py", "ed_5_1_bot.py"]
    owned = ["ana.py", "ana.pdf", "Bo/bot.py", "bo.py", "ed_5_2_bot-1.py", "flo_6_3_bot.py"]
    files, notes = {name: f"# {name}\n{RANDOM_BOT}" for name in unowned + owned}, []
    specs = read_zipped(files, store, notes) if is_zipped else read(lay_out("class", files), store, notes)
    kept = [text.split()[1] for spec in specs.values() for text in contents(spec, store).values()]
    assert sorted(kept) == sorted(owned)
    assert [name for name in unowned if name.partition("/")[0] not in " ".join(notes)] == []
    assert "Note: ana: ana.pdf and ana.py are read as one student's work." in notes
    assert "Note: Bo and bo are read as different students, though named alike." in notes


def test_a_students_own_files_may_be_named_like_canvass(store):
    files = {"bot.py": RANDOM_BOT, "run_1_2_scores.txt": "", "run_2_3_scores.txt": ""}
    assert one(files, store).target == "bot.py"


NOTEBOOK = '{"cells": [{"source": ["def choose(turn):\\n"]}]}'
COURSES_AGENT = "class Agent:\n    def step(self, board): ...\n"


@pytest.mark.parametrize(("files", "cause"), [
    ({"examples/random_player.py": FIRST_BOT, "my_agent.py": "def Choose(turn): ..."}, "my_agent.py defines Choose"),
    ({"player.py": FIRST_BOT, "my_agent.py": "def chose(turn): ..."}, "my_agent.py defines chose"),
    ({"examples/greedy.py": FIRST_BOT, "othello.py": "def pick(board): ..."}, "othello.py has no function choose"),
    ({"sample.py": FIRST_BOT, "work.ipynb": "{}"}, "work.ipynb is a notebook"),
    ({"greedy.py": FIRST_BOT, "work.ipynb": NOTEBOOK}, "work.ipynb is a notebook"),
    ({"greedy.py": FIRST_BOT, "bot.py.txt": RANDOM_BOT}, "bot.py.txt has a second extension"),
    ({"random_agent.py": FIRST_BOT, "bot.py": "def pick(:"}, "SyntaxError"),
    ({"random_agent.py": FIRST_BOT, "test_agent.py": RANDOM_BOT}, "test_agent.py is named like a test"),
    ({"random_agent.py": FIRST_BOT, "work.rar": ""}, "hand in a .zip"),
    ({"greedy.py": FIRST_BOT, "bot.py": "def choose(turn)\n  pass"}, "SyntaxError: expected ':' (bot.py, line 1)"),
    ({"a.py": FIRST_BOT, "b.py": RANDOM_BOT, "outflank.toml.rtf": ""}, "outflank.toml.rtf is not read"),
    ({"base.py": COURSES_AGENT, "bot.py": "from base import Agent\nclass B(Agent): ..."}, "not outflank.Agent"),
])  # fmt: skip
def test_no_sample_plays_in_place_of_work_that_cannot(files, cause, store):
    assert cause in one(files, store).problem


@pytest.mark.parametrize(("files", "agent"), [
    ({"examples/random_player.py": FIRST_BOT, "mine.py": RANDOM_BOT}, "mine.py"),
    ({"bot.py": RANDOM_BOT, "experiments.ipynb": NOTEBOOK}, "bot.py"),
    ({"random_bot.py": RANDOM_BOT, "plots.py": "", "run.sh": ""}, "random_bot.py"),
    ({"starter_code/bot.py": RANDOM_BOT, "notes.py": ""}, "starter_code/bot.py"),
    ({"base.py": FIRST_BOT, "bot.py": "from base import value\ndef choose(turn)\n  pass"}, "bot.py"),
    ({"a.py": FIRST_BOT, "b.py": RANDOM_BOT, "outflank.toml.txt": 'agent = "b.py"'}, "b.py"),
    ({"agents.py": f"{COURSES_AGENT}class Human(Agent): ...", "mine.py": RANDOM_BOT}, "mine.py"),
    ({"human.py": "from course.agent import Agent\nclass Human(Agent): ...", "mine.py": RANDOM_BOT}, "mine.py"),
    ({"common.py": "from outflank import *", "mine.py": "from common import Agent\nclass M(Agent): ..."}, "mine.py"),
    ({"mine.py": "import outflank as o\nclass Agent(o.Agent): ...", "notes.py": ""}, "mine.py"),
])  # fmt: skip
def test_the_students_own_agent_is_found_among_a_courses_files(files, agent, store):
    spec = one(files, store)
    assert (spec.problem, spec.target, spec.submission.source) == (None, agent, agent)


def test_a_stub_that_classmates_have_too_is_not_graded_in_place_of_a_notebook(store):
    files = {"ana/agent.py": FIRST_BOT, "ana/work.ipynb": NOTEBOOK, "bo/agent.py": FIRST_BOT}
    specs = read(lay_out("class", files | {"cy/agent.py": RANDOM_BOT, "cy/work.ipynb": NOTEBOOK}), store)
    assert "work.ipynb does not play" in specs["ana"].problem and not specs["cy"].problem
    assert "work.ipynb does not play" in specs["cy"].submission.notes[0]


def test_the_files_that_are_looked_for_grow_with_the_saved_versions_and_not_with_their_square(
    store, monkeypatch
):
    looked_for = []
    monkeypatch.setattr(
        "os.path.exists", lambda path, exists=os.path.exists: looked_for.append(path) or exists(path)
    )
    files = {f"bot_v{n}.py": f"NAMES = 'a{n}', 'b{n}'\n{RANDOM_BOT}" for n in range(120)}
    assert "120 candidate agents" in one(files, store).problem and len(looked_for) < 2 * len(files)
