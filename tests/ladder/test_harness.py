"""One adapter, and the keys that go with it, for a whole class."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.foreign import COMP424, CS2, RULES, foreign_bot, write_mcgills_files
from tests.submissions import C_BOT, FIRST_BOT, zipped
from tests.support import (
    by_name,
    ladder,
    needs_module,
    needs_program,
    needs_sandbox,
    outflank,
    outflank_json,
    refusal,
    write,
)
from tests.web.support import invite, serving

ADAPTER = """
def adapt(module):
    def choose(turn):
        return module.get_move(turn.position.grid(), 1 if turn.color == "black" else -1)
    return choose
"""
STUDENT = "from course import moves\ndef get_move(board, me):\n    return moves(board, me, -me)[0]\n"
KEYS = 'adapter = "adapter.py"\nprovide = ["given/course.py"]\n'
BASELINE = '[[baselines]]\nspec = "random"\ngames = 2\nneeds = 0\npoints = 10\n'


def course(keys=KEYS, baseline=BASELINE):
    write("adapter.py", ADAPTER)
    write("given/course.py", RULES)
    write("rubric.toml", f"seed = 1\n{keys}{baseline}")


def graded(*more):
    grades = outflank_json(
        "grade", "--submissions", "class", "--config", "rubric.toml", "--no-sandbox", "--port", 0, *more
    )
    return grades["event"], {student["name"]: student for student in grades["students"]}


def test_a_class_is_graded_through_the_teachers_adapter():
    course()
    write("class/ana.py", STUDENT)
    write("class/bo/mine.py", STUDENT)
    write("class/bo/course.py", "raise SystemExit('their own copy')")
    write("class/bo/test_mine.py", "")
    Path("class/cy.zip").write_bytes(zipped({"work/cy.py": STUDENT + "# zipped"}))
    write("class/di.py", "print('hello')")
    write("class/ed.ipynb", "{}")
    write("class/fay/one.py", STUDENT)
    write("class/fay/two.py", STUDENT + "\n")
    write("class/gus/course.py", RULES)
    shutil.copy("given/course.py", "class")
    _, students = graded()
    assert {name: own["file"] for name, own in students.items() if own["points"]} == {
        "ana": "ana.py",
        "bo": "mine.py",
        "cy": "cy.py",
    }
    assert students["bo"]["notes"] == ["The course's own copy is used in place of course.py."]
    assert students["di"]["forfeits"] == 2 and set(students) == {"ana", "bo", "cy", "di", "ed", "fay", "gus"}
    for name, cause in {
        "ed": "is a notebook",
        "fay": "2 files that could be",
        "gus": "only the course's own",
    }.items():
        assert cause in students[name]["problem"]


@pytest.mark.slow
@pytest.mark.parametrize("changed", ["adapter.py", "given/course.py"])
def test_a_change_regrades_everyone_with_the_late_work(changed):
    course()
    good = Path(changed).read_text()
    write(changed, good.replace("def moves", "def movs").replace("grid()", "grid(-1, 1)"))
    write("class/ana.py", STUDENT)
    write("late/bo.py", STUDENT + "# late")
    event, students = graded()
    assert students["ana"]["forfeits"] or students["ana"]["problem"]
    outflank("add", "--submissions", "late", "--port", 0)
    command = (
        "grade",
        "--submissions",
        "class",
        "--config",
        "rubric.toml",
        "--no-sandbox",
        "--csv",
        "out.csv",
    )
    assert "2 of 2 failed in the same way" in refusal(*command, "--port", 0) and not Path("out.csv").exists()
    write(changed, good)
    again, students = graded()
    assert again != event
    assert [(own["points"], own["forfeits"]) for own in students.values()] == [(10, 0), (10, 0)]


@pytest.mark.slow
def test_late_work_that_held_no_agent_is_read_again_once_there_is_an_adapter():
    course(keys='title = "One"\n')
    write("class/ana.py", STUDENT)
    write("late/bo.py", STUDENT + "# late")
    assert "needs an adapter" in graded()[1]["ana"]["problem"]
    outflank("add", "--submissions", "late", "--port", 0)
    course(keys=f'title = "One"\n{KEYS}')
    assert {name: own["points"] for name, own in graded()[1].items()} == {"ana": 10, "bo": 10}


@pytest.mark.slow
def test_the_event_keeps_its_harness():
    course()
    write("class/ana.py", STUDENT)
    ladder("--submissions", "class", "--config", "rubric.toml", "--no-sandbox", "--games", 2)
    Path("adapter.py").unlink()
    shutil.rmtree("given")
    write("class/bo.py", STUDENT + "# new")
    results = outflank_json("add", "--submissions", "class", write("sample.py", STUDENT), "--port", 0)
    assert (set(by_name(results)), results["forfeits"]) == ({"random", "ana", "bo", "sample"}, [])


@pytest.mark.slow
def test_the_courses_sample_can_be_a_baseline_and_is_no_student():
    course(baseline=BASELINE.replace("random", "sample.py"))
    write("sample.py", STUDENT)
    write("class/ana.py", STUDENT)
    event, students = graded()
    assert (list(students), students["ana"]["points"], graded()[0]) == (["ana"], 10, event)


@pytest.mark.slow
def test_a_student_checks_and_grades_their_own_file():
    course()
    write("home/helper.py", STUDENT)
    write("home/mine.py", "from helper import get_move")
    assert (
        "the agent is mine.py, through the adapter adapter.py"
        in outflank("check", "home/mine.py", "--config", "rubric.toml").stdout
    )
    assert (
        outflank_json("grade", "home", "--config", "rubric.toml", "--entry", "m*.py", "--port", 0)[
            "students"
        ][0]["points"]
        == 10
    )


@pytest.mark.slow
def test_a_lone_file_takes_the_templates_place():
    write_mcgills_files("given")
    write("given/agents/student_agent.py", COMP424.replace("return moves", "return None and moves"))
    write("rubric.toml", f'adapter = "comp424"\nprovide = ["given/*"]\n{BASELINE}')
    write("class/ana.py", RULES + COMP424)
    write("class/bo/student_agent.py", RULES + COMP424)
    write("class/bo/authors.yaml", "")
    foreign_bot("comp424", "class/cy/repository")
    assert [(own["points"], own["forfeits"]) for own in graded()[1].values()] == [(10, 0)] * 3


def test_a_provided_sample_never_plays_for_a_student():
    write("given/sample.py", FIRST_BOT)
    write("given/base.py", "from outflank import Agent\nclass Base(Agent): pass")
    write("rubric.toml", f'provide = ["given/*.py"]\n{BASELINE}')
    write(
        "class/ana/mine.py",
        "from base import Base\nclass Mine(Base):\n    def choose(self, turn): return turn.legal_moves[0]",
    )
    write("class/bo/mine.py", "def choose(turn:")
    write("class/cy/report.pdf", "")
    assert {name: own["points"] for name, own in graded()[1].items()} == {"ana": 10, "bo": 0, "cy": 0}


@needs_program("cc")
def test_build_and_run_serve_the_whole_class():
    write("rubric.toml", f'entry = "*.c"\nbuild = "cc -o player {{entry}}"\nrun = "./player"\n{BASELINE}')
    write("class/ana's bot; exit 1.c", C_BOT)
    write("class/bo/src/bot.c", C_BOT)
    write("class/bo/Makefile", "all:\n\tfalse")
    assert [own["points"] for own in graded()[1].values()] == [10, 10]


@pytest.mark.slow
@needs_program("cc")
@needs_program("make")
def test_a_starter_is_never_graded_in_place_of_a_students_program():
    write("given/Makefile", "bot: bot.c\n\tcc -o bot bot.c")
    write("given/bot.c", C_BOT)
    write("given/bot.h", "#error the template")
    write("class/ana/bot.c", f'#include "bot.h"\n{C_BOT}')
    write("class/ana/bot.h", "")
    write("class/ana/unused.h", "")
    write("rubric.toml", f'provide = "given/*"\n{BASELINE}')
    assert "replace all its code" in graded()[1]["ana"]["problem"]
    ana = graded("--entry", "bot.*")[1]["ana"]
    assert (ana["points"], ana["file"]) == (10, "bot.c")


@pytest.mark.slow
def test_an_agents_own_table_takes_the_keys():
    course()
    write("theirs/bot.py", STUDENT)
    write("caltech/player.py", RULES + CS2)
    write(
        "event.toml",
        """
        format = "gauntlet"
        [[agents]]
        spec = "theirs"
        adapter = "adapter.py"
        provide = "given/course.py"
        [[agents]]
        spec = "caltech"
        adapter = "cs2"
        run = "python player.py"
        [[agents]]
        spec = "random"
        """,
    )
    results = ladder("--config", "event.toml", "--games", 2)
    assert ({name: own["games"] for name, own in by_name(results).items()}, results["forfeits"]) == (
        {"theirs": 4, "caltech": 2, "random": 2},
        [],
    )
    assert outflank("add", "--config", "event.toml", "--port", 0).stderr.count("already in the event") == 3


@pytest.mark.parametrize("options", [("--no-sandbox",), pytest.param((), marks=needs_sandbox)])
def test_another_interpreter_brings_its_own_packages(options):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "course"], check=True)
    write(next(Path("course").rglob("site-packages")) / "course.py", RULES)
    write("adapter.py", ADAPTER)
    write("class/ana.py", STUDENT)
    results = ladder(
        "random",
        "--submissions",
        "class",
        "--adapter",
        "adapter.py",
        "--python",
        "course",
        *options,
        "--games",
        2,
    )
    assert (results["games"], results["forfeits"]) == (2, [])


@pytest.mark.slow
@needs_module("distributed")
def test_on_a_cluster():
    course()
    write("class/ana.py", STUDENT)
    named = f"comp424:{foreign_bot('comp424')}"
    results = ladder(
        named,
        "--submissions",
        "class",
        "--config",
        "rubric.toml",
        "--no-sandbox",
        "--games",
        2,
        "--cluster",
        "local:1",
    )
    assert (results["games"], results["forfeits"]) == (6, [])


@pytest.mark.slow
@needs_sandbox
@needs_module("starlette")
def test_uploads_use_the_events_adapter_and_skip_the_trials_that_it_cannot_take():
    write("given/course.py", RULES)
    ladder(
        "random", "greedy", "--adapter", "cs2", "--provide", "given/course.py", "--games", 2, "--move-time", 5
    )
    shutil.rmtree("given")
    token = invite("ana")
    with serving("--uploads") as site:
        upload = site.settled(token, site.upload(token, f"from course import *\n{CS2}"))
        assert upload["state"] == "entered" and "skipped" in str(upload)
        results = site.idle_results()
        assert (results["games"], results["forfeits"]) == (6, [])
        assert "given" not in str(results)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('adapter = "cs22"', "Did you mean 'cs2'"),
        ('adapter = "none.py"', "none.py"),
        ('adapter = "empty.py"', "neither a function adapt(module) nor"),
        ('adapter = "broken.py"', "(broken.py, line 1)"),
        ('adapter = "tjhsst"\nrun = "./bot"', "run is for programs"),
        ('provide = "nothing"', "no such file or folder"),
        ("provide = 3", "provide cannot be 3"),
        ('entry = "../bot.py"', "within a submission"),
        ('python = "nothing"', "neither a program nor a virtual environment"),
    ],
)
def test_a_teachers_mistake_stops_the_grading(keys, cause):
    course(keys + "\n")
    write("empty.py", "")
    write("broken.py", "def adapt(")
    write("class/ana.py", STUDENT)
    assert cause in refusal("grade", "--submissions", "class", "--config", "rubric.toml")
    assert not Path("outflank.db").exists()
