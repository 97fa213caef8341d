"""What is most likely to differ between Linux and Windows. CI runs these on both."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import psutil
import pytest

from outflank.agents.spec import parse_one
from outflank.support import system
from outflank.support.files import portable_name
from outflank.support.system.sockets import READ, WRITE, SelectPoller
from tests import surface
from tests.submissions import PYTHON, lay_out, within, zipped
from tests.support import (
    IS_WINDOWS,
    RANDOM_BOT,
    ROOT,
    address_in,
    all_ended,
    bot,
    by_name,
    eventually,
    ladder,
    outflank,
    outflank_json,
    started,
    stored_games,
    write,
)

only_windows = pytest.mark.skipif(not IS_WINDOWS, reason="it is about Windows' paths")
ENGINE = """
    import sys
    from outflank import Position
    for line in sys.stdin:
        sys.stdout.buffer.write(f"{Position.parse(line[:66]).legal_moves[0]}\\r\\n".encode())
        sys.stdout.flush()
"""


@pytest.mark.slow
def test_a_seed_gives_the_games_that_the_first_release_played_on_linux():
    released = json.loads((ROOT / "tests" / "stored" / "1" / "surface.json").read_text())
    assert surface.seeded_events() == released["seeded_events"]


def test_an_engine_with_spaces_in_its_whole_path_and_crlf_in_its_answers():
    script = Path(write("O'Neil's engines/my engine.py", ENGINE)).absolute()
    results = ladder(f'exec:"{sys.executable}" "{script}"', "random", "--games", 2, "--move-time", 20)
    assert (by_name(results)["my engine"]["games"], results["forfeits"]) == (2, [])


def test_whole_paths_take_options_and_labels():
    file = Path(write("my bots/a=b.py", RANDOM_BOT)).absolute()
    for text in (f"{file}:depth=3", f"mine={file}:depth=3"):
        assert (parse_one(text).file, parse_one(text).options) == (file, {"depth": "3"})


@only_windows
@pytest.mark.parametrize(("command", "words"), [
    (r"C:\engines\edax.exe -l 3", [r"C:\engines\edax.exe", "-l", "3"]),
    (r'"C:\Program Files\edax" --book="my book.dat"', [r"C:\Program Files\edax", "--book=my book.dat"]),
    (r"\\server\O'Neil\bot.exe 'two words'", [r"\\server\O'Neil\bot.exe", "two words"]),
])  # fmt: skip
def test_commands_keep_their_backslashes(command, words):
    assert parse_one(f"exec:{command}").command == words
    assert system.split_command(system.join_command(words)) == words


@only_windows
def test_a_batch_file_needs_neither_quotes_nor_its_extension():
    write("engine.py", ENGINE)
    batch = Path(write("my engines/start.bat", f'@"{sys.executable}" engine.py')).absolute()
    results = ladder(f"exec:{batch}", r'short=exec:".\my engines\start"', "--games", 2)
    assert (results["games"], results["forfeits"]) == (2, [])


@pytest.mark.parametrize(("name", "safe"), [
    ("ana.py", "ana.py"), ("CON", "_CON"), ("aux.html", "_aux.html"), ("console", "console"), ("C:", "C_"),
    ('a<b>|"?*', "a_b_____"), ("..", "._"), ("name ", "name_"),
])  # fmt: skip
def test_names_that_windows_forbids(name, safe):
    assert portable_name(name) == safe


@pytest.mark.slow
def test_such_names_and_a_western_console_break_nothing():
    western = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "cp1252"}
    loud = f"print('\u674e')\n{RANDOM_BOT}"
    files = {"\u674e\u96f7/bot.py": loud, "nul/bot.py": f"{loud}#", "nul/what?.txt": "", "nul/C:/aux.txt": ""}
    Path("class.zip").write_bytes(zipped(files))
    event = (
        "ladder",
        f'a<b>*"?|={write("bot.py", loud)}',
        "--submissions",
        "class.zip",
        "--no-sandbox",
        "--games",
        2,
        "--port",
        0,
    )
    assert "\\u674e\\u96f7" in outflank(*event, **western).stdout
    outflank("report", "--feedback", "pages", "--html", "all.html", "--csv", "all.csv", **western)
    assert {page.name for page in Path("pages").iterdir()} == {"\u674e\u96f7.html", "_nul.html"}
    assert [log.read_text("utf-8")[0] for log in Path().glob("outflank-logs/*/*.log")] == ["\u674e"] * 3


def test_a_student_checks_and_grades_at_home():
    write("rubric.toml", 'sandbox = true\n[[baselines]]\nspec = "random"\ngames = 2\nneeds = 0\npoints = 1')
    for shape in ("a package with relative imports", "its own statistics", "weights beside it"):
        lay_out("class", within(shape, PYTHON[shape]))
    grades = outflank_json(
        "grade", "--submissions", "class", "--config", "rubric.toml", "--no-sandbox", "--port", 0
    )
    assert [(student["points"], student["forfeits"]) for student in grades["students"]] == [(1, 0)] * 3


def test_a_remote_agent_plays_and_a_busy_port_is_named():
    with started("match", "remote:ana", "random", "--games", 2, "--port", 0, "--json") as runner:
        address = address_in(runner, "Waiting at ")
        taken = outflank(
            "match", "random", "greedy", "--port", address.split(":")[1], "--db", "other.db", code=2
        )
        assert "already in use" in taken.stderr
        assert "the event is over" in outflank("agent", "ana=greedy", "--connect", address).stderr
        assert json.loads(runner.communicate()[0])["games"] == 2


def test_a_start_failure_has_no_stray_line_endings():
    lay_out("bots", {"broken.py": "import no_such_module", "fine.py": RANDOM_BOT})
    (left_out,) = ladder("bots", "random", "--games", 2)["left_out"]
    assert left_out["error"] == "ModuleNotFoundError: No module named 'no_such_module' (broken.py, line 1)"


def test_moves_are_timed_finely():
    ladder("random", "greedy", "--games", 2)
    assert all(seconds > 0 for game in stored_games() for seconds in game.played.times)


@pytest.mark.slow
def test_an_agent_without_a_game_does_not_run_in_a_timed_event():
    beat = "import threading\ndef beat():\n    while open('beats', 'a').write('.'):\n        time.sleep(0.01)"
    bot("", "trainer.py", top=f"{beat}\nthreading.Thread(target=beat, daemon=True).start()")
    bot("if len(turn.moves) > 30:\n    print(os.path.getsize('beats'))\n    time.sleep(0.02)", "watcher.py")
    event = (
        "watcher.py",
        "random",
        "trainer.py",
        "--format",
        "gauntlet",
        "-j",
        1,
        "--games",
        2,
        "--move-time",
        20,
    )
    assert ladder(*event)["forfeits"] == []
    sizes = next(Path().glob("outflank-logs/*/*watcher.log")).read_text().split()
    assert sizes[0] == sizes[5] and sizes[-1] != sizes[-6]


@pytest.mark.slow
def test_the_memory_of_an_agents_child_counts():
    write("hoard.py", "import time\nhoard = b'x' * 400_000_000\ntime.sleep(30)")
    bot("subprocess.run([sys.executable, 'hoard.py'])", top="import subprocess")
    forfeits = ladder("bot.py", "random", "--games", 2, "--memory", 200)["forfeits"]
    assert ["over its limit of 200 MB" in forfeit["reason"] for forfeit in forfeits] == [True, True]


def test_no_agent_outlives_a_killed_supervisor():
    bot("print(os.getpid(), os.getppid(), file=open('pids', 'w'), flush=True)\ntime.sleep(999)")
    with started("match", "bot.py", "random", "-j", 1, "--port", 0) as runner:
        pids = eventually(lambda: Path("pids").exists() and Path("pids").read_text().split())
        agent, supervisor = (psutil.Process(int(pid)) for pid in pids)
        supervisor.kill()
        assert "supervises the agents was killed" in runner.communicate()[1]
    assert all_ended([agent])


def test_nothing_is_left_in_the_temporary_folder():
    Path("temporary").mkdir()
    environment = os.environ | dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(Path("temporary").absolute()))
    shutil.copy(write("class/ana.py", RANDOM_BOT), "class/bo.py")
    ladder(
        "--submissions", "class", write("bot.py", RANDOM_BOT), "--games", 2, "--no-sandbox", env=environment
    )
    assert list(Path("temporary").iterdir()) == []


def test_the_poller_for_other_systems_than_linux():
    near, far = socket.socketpair()
    with near, far:
        poller = SelectPoller()
        poller.register(near.fileno(), READ)
        assert poller.poll(0) == []
        poller.modify(near.fileno(), READ | WRITE)
        assert poller.poll(None) == [(near.fileno(), WRITE)]
        far.send(b"x")
        assert eventually(lambda: poller.poll(0) == [(near.fileno(), READ)])
