"""Badly behaved agents, in real events."""

import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from outflank.execution.processes.logs import LOG_BYTES
from tests.support import (
    INTERRUPT,
    IS_WINDOWS,
    KILL,
    RANDOM_BOT,
    all_ended,
    bot,
    by_name,
    eventually,
    ladder,
    needs_sandbox,
    outflank,
    outflank_json,
    outline,
    refusal,
    started,
    stop,
    stored_games,
    wine_lacks,
    write,
)


@pytest.mark.slow
@pytest.mark.parametrize(("body", "termination", "reason"), [
    ("return 'd4'", "illegal", "played d4"),
    ("return None", "illegal", "`return` missing"),
    ("1 / 0", "crash", "ZeroDivisionError"),
    ("sys.exit(0)", "crash", "SystemExit"),
    ("os._exit(7)", "crash", "exited with code 7"),
    ("import faulthandler; faulthandler._read_null()", "crash", "0xC0000005" if IS_WINDOWS else "signal 11"),
    ("while True: pass", "time", "hung"),
    ("hoard = b'x' * 400_000_000; time.sleep(9)", "crash", "over its limit of 200 MB"),
])  # fmt: skip
def test_a_fault_forfeits_that_game_and_the_event_goes_on(body, termination, reason):
    bot(f"if turn.color == 'white' and len(turn.moves) > 20:\n    {body}")
    results = ladder("bot.py", "random", "--games", 4, "--seed", 1, "--hang-timeout", 1.5, "--memory", 200)
    assert [game.played.termination for game in stored_games()] == ["normal", termination] * 2
    assert [(f["game"], f["agent"], reason in f["reason"]) for f in results["forfeits"]] == [
        (2, "bot", True),
        (4, "bot", True),
    ]
    assert [(game.played.winner, game.played.margin) for game in stored_games()[1::2]] == [
        ("black", None)
    ] * 2


@pytest.mark.slow
def test_a_forfeit_is_explained_with_its_evidence():
    ladder(bot("raise ValueError('\\x1b[2J[bold]oops')"), "random", "--games", 2, "--openings", "none")
    report = outflank("report", "--game", 1).stdout
    for evidence in (
        "because bot crashed",
        "Legal moves: d3 c4 f5 e6",
        'bot.py", line 4',
        "\\x1b[2J[bold]oops",
    ):
        assert evidence in report
    assert "\x1b" not in report + outflank("report").stdout


def test_what_an_agent_prints_goes_to_a_capped_log():
    done = outflank(
        "match", bot("print('a1'); sys.stderr.write('x' * 100_000)"), "random", "--games", 2, "--port", 0
    )
    (log,) = Path().glob("outflank-logs/*/*bot.log")
    assert log.read_text().startswith("a1\nxxx") and log.stat().st_size <= LOG_BYTES
    assert "xxx" not in done.stdout + done.stderr and "forfeited" not in done.stdout


@pytest.mark.slow
def test_a_late_reply_costs_only_its_own_game():
    ladder(
        bot("if not turn.moves: time.sleep(1.5)"),
        "random",
        "--games",
        4,
        "--move-time",
        1,
        "--openings",
        "none",
    )
    assert [game.played.termination for game in stored_games()] == ["time", "normal"] * 2


@pytest.mark.slow
def test_slow_loading_is_off_the_clock():
    assert not ladder(bot("", top="time.sleep(1.5)"), "random", "--games", 2, "--move-time", 1)["forfeits"]


@pytest.mark.slow
def test_an_agent_that_cannot_start_stops_the_event_before_it_begins():
    assert "bot cannot start: SyntaxError" in refusal("ladder", bot("if"), "random", "--port", 0)
    assert "did not finish loading" in refusal(
        "ladder", bot("", top="time.sleep(99)"), "random", "--start-timeout", 3, "--port", 0
    )
    assert not Path("outflank.db").exists()


def test_a_broken_file_in_a_folder_is_left_out():
    write("class/random.py", RANDOM_BOT)
    bot("import random; random.random()", "class/fine.py")
    bot("", "class/broken.py", top="import no_such_module")
    results = ladder("class", "--games", 2)
    assert (set(by_name(results)), results["games"], results["forfeits"]) == ({"random", "fine"}, 2, [])
    assert "broken was left out: ModuleNotFoundError" in outflank("report").stdout


def test_wins_without_a_legal_move_and_subfolders_are_pointed_out():
    for name in ("class/one.py", "class/two.py", "class/nested/three.py"):
        bot("return 'pass'", name)
    done = outflank("ladder", "class", "--games", 2, "--port", 0)
    assert "not entered: nested" in done.stderr
    assert "one never made a legal move" in done.stdout


@pytest.mark.slow
def test_a_failed_batch_is_replayed_singly_to_find_the_fault():
    bot("if turn.rng.random() < 0.01: os._exit(1)")
    outlines = []
    for batch in (1, 8):
        results = ladder("bot.py", "random", "--games", 16, "--seed", 2, "--batch", batch)
        outlines.append(outline())
    assert outlines[0] == outlines[1]
    assert 0 < len(results["forfeits"]) < 12


