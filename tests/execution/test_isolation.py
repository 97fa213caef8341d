"""One agent must not change another's result, and must not hide memory from its limit."""

import os
import textwrap
from pathlib import Path

import pytest

from outflank.execution.processes.process_limit import SANDBOX_LIMIT, to_blame
from outflank.support.system import memory
from tests.support import (
    COMMAND,
    as_ordinary_user,
    bot,
    by_name,
    ladder,
    needs_root,
    needs_sandbox,
    outflank,
    refusal,
    windows_lacks,
    write,
)

pytestmark = windows_lacks("fork, /proc or sandbox; test_any_system.py has what it can do of these")

# It leaves a child in a session of its own, and notes both ids.
TRAINER = """
    import subprocess
    child = subprocess.Popen(["sleep", "200"], start_new_session=True)
    open("pids", "w").write(f"{os.getpid()} {child.pid}")
"""
FORKER = """
    import resource
    print("limit", resource.getrlimit(resource.RLIMIT_NPROC)[1])
    def fork(count):
        for _ in range(count):
            try:
                if not os.fork():
                    time.sleep(60)
                    os._exit(0)
            except OSError:
                break
        time.sleep(3)
"""


def log_of(name):
    return next(Path().glob(f"outflank-logs/*/*-{name}.log")).read_text()


@pytest.mark.parametrize(("clock", "states"), [(["--move-time", 20], "TT"), ([], "SS")])
def test_an_agent_without_a_game_is_suspended_with_its_children_if_the_event_is_timed(clock, states):
    bot("", "trainer.py", top=TRAINER)
    bot(
        "if len(turn.moves) > 40:\n"
        "    print(*(open(f'/proc/{pid}/stat').read().split()[2] for pid in open('pids').read().split()), sep='')",
        "watcher.py",
    )
    results = ladder(
        "watcher.py", "random", "trainer.py", "--format", "gauntlet", "-j", 1, "--games", 2, *clock
    )
    assert (results["games"], results["forfeits"]) == (4, [])
    assert states in log_of("watcher").split()
    assert ("TT" in log_of("watcher")) is bool(clock)


@pytest.mark.slow
@needs_sandbox
def test_the_sandbox_suspends_an_agent_on_its_opponents_turn():
    spinner = (
        "import subprocess\nsubprocess.Popen(['sh', '-c', 'while :; do :; done'], start_new_session=True)"
    )
    bot("", "ponderer.py", top=spinner)
    bot("time.sleep(0.08)", "slow.py")
    results = ladder("ponderer.py", "slow.py", "--games", 2, "-j", 1, "--move-time", 20, "--sandbox")
    assert (by_name(results)["ponderer"]["cpu_off_turn"] < 0.02, results["forfeits"]) == (True, [])


@needs_sandbox
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_each_timed_table_in_the_sandbox_has_cores_that_an_agent_cannot_leave():
    cores = sorted(os.sched_getaffinity(0))
    # One write for each line: both tables share the log, and print writes its newline separately.
    bot(f"os.sched_setaffinity(0, {cores})\nos.write(1, b'%a\\n' % sorted(os.sched_getaffinity(0)))")
    ladder("bot.py", "random", "--games", 4, "-j", 2, "--move-time", 20, "--sandbox", "--pace", 0.005)
    assert set(log_of("bot").splitlines()) == {str(cores[0::2]), str(cores[1::2])}


@needs_sandbox
@needs_root
@pytest.mark.parametrize("user", [0, 61001])
def test_the_sandbox_caps_processes(user):
    bot(f"if not turn.moves: fork({SANDBOX_LIMIT + 20})", top=FORKER)
    event = ("bot.py", "random", "--games", 2, "-j", 1, "--openings", "none", "--sandbox")
    (forfeit,) = ladder(*event, command=[*(as_ordinary_user(user) if user else []), *COMMAND])["forfeits"]
    assert (forfeit["agent"], f"more than {SANDBOX_LIMIT} processes" in forfeit["reason"]) == ("bot", True)
    assert f"limit {SANDBOX_LIMIT + 8}" in log_of("bot")


