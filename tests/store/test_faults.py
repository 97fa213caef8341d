"""A database that another program holds, removes or damages."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from outflank import run_ladder
from outflank.store.database import Database, check_usable, is_sqlite
from tests.support import bot, eventually, execute, games_so_far, outflank_json, read_until, refusal, started


@contextmanager
def long_event(games):
    bot("if len(turn.moves) < 10: open('began', 'a').write('x')")
    with started(
        "match", "bot.py", "random", "--games", games, "--pace", 0.002, "-j", 1, "--port", 0, "--json"
    ) as runner:
        eventually(games_so_far)
        yield runner


@contextmanager
def reader():
    """Yields the number of games that are stored."""
    with closing(sqlite3.connect("outflank.db", timeout=60)) as connection:
        connection.execute("BEGIN")
        yield connection.execute("SELECT COUNT(*) FROM games").fetchone()[0]


@pytest.mark.slow
def test_an_event_waits_for_a_reader_and_loses_no_game():
    with long_event(40) as runner:
        with reader():
            read_until(runner.stderr, "another program holds outflank.db")
            time.sleep(1)
            began = Path("began").read_text()
            assert outflank_json("report")["games_left"] > 0  # other readers are not kept out
            assert Path("began").read_text() == began
        output, errors = runner.communicate()
    assert "is free again" in errors
    assert (json.loads(output)["games"], Path("began").read_text()) == (40, "x" * 40)


@pytest.mark.slow
def test_ctrl_c_works_during_the_wait_and_says_what_was_not_stored():
    with long_event(1000) as runner, reader() as stored:
        read_until(runner.stderr, "another program holds")
        runner.send_signal(signal.SIGINT)
        errors = runner.communicate()[1]
    assert (runner.returncode, games_so_far()) == (130, stored)
    assert "could not be stored, and will be played again" in errors


def overwrite(path):
    shutil.copyfile("other.db", path)


@pytest.mark.parametrize(
    "change", [Path.unlink, Path("other.db").replace, overwrite, lambda path: path.write_text("x" * 9999)]
)
def test_a_database_that_goes_during_an_event_is_not_said_to_keep_games(change):
    run_ladder(["random", "greedy"], games=2, port=0, db="other.db")
    with long_event(1000) as runner:
        with reader():  # so that the change does not fall into a commit
            change(Path("outflank.db"))
        errors = runner.communicate()[1]
    assert runner.returncode == 2
    assert "deleted, moved or replaced" in errors or "was overwritten" in errors
    assert "kept" not in errors


@pytest.mark.parametrize("look", [check_usable, is_sqlite])
def test_looking_at_a_database_keeps_the_locks_of_this_process(look):
    other = "import sqlite3; sqlite3.connect('outflank.db', timeout=0).execute('BEGIN IMMEDIATE')"
    with Database(Path("outflank.db"), create=True) as database, database.transaction():
        look(database.path)
        assert (
            b"locked"
            in subprocess.run([sys.executable, "-c", other], capture_output=True, check=False).stderr
        )


@pytest.mark.slow
@pytest.mark.parametrize(("damage", "command"), [
    ("UPDATE events SET settings = '{'", "report"),
    ("UPDATE events SET settings = '[]'", "report"),
    ("""UPDATE events SET settings = '{"games": "many"}'""", "resume"),
    ("UPDATE events SET openings = '[1]'", "add a=random"),
    ("""UPDATE events SET openings = '[[null, "a1"]]'""", "add a=random"),
    ("UPDATE entrants SET spec = 'x'", "report"),
    ("UPDATE entrants SET spec = '{}'", "report"),
    ("UPDATE games SET moves = 'zz'", "export -o games.txt"),
    ("UPDATE games SET moves = 'f5f5'", "report --game 1"),
    ("UPDATE games SET moves = 'f5f5'", "report --html page.html"),
    ("UPDATE games SET players = '[9,1]'", "report"),
    ("UPDATE games SET players = '[0]'", "export -o games.txt"),
    ("UPDATE games SET scores = 'x'", "report --game 1"),
    ("UPDATE games SET seconds = 'x'", "report"),
    ("UPDATE pairings SET round = 'x'", "resume"),
    ("UPDATE entrants SET idle_time = 'x'", "report"),
    ("UPDATE games SET start = 'x'", "analyze"),
    ("UPDATE games SET thinking = x'c1'", "report --game 1"),
    ("UPDATE games SET times = x'00'", "report --game 1"),
    ("UPDATE games SET termination = 'x'", "report --game 1"),
])  # fmt: skip
def test_damage_inside_a_database_is_named(damage, command):
    run_ladder(["random", "greedy"], games=2, port=0)
    execute(damage)
    assert "the database is damaged: cannot read" in refusal(*command.split())
