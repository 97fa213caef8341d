"""Grades and feedback."""

import csv
from pathlib import Path

import pytest

from tests.submissions import FIRST_BOT, PYTHON, RUBRIC, as_moodle_gives_it, lay_out, zipped
from tests.support import (
    KILL,
    RANDOM_BOT,
    game_file,
    ladder,
    needs_sandbox,
    outflank,
    outflank_json,
    outline,
    refusal,
    stop_after,
    stored_games,
    write,
)

CRASHER = "print('<b>Cy thinks</b>')\ndef choose(turn):\n    raise ValueError('private to Cy')\n"
STUDENTS = {
    "Ana": PYTHON["a trainer and tests"],
    "=Bo": {"bot.py": f"print('private to Bo')\n{FIRST_BOT}"},
    "Cy": {"bot.py": CRASHER},
    "Di": {"work.ipynb": "{}"},
    "Ed": {"ed.py": f"print('private to Bo')\n{FIRST_BOT}"},
}
pytestmark = needs_sandbox
GRADE = ("grade", "--submissions", "class", "--config", "rubric.toml")


@pytest.fixture(autouse=True)
def a_class_and_a_rubric(in_an_empty_folder):
    lay_out("class", as_moodle_gives_it(STUDENTS))
    write("rubric.toml", RUBRIC)


def grades(*arguments):
    return {student["name"]: student for student in outflank_json(*arguments, "--port", 0)["students"]}


