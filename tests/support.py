"""What many tests need: the command as a real process, sample games, and reasons to skip."""

import ctypes
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import textwrap
import time
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from random import Random

import psutil
import pytest

from outflank import Game
from outflank.games.records import files
from outflank.games.registry import open_rules
from outflank.store.database import Database
from outflank.store.event import StoredEvent

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
DATA = Path(os.environ.get("OUTFLANK_TEST_DATA", ROOT.parent / "shared" / "data"))
COMMAND = [
    sys.executable,
    "-P",
    "-m",
    "outflank",
]  # as with the script, the working folder is not imported from

IS_WINDOWS = sys.platform == "win32"
KILL, INTERRUPT = "kill", "interrupt"
# Windows sends Ctrl-C to a console, so each command has one of its own, and a second process joins that.
_OWN_CONSOLE = {"creationflags": subprocess.CREATE_NO_WINDOW} if IS_WINDOWS else {}
_PRESS_CTRL_C = """
import ctypes, sys
console = ctypes.windll.kernel32
console.FreeConsole()
assert console.AttachConsole(int(sys.argv[1])) and console.SetConsoleCtrlHandler(None, True)
assert console.GenerateConsoleCtrlEvent(0, 0)
"""

BLACK_MUST_PASS = "d3c3b3b2f5a3a1c1"
SHORTEST_GAME = "d3c3b3d2e1d6d7e3f4"
RANDOM_BOT = "def choose(turn):\n    return turn.rng.choice(turn.legal_moves)\n"


def _needs(is_there, what):
    """CI sets OUTFLANK_TEST_ALL, so that a missing requirement fails there."""
    return pytest.mark.skipif(not (is_there or os.environ.get("OUTFLANK_TEST_ALL")), reason=f"needs {what}")


def wine_lacks(what):
    is_wine = IS_WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")
    return pytest.mark.skipif(is_wine, reason=f"Wine has no {what}")


def windows_lacks(what):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"Windows has no {what}")


def program(name):
    return shutil.which(name) or shutil.which(name, path="/usr/games")


def needs_program(name):
    return _needs(program(name), f"the program {name}")


def needs_module(name):
    return _needs(find_spec(name), f"the Python package {name}")


def _has_sandbox():
    trial = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return (
        not IS_WINDOWS
        and program("bwrap")
        and subprocess.run(trial, capture_output=True, check=False).returncode == 0
    )


needs_sandbox = _needs(_has_sandbox(), "bubblewrap, and a system that lets it run")
needs_root = pytest.mark.skipif(
    IS_WINDOWS or os.geteuid() != 0, reason="needs root, to try both root and an ordinary user"
)
needs_data = _needs(DATA.is_dir(), "the public data in ../shared/data")


def game_file(name, *changes):
    """A copy of one of the test games in the working folder, with each pair of `changes` replaced."""
    source = (ROOT / "tests" / "games" / name).read_text()
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return write(name, source)


def outflank(*arguments, code=0, command=COMMAND, agent_raises=False, **options):
    done = subprocess.run(
        [*command, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == code, done.stderr
    assert ("Traceback" in done.stderr) == agent_raises, done.stderr
    return done


def outflank_json(*arguments, **options):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(outflank(*arguments, "--json", **options).stdout, parse_constant=refuse)


def refusal(*arguments, **options):
    return outflank(*arguments, code=2, **options).stderr


def as_ordinary_user(user):
    """The start of a command that runs as another user, who may read what root may. Each test needs its own number."""
    Path().chmod(0o777)
    # Python or the checkout may lie in a folder that only root can enter. An empty stand-in opens the way.
    paths = [Path(sys.base_prefix), Path(sys.prefix), ROOT.resolve(), Path.cwd()]
    closed = sorted(
        {folder for path in paths for folder in path.parents if not folder.stat().st_mode & 0o001}
    )
    mounts = [word for folder in closed for word in ("--tmpfs", folder)]
    mounts += [word for path in paths for word in ("--dir", path, "--bind", path, path)]
    become = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "env", f"HOME={Path.cwd()}"]
    return list(map(str, ["bwrap", "--dev-bind", "/", "/", "--cap-add", "ALL", *mounts, *become]))


def ladder(*arguments, **options):
    """Seeded unless the test gives a seed, and on a free port, so that no test meets another's server."""
    return outflank_json("ladder", "--seed", 1, *arguments, "--port", 0, **options)


def by_name(results):
    return {standing["name"]: standing for standing in results["standings"]}


@contextmanager
def running(command, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | _OWN_CONSOLE | options
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def started(*arguments, **options):
    return running([*COMMAND, *arguments], **options)


def stop(process, how):
    """`how` is KILL, which it cannot notice, or INTERRUPT, which is Ctrl-C."""
    if how == KILL:
        process.kill()
    elif IS_WINDOWS:
        subprocess.run(
            [sys.executable, "-c", _PRESS_CTRL_C, str(process.pid)], capture_output=True, check=True
        )
    else:
        process.send_signal(signal.SIGINT)


def read_until(stream, text):
    for line in stream:
        if text in line:
            return line
    raise AssertionError(f"it ended without saying {text!r}")


def address_in(process, after="--connect "):
    return read_until(process.stderr, after).partition(after)[2].split()[0]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def all_ended(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return eventually(lambda: not any(map(is_alive, processes)), 30)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def write(name, source):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
    return name


def bot(body, name="bot.py", top=""):
    """It runs `body` before it makes a legal move."""
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    top = textwrap.dedent(top)
    return write(
        name, f"import os, sys, time\n{top}\ndef choose(turn):\n{lines}    return turn.legal_moves[0]\n"
    )


def limited(kind, value):
    """For `preexec_fn`. `kind` is the limit's name, such as FSIZE."""
    import resource

    return lambda: resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (value, value))


def execute(statement, *parameters):
    with closing(sqlite3.connect("outflank.db")) as connection:
        connection.execute(statement, parameters)
        connection.commit()


def stored_games(path="outflank.db"):
    with Database(Path(path)) as database:
        return list(StoredEvent(database).games.read())


def outline(path="outflank.db"):
    """Everything about the games that a seed decides."""
    return [(g.number, *g.players, g.played.moves, g.played.termination) for g in stored_games(path)]


def games_so_far(path="outflank.db"):
    with suppress(Exception), Database(Path(path)) as database:
        return sum(1 for _ in StoredEvent(database).games.results())
    return 0


def stop_after(games, how, *arguments):
    with started(*arguments, "--pace", 0.001, "--port", 0) as runner:
        eventually(lambda: games_so_far() >= games)
        stop(runner, how)
        return runner.communicate()[1]


def random_game(seed, length=60):
    rng, game = Random(seed), Game()
    while len(game.moves) < length and (moves := game.position.legal_moves):
        game.play(rng.choice(moves))
    return game


def positions_of(game):
    """Also those in which the mover must pass."""
    positions = [game.start]
    for move in game.moves:
        if not positions[-1].legal_moves:
            positions.append(positions[-1].pass_turn())
        positions.append(positions[-1].play(move))
    return positions


def published_endings(name):
    """Each position, and each move's score."""
    for line in filter(str.strip, (DATA / "ffo" / name).read_text().splitlines()):
        board, *entries = filter(None, map(str.strip, line.split(";")))
        yield board, {move.lower(): int(score) for move, score in (entry.split(":") for entry in entries)}


def games_in(path, rules):
    return [record for _, record in files.read(Path(path), open_rules(rules))]
