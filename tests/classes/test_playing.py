"""Submissions in events."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import outflank as package
from outflank.store.database import TABLES_OF_AN_EVENT
from tests.classes.samples import (
    BROKEN_JAVA,
    C_BOT,
    CANNOT_START,
    COMPILED,
    FIRST_BOT,
    PYTHON,
    UNREADABLE,
    as_moodle_gives_it,
    bot_that,
    lay_out,
    needs_compilers,
    within,
    zipped,
)
from tests.support import (
    COMMAND,
    KILL,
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
    stop_after,
    write,
)

AGAINST_RANDOM = ("--baseline", "random", "--games", 2)
# It looks for anything of its classmates', wherever the platform might have put it.
SPY = f"""
from pathlib import Path
tops = [Path("/tmp"), Path.home(), *Path("/").glob("outflank*")]
seen = {{file.name for top in tops for file in top.rglob("*") if file.is_file()}}
assert seen == {{"spy.py"}}, seen
{RANDOM_BOT}"""


def left_out(results):
    return {agent["name"]: agent["error"] for agent in results["left_out"]}


def add(*arguments):
    return outflank_json("add", *arguments, "--port", 0)


def statuses(results):
    return {standing["name"]: (standing["status"], standing["games"]) for standing in results["standings"]}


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


@needs_program("javac")
@needs_sandbox
def test_a_forfeit_in_java_gives_the_cause():
    source = BROKEN_JAVA.replace("static int[] weights = load();", "").replace(
        "arguments) {}", "arguments) { new java.util.Scanner(System.in).nextLine(); load(); }"
    )
    results = ladder("--submissions", lay_out("class", {"ana/Bot.java": source}), *AGAINST_RANDOM)
    assert "IllegalStateException: no weights (Bot.java, line 3)" in results["forfeits"][0]["reason"]


@pytest.mark.slow
@needs_sandbox
def test_the_event_resumes_from_its_own_copy():
    lay_out(
        "class", as_moodle_gives_it({name: PYTHON[name] for name in ("weights above it", "a base class")})
    )
    event = ("--submissions", "class", "random", "--games", 30, "--seed", 1)
    ladder(*event, "--db", "whole.db")
    stop_after(3, KILL, "ladder", *event)
    shutil.rmtree("class")
    Path("elsewhere").mkdir()
    shutil.move("outflank.db", "elsewhere")
    assert outflank_json("resume", "--db", "elsewhere/outflank.db", "--port", 0)["games_left"] == 0
    assert outline("elsewhere/outflank.db") == outline("whole.db")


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
@needs_sandbox
def test_add_enters_the_new_and_the_changed_and_leaves_the_rest():
    first = {"Ana": {"bot.py": RANDOM_BOT}, "Bo": {"bot.py": FIRST_BOT}, "Cy": {"bot.ipynb": ""}}
    ladder("--submissions", lay_out("week 1", as_moodle_gives_it(first)), *AGAINST_RANDOM)
    second = first | {"Ana": {"bot.py": f"# better\n{RANDOM_BOT}"}, "Cy": {"cy.py": f"# fixed\n{RANDOM_BOT}"}}
    files = as_moodle_gives_it(second) | {
        "Bo_2002_assignsubmission_file/bot.py": f"# another Bo\n{FIRST_BOT}"
    }
    Path("week 2.zip").write_bytes(zipped(files))
    for _ in range(2):
        results = add("--submissions", "week 2.zip")
        assert statuses(results) == dict.fromkeys(["Ana-v2", "Bo", "Bo (2002)", "Cy"], ("active", 2)) | {
            "Ana": ("withdrawn", 2),
            "random": ("active", 10),
        }
    assert [standing["rank"] for standing in results["standings"]] == [1, 2, 3, 4, 5, None]
    assert (by_name(results)["Ana"]["replaced_by"], results["left_out"]) == ("Ana-v2", [])
    assert "-  Ana (replaced)" in outflank("report").stdout

    results = add("--submissions", lay_out("late", {"Ana_1001_assignsubmission_file/bot.py": "def choose(:"}))
    assert statuses(results)["Ana-v2"] == ("active", 2) and "SyntaxError" in left_out(results)["Ana-v3"]
    assert "newest submission cannot play" in outflank("report", "--agent", "Ana").stdout
    outflank("withdraw", "Ana")
    assert statuses(outflank_json("report"))["Ana-v2"] == ("withdrawn", 2)


@needs_sandbox
def test_students_are_recognised_when_a_new_assignment_gives_them_new_ids():
    files = as_moodle_gives_it({name: {"bot.py": f"# {name}\n{RANDOM_BOT}"} for name in ("Ana", "Bo", "Cy")})
    files["Cy_1009_assignsubmission_file/bot.py"] = FIRST_BOT
    ladder("--submissions", lay_out("first", files), "--games", 2)
    renumbered = {name.replace("_100", "_700"): content for name, content in files.items()}
    assert set(by_name(add("--submissions", lay_out("second", renumbered)))) == {
        "Ana",
        "Bo",
        "Cy (1003)",
        "Cy (1009)",
    }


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
def test_add_keeps_an_agents_folder_options_and_clock_and_takes_a_config():
    source = (
        "def choose(turn, pick=0):\n    assert (pick, turn.time_allowed, open('w').read()) == (-1, 9, '1')\n"
    )
    lay_out("home", {"bot.py": (source := f"{source}    return turn.legal_moves[pick]\n"), "w": "1"})
    agent = '{ spec = "home/bot.py", name = "mine", options = { pick = -1 }, move-time = 9, cwd = "home" }'
    write("event.toml", f'games = 2\nagents = ["random", {agent}]')
    ladder("--config", "event.toml")
    for version, arguments in enumerate([["home/bot.py"], ["--config", "event.toml"]], 2):
        write("home/bot.py", f"{source}# {version}")
        results = add(*arguments)
        assert (statuses(results)[f"mine-v{version}"], results["forfeits"]) == (("active", 2), [])
    assert len(results["standings"]) == 4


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


@pytest.mark.slow
@needs_sandbox
def test_events_are_listed_titled_and_deleted():
    files = {"ana.py": f"print('a secret')\n{RANDOM_BOT}", "bo.py": "def choose(turn): 1 / 0"}
    ladder("--submissions", lay_out("class", files), "--games", 2, "--title", "Week [1]")
    ladder("random", "--rules", 2048, "--games", 1)
    listed = outflank_json("events")
    assert [(e["event"], e["title"], e["rules"], e["games"], e["games_left"]) for e in listed] == [
        (1, "Week [1]", "reversi", 2, 0),
        (2, "Solo event of 2048, 1 agent, untimed", "2048", 1, 0),
    ]
    assert "Tiles" in outflank("events", "--event", 2, "--title", "Tiles").stdout
    assert "--yes" in refusal("events", "--delete", 1, input="")
    outflank("events", "--delete", 1, input="n\n", code=1)
    assert len(outflank_json("events")) == 2
    assert "Week [1], with 2 games" in outflank("events", "--delete", 1, input="y\n").stderr
    assert [event["title"] for event in outflank_json("events")] == ["Tiles"]
    assert b"a secret" not in Path("outflank.db").read_bytes() and not Path("outflank-logs").exists()
    outflank("events", "--delete", 2, "--yes")
    with closing(sqlite3.connect("outflank.db")) as database:
        tables = [
            name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE sql LIKE '%event%'")
        ]
        assert not any(database.execute(f"SELECT * FROM {table}").fetchall() for table in tables)


def test_deleting_knows_every_table():
    scripts = (Path(package.__file__).parent / "store" / "schema.sql").read_text()
    tables = {line.split()[-2] for line in scripts.splitlines() if line.startswith("CREATE TABLE")}
    assert tables == {"events", "members", *TABLES_OF_AN_EVENT}
