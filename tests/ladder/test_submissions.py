"""Submissions in events."""

from pathlib import Path

import pytest

import outflank as package
from tests.submissions import (
    AGAINST_RANDOM,
    BROKEN_JAVA,
    C_BOT,
    CANNOT_START,
    COMPILED,
    FIRST_BOT,
    PYTHON,
    UNREADABLE,
    add,
    as_moodle_gives_it,
    bot_that,
    lay_out,
    left_out,
    needs_compilers,
    statuses,
    within,
    zipped,
)
from tests.support import (
    COMMAND,
    RANDOM_BOT,
    as_ordinary_user,
    by_name,
    execute,
    ladder,
    needs_module,
    needs_program,
    needs_root,
    needs_sandbox,
    outflank,
    outflank_json,
    outline,
    refusal,
    write,
)

# It looks for anything of its classmates', wherever the platform might have put it.
SPY = f"""
from pathlib import Path
tops = [Path("/tmp"), Path.home(), *Path("/").glob("outflank*")]
seen = {{file.name for top in tops for file in top.rglob("*") if file.is_file()}}
assert seen == {{"spy.py"}}, seen
{RANDOM_BOT}"""


@pytest.mark.slow
@needs_compilers
@needs_sandbox
@pytest.mark.parametrize("user", [None, pytest.param(61010, marks=needs_root)])
def test_a_whole_class_from_one_command_in_the_sandbox(user):
    broken = UNREADABLE | CANNOT_START
    playing = PYTHON | COMPILED | {"a copy": {"mine.py": FIRST_BOT}, "a spy": {"spy.py": SPY}}
    files = as_moodle_gives_it(playing | {name: own for name, (own, _) in broken.items()})
    Path("class.zip").write_bytes(zipped(files))
    command = [*(as_ordinary_user(user) if user else []), *COMMAND]
    results = ladder(
        "--submissions", "class.zip", *AGAINST_RANDOM, "--sandbox", "--memory", 500, command=command
    )
    errors = left_out(results)
    assert {name: error for name, error in errors.items() if name not in broken} == {}
    assert [name for name, (_, cause) in broken.items() if cause not in errors[name]] == []
    assert "\tat " not in errors["an exception in Java"] and "sandbox" not in errors["a missing package"]
    assert statuses(results) == dict.fromkeys(playing, ("active", 2)) | {
        "random": ("active", 2 * len(playing))
    }
    assert (results["forfeits"], results["identical"]) == ([], [["a copy", "one file"]])
    assert "The submissions of a copy and one file are identical." in results["warnings"]


@pytest.mark.slow
def test_the_python_shapes_play_without_a_sandbox_and_their_folders_stay_as_they_were():
    lay_out("class", as_moodle_gives_it(PYTHON))
    before = {path: path.stat().st_mtime_ns for path in Path("class").rglob("*")}
    results = package.run_ladder(
        submissions="class", baselines=["random"], format="gauntlet", games=2, port=0, sandbox=False
    )
    assert (results.left_out, results.forfeits, results.games) == ([], [], 2 * len(PYTHON))
    assert {path: path.stat().st_mtime_ns for path in Path("class").rglob("*")} == before


@pytest.mark.slow
@needs_program("make")
@needs_program("cc")
@needs_sandbox
def test_a_build_is_bounded_and_sandboxed():
    outside = Path("outside").absolute()
    builds = {
        "slow": ("sleep 600", "took more than 5 s"),
        "noisy": ("yes", "printed more than 1,000,000 bytes"),
        "large": ("truncate -s 600M huge", "more than 500 MB"),
        "prying": (f"cat {Path('class/fine/bot.py').absolute()}", "No such file"),
        "writing": (f"touch {outside}", "its build failed"),
        "idle": ("true", "made no program"),
        "several": ("cp /bin/true one; cp /bin/true two", "several programs, one and two"),
    }
    files = {f"{name}/Makefile": f"all:\n\t{command}\n" for name, (command, _) in builds.items()}
    files |= {
        "fine/bot.py": RANDOM_BOT,
        "by rule/Makefile": "all:\n\tcc -o .e e.c && mv .e e.so\nrun:\n\t./e.so\n",
        "by rule/e.c": C_BOT,
    }
    results = ladder(
        "--submissions", lay_out("class", files), *AGAINST_RANDOM, "--sandbox", "--build-timeout", 5
    )
    errors = left_out(results)
    assert set(errors) == set(builds) and not outside.exists()
    assert [name for name, (_, cause) in builds.items() if cause not in errors[name]] == []


@pytest.mark.slow
@needs_program("javac")
@needs_sandbox
def test_a_forfeit_in_java_gives_the_cause():
    source = BROKEN_JAVA.replace("static int[] weights = load();", "").replace(
        "arguments) {}", "arguments) { new java.util.Scanner(System.in).nextLine(); load(); }"
    )
    results = ladder("--submissions", lay_out("class", {"ana/Bot.java": source}), *AGAINST_RANDOM)
    assert "IllegalStateException: no weights (Bot.java, line 3)" in results["forfeits"][0]["reason"]