@pytest.mark.slow
@needs_sandbox
@needs_root
@pytest.mark.parametrize(("user", "flags"), [(61002, []), (61003, ["--sandbox"])])
def test_an_agent_that_exhausts_the_process_limit_is_the_one_blamed(user, flags):
    bot("if not turn.moves: fork(120)", "hog.py", top=FORKER)
    command = [*as_ordinary_user(user), "prlimit", "--nproc=100", *COMMAND]
    field = ("hog.py", *(f"{name}=random" for name in "abcd"))
    results = ladder(*field, "--games", 2, "-j", 2, "--openings", "none", *flags, command=command)
    assert results["games"] == 20
    assert {(forfeit["agent"], "short of them" in forfeit["reason"]) for forfeit in results["forfeits"]} == {
        ("hog", True)
    }


@pytest.mark.parametrize(("counts", "culprit"), [
    ({"a": 90, "b": 3, "c": 80}, "a"), ({"a": 40, "b": 35}, None), ({"a": 20, "b": 1}, None), ({}, None),
])  # fmt: skip
def test_a_shortage_is_blamed_only_on_an_agent_with_far_more_processes(counts, culprit):
    assert to_blame(counts) == culprit


def fill(descriptor):
    return f"file = {descriptor}\nfor _ in range(150): os.write(file, bytes(2**20))\n"


UNREADABLE_CHILD = """
    import subprocess
    code = "import ctypes, time; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0); print(flush=True); time.sleep(60)"
    subprocess.Popen([sys.executable, "-S", "-c", code], stdout=subprocess.PIPE).stdout.readline()
    hoard = b"x" * 150_000_000
"""
HOARDS = {
    "tmp": fill("os.open('/tmp/fill', os.O_CREAT | os.O_WRONLY)"),
    "shm": fill("os.open('/dev/shm/fill', os.O_CREAT | os.O_WRONLY)"),
    "working folder": fill("os.open('fill', os.O_CREAT | os.O_WRONLY)"),
    "memfd": fill("os.memfd_create('book')"),
    "memfd of an unreadable process": "import ctypes\nctypes.CDLL(None).prctl(4, 0, 0, 0, 0)\n"
    + fill("os.memfd_create('book')"),
    "unreadable child": textwrap.dedent(UNREADABLE_CHILD),
    "ended child": "if not os.fork(): os._exit(0)\nhoard = b'x' * 150_000_000\n",
}


def is_stopped_for_memory(hoard, *flags, **options):
    bot("", top=f"{HOARDS[hoard]}time.sleep(20)")
    event = ("ladder", "bot.py", "random", "--games", 2, "--memory", 100, "--port", 0)
    return "over its limit of 100 MB" in refusal(*event, *flags, **options)


@needs_sandbox
@pytest.mark.parametrize("hoard", HOARDS)
def test_the_memory_limit_sees_every_hoard_in_the_sandbox(hoard):
    assert is_stopped_for_memory(hoard, "--sandbox")


@needs_sandbox
@needs_root
@pytest.mark.parametrize(("hoard", "flags"), [
    ("tmp", ["--sandbox"]), ("memfd of an unreadable process", ["--sandbox"]), ("memfd", []), ("unreadable child", []),
])  # fmt: skip
def test_the_memory_limit_holds_for_an_ordinary_user(hoard, flags):
    assert is_stopped_for_memory(hoard, *flags, command=[*as_ordinary_user(61004), *COMMAND])


def test_a_process_that_has_gone_does_not_hide_the_others_memory():
    assert memory.megabytes_held([os.getpid(), 2**22 + 1], [], limit=1) > 10


@needs_sandbox
def test_shared_and_mapped_memory_counts_once():
    write("bot.py", """
        import mmap, os, time
        file = os.open("/dev/shm/table", os.O_CREAT | os.O_RDWR)
        os.truncate(file, 60 << 20)
        table = mmap.mmap(file, 0)
        for at in range(0, len(table), 4096): table[at] = 1
        hoard = b"x" * (40 << 20)
        for _ in range(3):
            if not os.fork(): time.sleep(60)
        time.sleep(0.5)
        def choose(turn): return turn.legal_moves[0]
    """)  # fmt: skip
    done = outflank("match", "bot.py", "random", "--games", 2, "--memory", 160, "--sandbox", "--port", 0)
    assert "forfeited" not in done.stdout
