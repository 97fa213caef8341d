"""An agent whose files change is another agent."""

from pathlib import Path

import pytest

from outflank.agents.spec import parse_one
from outflank.event.entrants import enter, has_changed
from tests.support import KILL, RANDOM_BOT, by_name, ladder, outflank_json, refusal, stop_after, write

BOT = f"import helper\nFILES = 'own.npz', 'notes.txt'\n{RANDOM_BOT.replace('(turn)', '(turn, table=None, log=None)')}"
SPEC = "bot.py:table=table.txt,log=out.log"


@pytest.fixture(autouse=True)
def an_agent_of_several_files(in_an_empty_folder):
    write("bot.py", BOT)
    write("helper.py", "import deeper, random")
    for name in ("deeper.py", "own.npz", "notes.txt", "table.txt", "out.log", "random.py"):
        write(name, "")


@pytest.mark.parametrize(("name", "counts"), [
    ("bot.py", True), ("helper.py", True), ("deeper.py", True), ("own.npz", True), ("table.txt", True),
    ("notes.txt", False), ("out.log", False), ("random.py", False),
])  # fmt: skip
def test_code_and_weights_make_a_version_but_logs_do_not(name, counts):
    entrant = enter(0, parse_one(SPEC))
    write(name, f"{Path(name).read_text()}\n# changed")
    assert has_changed(entrant) is counts


@pytest.mark.slow
def test_overwritten_weights_enter_once_as_a_new_version():
    ladder(f"net={SPEC}", "other=bot.py", "--games", 2)
    write("table.txt", "trained further")
    for _ in range(2):
        standings = by_name(outflank_json("add", f"net={SPEC}", "--port", 0))
    statuses = {name: standing["status"] for name, standing in standings.items()}
    assert statuses == {"net": "withdrawn", "net-v2": "active", "other": "active"}


def test_a_namesake_from_another_folder_is_no_new_version():
    ladder(write("old/mine.py", RANDOM_BOT), "random", "--games", 2)
    standings = by_name(outflank_json("add", write("new/mine.py", RANDOM_BOT), "--port", 0))
    assert set(standings) == {"mine", "new/mine", "random"}


def test_a_change_during_the_event_is_reported():
    write(
        "bot.py",
        f"{BOT}def choose(turn, table):\n    open(table, 'w').write('x')\n    return turn.legal_moves[0]",
    )
    results = ladder("bot.py:table=table.txt", "random", "--games", 2)
    assert results["warnings"] == ["bot: its files changed during the event."]


def test_an_sprt_is_offered_only_the_ways_that_it_has():
    stop_after(1, KILL, "match", SPEC, "random", "--sprt", "0,1")
    write("deeper.py", "# changed")
    message = refusal("resume")
    assert "deeper.py" in message and "start again" in message and "outflank add" not in message