@pytest.mark.slow
def test_points_follow_the_games_and_everyone_has_a_row():
    students = grades(*GRADE, "--csv", "grades.csv")
    assert list(students) == ["=Bo", "Ana", "Cy", "Di", "Ed"]
    scores = {(met["agent"], met["opponent"]): met for met in outflank_json("report")["crosstable"]}
    for name in ("=Bo", "Ana", "Cy"):
        points = 0
        for result, (games, needs, worth) in zip(
            students[name]["baselines"], [(8, 0.5, 30), (4, 0.25, 12.5)], strict=True
        ):
            met = scores.get((name, result["name"]))
            won = met["wins"] if met else (met := scores[result["name"], name])["losses"]
            score = (won + met["draws"] / 2) / games
            assert (result["score"], result["passed"], result["games"]) == (score, score >= needs, games)
            points += worth * (score >= needs)
        assert (students[name]["points"], students[name]["problem"]) == (points, None)
    assert students["Ana"]["baselines"][0]["too_close"] and not students["Cy"]["baselines"][0]["too_close"]
    assert students["Ed"]["baselines"] == students["=Bo"]["baselines"]
    assert "notebook" in students["Di"]["problem"] and students["Di"]["baselines"][0]["score"] is None
    rows = list(csv.DictReader(Path("grades.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["id"], row["name"], row["identical_to"], row["forfeits"]) for row in rows] == [
        ("1002", "'=Bo", "Ed", "0"),
        ("1001", "Ana", "", "0"),
        ("1003", "Cy", "", "12"),
        ("1004", "Di", "", "0"),
        ("1005", "Ed", "'=Bo", "0"),
    ]
    assert [float(row["points"]) for row in rows] == [student["points"] for student in students.values()]
    assert "random" in rows[1]["too_close"]
    assert "? marks a score too close" in outflank("grade").stdout


@pytest.mark.slow
@pytest.mark.parametrize("way", [["mine"], ["--submissions", "mine"], ["mine.zip"]])
def test_a_student_gets_the_teachers_result_at_home(way):
    teachers = grades(*GRADE)["Ana"]
    games = [game.played.moves for game in stored_games() if 3 in game.players]
    lay_out("mine", STUDENTS["Ana"])
    Path("mine.zip").write_bytes(zipped(STUDENTS["Ana"]))
    (own,) = grades("grade", *way, "--config", "rubric.toml").values()
    assert (own["name"], own["points"], own["baselines"]) == (
        "mine",
        teachers["points"],
        teachers["baselines"],
    )
    assert [game.played.moves for game in stored_games()] == games


def test_a_class_is_not_graded_as_one_student():
    assert "give it to --submissions" in refusal("grade", "class", "--config", "rubric.toml")


@pytest.mark.slow
def test_check_tries_a_submission_under_the_teachers_rules():
    write("rubric.toml", f'move-time = 0.3\nagents = ["only/the/teacher/has.py"]\n{RUBRIC}')
    lay_out("mine", STUDENTS["Ana"])
    assert "files: the agent is main.py" in outflank("check", "mine", "--config", "rubric.toml").stdout
    write(
        "mine/main.py", "import time\ndef choose(turn):\n    time.sleep(0.5)\n    return turn.legal_moves[0]"
    )
    assert "Answer within" in outflank("check", "mine", "--config", "rubric.toml", code=1).stdout
    assert "notebook" in outflank("check", lay_out("other", STUDENTS["Di"]), code=1).stdout
    (own,) = grades("grade", "other", "--config", "rubric.toml").values()
    assert (own["points"], "notebook" in own["problem"]) == (0, True)


@pytest.mark.slow
def test_grading_goes_on_where_it_stopped_and_regrades_only_what_changed():
    whole = grades(*GRADE, "--db", "whole.db")
    stop_after(2, KILL, *GRADE)
    assert "no grade yet" in outflank("report", "--agent", "Ed").stdout
    assert grades(*GRADE) == whole and outline() == outline("whole.db")
    write("class/Cy_1003_assignsubmission_file_/bot.py", RANDOM_BOT)
    write("class/Ana_1001_assignsubmission_file_/main.py", "def choose(turn) oops")
    again = grades(*GRADE)
    assert again["Cy"]["baselines"] == whole["Ana"]["baselines"] and again["Cy"]["entrant"] == "Cy-v2"
    assert (again["Ana"]["points"], "SyntaxError" in again["Ana"]["problem"]) == (0, True)
    assert [event["games"] for event in outflank_json("events")] == [5 * 12]
    grades(*GRADE, "--seed", 6)
    assert len(outflank_json("events")) == 2


@pytest.mark.slow
def test_feedback_holds_a_students_own_and_nobody_elses():
    grades(*GRADE, "--feedback", "pages")
    pages = {page.name: page.read_text() for page in Path("pages").iterdir()}
    assert set(pages) == {"Ana_1001.html", "=Bo_1002.html", "Cy_1003.html", "Di_1004.html", "Ed_1005.html"}
    own = pages.pop("Cy_1003.html")
    for part in (
        "0 of 42.5 points",
        "ValueError: private to Cy",
        "&lt;b&gt;Cy thinks",
        "Legal moves",
        'id="board"',
    ):
        assert part in own
    assert "File &#34;bot.py&#34;" in own and "seed" not in own
    assert "The agent is main.py. Passed over" in pages["Ana_1001.html"]
    assert "notebook" in pages["Di_1004.html"]
    assert not any(word in own for word in ("Ana", "=Bo", "private to Bo", "Rank"))
    assert not any("Cy" in page or "identical" in page for page in pages.values())
    shown = outflank("report", "--agent", "Cy").stdout
    assert all(part in shown for part in ("0 of 42.5 points", "private to Cy", "<b>Cy thinks", "Lost 25, 26"))
    assert "Ana" in refusal("report", "--agent", "Anna")


@pytest.mark.slow
def test_feedback_on_a_ladder_hides_why_an_opponent_forfeited():
    ladder("--submissions", "class", "--games", 2)
    outflank("report", "--feedback", "pages", "--html", "all.html")
    assert "identical" not in Path("all.html").read_text()
    page = Path("pages/Ana_1001.html").read_text()
    assert (
        "Rank" in page and "Cy" in page and "private to" not in page and "Di" not in page.split("<body>")[1]
    )
    assert "private to" not in str(outflank_json("report", "--agent", "Ana"))


@pytest.mark.slow
def test_a_game_for_one_player_is_graded_on_the_baselines_seeds():
    write(
        "rubric.toml", 'rules = "2048"\n[[baselines]]\nspec = "first.py"\ngames = 3\nneeds = 0.5\npoints = 1'
    )
    write("first.py", FIRST_BOT)
    students = grades(*GRADE, "--feedback", "pages")
    assert [(students[name]["points"], students[name]["baselines"][0]["score"]) for name in ("Ed", "Cy")] == [
        (1, 0.5),
        (0, 0),
    ]


@pytest.mark.slow
def test_every_student_gets_the_same_chance():
    write("rubric.toml", f'rules = "{game_file("pig.py")}"\n{RUBRIC.replace("greedy", "other=random")}')
    grades(*GRADE)
    bo, ed = ([g.played.moves for g in stored_games() if number in g.players] for number in (2, 6))
    assert bo == ed and len(set(map(tuple, bo))) == 12


@pytest.mark.parametrize(("old", "new", "cause"), [
    ("needs = 0.5", "needs = 90", "as in 0.9 for 90%"), ("points = 30", "", "lacks the key 'points'"),
    ("games = 8", "game = 8", "Did you mean 'games'"), ('"random"', '"gone.py"', "there is no file"),
    (RUBRIC, "", "needs [[baselines]]"), ('"random"', '"broken.py"', "broken cannot start"),
    ("points = 30", "sandbox = true", "move it above"), ("needs = 0.5", 'needs = "50%"', "without quotes"),
    ("points = 30", "points = nan", "points cannot be nan"),
])  # fmt: skip
def test_a_mistake_in_the_rubric_is_named_and_nothing_is_stored(old, new, cause):
    write("broken.py", "1 / 0")
    write("rubric.toml", RUBRIC.replace(old, new))
    assert cause in refusal(*GRADE, "--port", 0) and not Path("outflank.db").exists()
