"""Listing, titling and deleting events."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import outflank as package
from outflank.store.database import TABLES_OF_AN_EVENT
from tests.submissions import lay_out
from tests.support import RANDOM_BOT, ladder, needs_sandbox, outflank, outflank_json, refusal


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