@needs_sandbox
def test_a_damaged_copy_is_named():
    ladder("--submissions", lay_out("class", {"ana.py": RANDOM_BOT, "bo.py": FIRST_BOT}), "--games", 2)
    execute("UPDATE files SET content = ? WHERE content = ?", b"print(1)", FIRST_BOT.encode())
    assert "not the one that was stored" in refusal("add", "random", "--port", 0)


@pytest.mark.slow
@needs_module("distributed")
@needs_program("cc")
@needs_sandbox
def test_submissions_travel_to_a_cluster_and_are_built_there():
    shapes = {
        "ana": PYTHON["weights above it"],
        "bo": COMPILED["C"],
        "cy": CANNOT_START["a compiler's error"][0],
    }
    event = ("--submissions", lay_out("class", as_moodle_gives_it(shapes)), "greedy", "--format", "adaptive")
    ladder(*event, "--total-games", 12, "--db", "here.db")
    results = ladder(*event, "--total-games", 12, "--cluster", "local:2")
    assert outline() == outline("here.db") and "error: " in left_out(results)["cy"]


@pytest.mark.slow
def test_a_student_who_cannot_start_any_more_waits_and_stops_nobody():
    flag = Path("flag").absolute()
    files = {"ana.py": bot_that(f"not os.path.exists({str(flag)!r})", "import os"), "random.py": RANDOM_BOT}
    ladder("--submissions", lay_out("class", files), "random", "--games", 2, "--no-sandbox")
    flag.touch()
    results = add("greedy")
    assert (results["games"], results["games_left"], results["forfeits"]) == (10, 2, [])
    assert set(by_name(results)) == {"ana", "random", "random-2", "greedy"}
    flag.unlink()
    assert outflank_json("resume", "--port", 0)["games"] == 12


def test_a_plain_folder_warns_of_what_it_passes_over():
    files = {
        "ana.py": bot_that("'own.npz'"),
        "own.npz": "",
        "bo.py": RANDOM_BOT,
        "cy.zip": "",
        "di/Bot.java": "",
    }
    said = outflank("ladder", lay_out("class", files), "--games", 2, "--port", 0).stderr
    assert "in class, these are not entered: cy.zip and di/." in said


@pytest.mark.slow
def test_all_failures_are_reported_at_once_or_else_left_out():
    lay_out(".", {"one.py": "1 / 0", "two.py": "import nothing_like_it"})
    message = refusal("ladder", "one.py", "two.py", "random", "--port", 0)
    assert "one cannot start: ZeroDivisionError" in message and "two cannot start: ModuleNotFound" in message
    write("event.toml", 'agents = ["one.py", "gone.py", "lost.py", "random", "greedy"]\ngames = 2\n')
    message = refusal("ladder", "--config", "event.toml")
    assert "gone.py" in message and "lost.py" in message
    write("event.toml", Path("event.toml").read_text() + "leave-out-broken = true")
    results = ladder("--config", "event.toml")
    assert (list(left_out(results)), results["games"]) == (["one", "gone", "lost"], 2)


@needs_sandbox
def test_the_sandbox_hint_appears_only_when_it_is_true():
    tops = {
        "module": "import helper",
        "file": "open('bots/w.txt')",
        "neither": "import absent",
        "nor": "open('x')",
    }
    lay_out("bots", {f"{name}.py": f"{top}\n{RANDOM_BOT}" for name, top in tops.items()})
    lay_out("bots", {"helper/__init__.py": "", "w.txt": ""})
    errors = left_out(ladder("bots", "random", "greedy", "--games", 2, "--sandbox"))
    assert {name for name, error in errors.items() if "sandbox hides" in error} == {"module", "file"}


@pytest.mark.slow
@needs_sandbox
def test_a_gauntlet_has_several_baselines():
    lay_out(".", {"ana.py": RANDOM_BOT, "bo.py": FIRST_BOT})
    results = ladder("ana.py", "bo.py", "--baseline", "random", "--baseline", "greedy", "--games", 2)
    met = {frozenset((pair["agent"], pair["opponent"])) for pair in results["crosstable"]}
    assert met == {frozenset((one, other)) for one in ("ana", "bo") for other in ("random", "greedy")}
    assert statuses(add("--baseline", "last=random"))["last"] == ("active", 4)
    class_folder = lay_out("class", within("cy", {"bot.py": RANDOM_BOT}))
    results = ladder("random", "greedy", "--submissions", class_folder, "--format", "gauntlet", "--games", 2)
    assert statuses(results) == {"cy": ("active", 4), "random": ("active", 2), "greedy": ("active", 2)}
