"""A database of schema 1 is upgraded when it is first opened, or else left as it was."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from outflank.store.database import Database
from tests.support import COMMAND, ROOT, ladder, needs_sandbox, outflank, outflank_json, refusal

STORED = ROOT / "tests" / "stored"
KILLED_AT = """
import os, sys
from pathlib import Path
from outflank.store import database
connect, steps = database._connect, iter(range(int(sys.argv[1])))
def counting(path):
    connection = connect(path)
    connection.execute("PRAGMA cache_size = 1")  # so that changes reach the file before the commit
    connection.set_progress_handler(lambda: next(steps, None) is None and os._exit(9), 50)
    return connection
database._connect = counting
database.Database(Path("outflank.db"))
"""


def rows(sql, path="outflank.db"):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def contents():
    with closing(sqlite3.connect("outflank.db")) as connection:
        return list(connection.iterdump())


@pytest.mark.parametrize("file", sorted(STORED.glob("1/*.db")), ids=lambda file: file.stem)
def test_every_row_is_kept_and_the_schema_is_that_of_a_new_file(file):
    shutil.copy(file, "outflank.db")
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
    counts = {name: rows(f"SELECT COUNT(*) FROM {name}") for name, sql in rows(schema) if sql}
    Database(Path("outflank.db")).close()
    Database(Path("new.db"), create=True).close()
    assert rows(schema) == rows(schema, "new.db") and not rows("PRAGMA foreign_key_check")
    merged = {
        "rules": "events WHERE rules != 'reversi'",
        "successors": "entrants WHERE successor IS NOT NULL",
        "chance_moves": "games WHERE referee_moves",
        "largest_tiles": "games WHERE figures IS NOT NULL",
        "exchanges": "forfeits WHERE exchanges != ''",
    }
    assert {name: rows(f"SELECT COUNT(*) FROM {merged.get(name, name)}") for name in counts} == counts


@pytest.mark.slow
def test_a_kill_at_any_moment_leaves_the_old_file_or_the_new():
    shutil.copy(STORED / "1" / "formats.db", "outflank.db")
    old = contents()
    Database(Path("outflank.db")).close()
    new, steps, was_half_written = contents(), 1, False
    while True:
        shutil.copy(STORED / "1" / "formats.db", "outflank.db")
        if not subprocess.run([sys.executable, "-c", KILLED_AT, str(steps)], check=False).returncode:
            break
        was_half_written |= Path("outflank.db").read_bytes() != (STORED / "1" / "formats.db").read_bytes()
        if steps % 2:
            assert contents() in (old, new)
        Database(Path("outflank.db")).close()
        assert contents() == new
        steps += 1 + steps // 2
    assert was_half_written


@needs_sandbox
@pytest.mark.parametrize("disk", ["read-only", "full"])
def test_a_file_that_cannot_be_upgraded_is_read_and_left_as_it_was(disk):
    original, folder = STORED / "1" / "formats.db", Path("disk").absolute()
    folder.mkdir()
    file, size = folder / "old.db", original.stat().st_size + 20_000
    script = f'cp -n {original} {file}; "$@"; code=$?; cmp {original} {file} && exit $code'
    mount = ["--size", str(size), "--tmpfs", folder]
    if disk == "read-only":
        shutil.copy(original, file)
        mount = ["--ro-bind", folder, folder]
    there = {"command": ["bwrap", "--dev-bind", "/", "/", *mount, "sh", "-c", script, "-", *COMMAND]}
    assert outflank_json("report", "--db", file, "--event", 1, **there)["games"] == 19
    assert "cannot be upgraded" in refusal("withdraw", "a", "--db", file, "--event", 1, **there)


def test_a_deleted_events_number_is_never_used_again():
    shutil.copy(STORED / "1" / "event.db", "outflank.db")
    outflank("events", "--delete", 1, "--yes")
    assert ladder("random", "greedy", "--games", 2)["event"] == 2