def test_choose_many_gets_many_games_in_one_call():
    write(
        "many.py",
        "def choose_many(turns):\n    print(len(turns))\n    return [t.legal_moves[0] for t in turns]",
    )
    ladder("many.py", "random", "--games", 64, "--batch", 32, "-j", 1)
    assert 8 <= max(map(int, next(Path().glob("outflank-logs/*/*.log")).read_text().split())) <= 32


@pytest.mark.slow
@wine_lacks("CPU times for another process; it gives the caller's own")
def test_thinking_on_the_opponents_time_is_reported():
    bot(
        "",
        top="import threading\ndef spin():\n    while True: pass\nthreading.Thread(target=spin, daemon=True).start()",
    )
    standings = by_name(ladder("bot.py", bot("time.sleep(0.06)", "slow.py"), "--games", 2, "-j", 1))
    assert standings["bot"]["cpu_off_turn"] > 0.1


def test_more_timed_games_than_cores_get_a_warning():
    done = outflank("match", "random", "greedy", "--games", 2, "--move-time", 9, "-j", 200, "--port", 0)
    assert "may lose on time" in done.stderr


@pytest.mark.slow
def test_the_pool_stays_small_however_many_agents_enter():
    most = 0
    with started("ladder", *(f"{n}=random" for n in range(7)), "--games", 2, "-j", 1, "--port", 0) as runner:
        process = psutil.Process(runner.pid)
        while runner.poll() is None:
            with suppress(psutil.NoSuchProcess):
                most = max(most, len(process.children(recursive=True)))
            time.sleep(0.02)
    assert runner.returncode == 0
    # The supervisor, four agents, and those being ended. On Windows each has a console's process too.
    assert 3 <= most <= (15 if IS_WINDOWS else 7)


@pytest.mark.parametrize("how", [KILL, INTERRUPT])
def test_no_agent_or_grandchild_outlives_the_runner(how):
    """The grandchild leaves its session, and its parent ends."""
    write(
        "orphan.py",
        "import os, time\nprint(os.getpid(), file=open('orphan', 'w'), flush=True)\ntime.sleep(999)",
    )
    write(
        "parent.py",
        "import subprocess, sys\nsubprocess.Popen([sys.executable, 'orphan.py'], start_new_session=True)",
    )
    bot("subprocess.run([sys.executable, 'parent.py'])\ntime.sleep(999)", top="import subprocess")
    with started("match", "bot.py", "random", "-j", 1, "--port", 0) as runner:
        orphan = eventually(lambda: Path("orphan").exists() and Path("orphan").read_text())
        family = {*psutil.Process(runner.pid).children(recursive=True), psutil.Process(int(orphan))}
        stop(runner, how)
        assert (runner.wait() == 130) is (how == INTERRUPT)
    assert len(family) >= 4
    assert all_ended(family)


@pytest.mark.slow
@needs_sandbox
def test_the_sandbox_hides_rivals_the_database_and_the_network(tmp_path):
    write("class/rival.py", RANDOM_BOT)
    bot(f"""
import socket
assert [name for _, name in socket.if_nameindex()] == ["lo"]
assert not os.path.exists({str(tmp_path / "class/rival.py")!r})
assert not os.path.exists({str(tmp_path / "outflank.db")!r})
assert not os.access(__file__, os.W_OK)
open(os.path.expanduser("~/notes"), "w").close()
open("left-behind", "w").close()""", "class/spy.py")  # fmt: skip
    results = ladder("class", "minmax:depth=1", "--games", 2, "--sandbox")
    assert (results["games"], results["forfeits"], Path("left-behind").exists()) == (6, [], False)
    assert by_name(ladder("class", "--games", 2))["spy"]["forfeits"] == 2


@pytest.mark.slow
@needs_sandbox
def test_check_in_the_sandbox_explains_a_hidden_helper():
    outflank("check", write("helper.py", RANDOM_BOT), "--sandbox")
    assert "sandbox hides" in outflank("check", bot("", top="import helper"), "--sandbox", code=1).stdout


def test_the_sandbox_refuses_to_run_without_bubblewrap(monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert "bubblewrap" in refusal("match", "random", "greedy", "--sandbox", "--port", 0)


@pytest.mark.slow
def test_check_passes_a_new_agent():
    outflank("new", "mine.py")
    assert outflank("check", "mine.py").stdout.endswith("mine is ready to play.\n")
    assert "already exists" in refusal("new", "mine.py")


@pytest.mark.parametrize(("body", "trial"), [
    ("if", "start-up"),
    ("if turn.position.empties < 3: return None", "endgames"),
    ("assert turn.color == ('black', 'white')[len(turn.moves) % 2] or turn.position.empties < 6", "passes"),
    ("if turn.time_allowed: time.sleep(5)", "clock"),
])  # fmt: skip
def test_check_names_what_to_fix(body, trial):
    failed = [
        check["trial"] for check in outflank_json("check", bot(body), code=1)["checks"] if not check["passed"]
    ]
    assert len(failed) == 1 and failed[0].startswith(trial)
