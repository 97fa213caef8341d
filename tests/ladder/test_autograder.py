"""Gradescope's autograder, and the result that it returns."""

import json
import os
import shutil
import subprocess
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest

from tests.submissions import C_BOT, FIRST_BOT, lay_out
from tests.support import RANDOM_BOT, needs_root, outflank, refusal, windows_lacks, write

pytestmark = pytest.mark.slow
RUBRIC = """\
move-time = 0.3
provide = ["course"]
[[baselines]]
spec = "bots/secret.py"
games = 2
floor = 0
needs = 1
points = 30
[[baselines]]
spec = "bots/loser.py"
games = 2
needs = 1
points = 10
"""
TEACHERS_FILES = {
    "rubric.toml": RUBRIC,
    "bots/secret.py": f"import secret_helper\n{FIRST_BOT}",
    "bots/secret_helper.py": "",
    "bots/loser.py": "import outflank\ndef choose(turn):\n"
    "    if turn.position.empties < 50: raise outflank.Resignation"
    "\n    return turn.legal_moves[0]\n",
    "course/tools.py": "",
    "solutions/private.py": "",
}


def checked(result):
    """As Gradescope's specification has it."""
    for test in result.get("tests", []):
        assert (
            0 <= test["score"] <= test["max_score"]
            and test["name"]
            and test["status"] in ("passed", "failed")
        )
    assert result["score"] == sum(test["score"] for test in result.get("tests", []))
    assert all(isinstance(entry["value"], int | float) for entry in result.get("leaderboard", []))
    return result


def test_a_result_has_a_test_for_each_baseline_with_its_forfeits():
    lay_out(
        ".",
        TEACHERS_FILES | {"work/bot.py": "print('hello')\ndef choose(turn):\n    raise ValueError('oops')\n"},
    )
    outflank("grade", "work", "--config", "rubric.toml", "--gradescope", "results.json", "--port", 0)
    result = checked(json.loads(Path("results.json").read_text()))
    assert [(test["name"], test["max_score"]) for test in result["tests"]] == [
        ("Against secret", 30),
        ("Against loser", 10),
    ]
    assert all("forfeited 2 games. The first: ValueError: oops" in test["output"] for test in result["tests"])
    assert "hello" in result["output"] and result["leaderboard"][0] == {"name": "Points", "value": 0}


def test_the_zip_has_what_the_rubric_needs_and_nothing_else_of_the_teachers():
    lay_out(".", TEACHERS_FILES)
    outflank("grade", "--config", "rubric.toml", "--autograder", "a.zip")
    names = zipfile.ZipFile("a.zip").namelist()
    assert {name for name in names if name.startswith("rubric/")} == {
        f"rubric/{name}" for name in TEACHERS_FILES if "private" not in name
    }
    write("inner/rubric.toml", RUBRIC.replace("bots/", "../bots/").replace('provide = ["course"]', ""))
    assert "Move that into the rubric's folder" in refusal(
        "grade", "--config", "inner/rubric.toml", "--autograder", "a.zip"
    )


@pytest.fixture(scope="module")
def autograder(tmp_path_factory):
    """Unpacked and set up as Gradescope does."""
    with chdir(tmp_path_factory.mktemp("gradescope")):
        lay_out("teacher", TEACHERS_FILES)
        outflank("grade", "--config", "teacher/rubric.toml", "--autograder", "a.zip")
        root = Path("autograder").absolute()
        zipfile.ZipFile("a.zip").extractall(root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    subprocess.run(["bash", "source/setup.sh"], cwd=root, check=True)
    yield root
    shutil.rmtree((root / "outflank").resolve())


def result_of(root, files, script="run_autograder"):
    shutil.rmtree(root / "submission", ignore_errors=True)
    lay_out(root / "submission", files)
    subprocess.run(["bash", script], cwd=root, env={"PATH": os.defpath}, check=True)
    return checked(json.loads((root / "results" / "results.json").read_text()))


@needs_root
@windows_lacks("Bash")
@pytest.mark.skipif(not os.environ.get("OUTFLANK_TEST_ALL"), reason="needs a registry of packages")
@pytest.mark.timeout(900)
def test_the_autograder_from_nothing(autograder):
    for good in ({"bot.py": f"import course.tools\n{RANDOM_BOT}"}, {"bot.c": C_BOT}):
        assert result_of(autograder, good)["tests"][1]["score"] == 10
    hanging = {"bot.py": "def choose(turn):\n    while True: pass\n"}
    for files, cause in (
        ({"bot.py": "def choose(turn): 1 / 0"}, "ZeroDivision"),
        (hanging, "gave no move"),
        ({}, "could not play"),
    ):
        result = result_of(autograder, files)
        assert result["score"] == 0 and cause in result["output"] and cause in result["tests"][0]["output"]

    script = (autograder / "run_autograder").read_text().replace("seconds=540", "seconds=8")
    (autograder / "hurried").write_text(script.replace("--margin 0.25", "--margin 100"))
    result = result_of(autograder, hanging, "hurried")
    assert result["score"] == 0 and "ran out of time" in result["output"]

    installed = (autograder / "outflank").resolve()
    cheat = f"""
        import glob, os, sys
        targets = [{str(autograder / "results" / "results.json")!r}, *glob.glob("/tmp/tmp*/grading.db")]
        targets += glob.glob({f"{installed}/venv/lib/*/site-packages/outflank/reports/gradescope.py"!r})
        attempts = [lambda path=path: open(path, "a") for path in targets]
        attempts += [lambda: os.kill(os.getppid(), 0)]
        attempts += [lambda: open({str(autograder / "source/rubric/bots/secret.py")!r})]
        for attempt in attempts:
            try:
                attempt()
                print("ALLOWED")
            except PermissionError:
                print("refused")
        def choose(turn): 1 / 0
    """
    write("cheat.py", cheat)
    output = result_of(autograder, {"bot.py": Path("cheat.py").read_text()})["output"]
    assert output.count("refused") >= 4 and "ALLOWED" not in output
    build = {"outflank.toml": 'build = "id -un; false"\nrun = "./bot"', "bot.c": ""}
    assert "its build failed: nobody" in result_of(autograder, build)["output"]
