"""Taking an event up again."""

import shutil
from pathlib import Path
from random import Random

import pytest

from tests.submissions import PYTHON, as_moodle_gives_it, lay_out
from tests.support import (
    INTERRUPT,
    KILL,
    RANDOM_BOT,
    by_name,
    game_file,
    games_so_far,
    ladder,
    limited,
    needs_sandbox,
    outflank,
    outflank_json,
    outline,
    read_until,
    refusal,
    started,
    stop_after,
    windows_lacks,
    write,
)

FIELD = ("a=random", "b=random", "greedy", "--seed", 5)


@pytest.mark.slow
@pytest.mark.parametrize(("event", "total"), [
    (["--games", 10], 30), (["--games", 10, "--format", "swiss"], 30), (["--games", 14, "--format", "knockout"], 28),
    (["--games", 14, "--format", "gauntlet"], 28),
])  # fmt: skip
def test_an_event_that_was_killed_resumes_to_the_games_of_an_unbroken_one(event, total):
    unbroken = ladder(*FIELD, *event, "--db", "unbroken.db")
    first = Random(str(event)).randint(1, 8)
    stop_after(first, KILL, "ladder", *FIELD, *event)
    assert "outflank resume" in stop_after(games_so_far() + first, INTERRUPT, "resume")
    assert games_so_far() < total
    resumed = outflank_json("resume", "--pace", 0, "--port", 0)
    assert (resumed["games"], resumed["crosstable"]) == (total, unbroken["crosstable"])
    assert outline() == outline("unbroken.db")


@pytest.mark.slow
@windows_lacks("limit on a file's size, which stands in for a full disk here")
def test_a_full_disk_stops_the_event_and_loses_nothing():
    event = (*FIELD, "--games", 100, "--batch", 4)
    assert "outflank resume" in refusal("ladder", *event, "--port", 0, preexec_fn=limited("FSIZE", 120_000))
    assert 0 < games_so_far() < 300
    outflank("resume", "--port", 0)
    ladder(*event, "--db", "unbroken.db")
    assert outline() == outline("unbroken.db")


@pytest.mark.slow
def test_a_changed_file_is_refused_with_ways_to_go_on():
    stop_after(1, KILL, "match", write("bot.py", RANDOM_BOT), "random", "--games", 40)
    write("bot.py", f"{RANDOM_BOT}# changed\n")
    assert "--allow-changed" in refusal("resume")
    results = outflank_json("resume", "--allow-changed", "--pace", 0, "--port", 0)
    assert (results["games"], results["warnings"]) == (40, ["bot: its files changed during the event."])


@pytest.mark.slow
def test_two_runners_share_a_file_but_not_an_event():
    with started("match", "random", "greedy", "--games", 1000, "--pace", 0.002, "--port", 0) as first:
        read_until(first.stderr, "Event 1")
        assert "another runner" in refusal("resume")
        assert ladder(*FIELD, "--games", 10)["games"] == 30
        assert first.poll() is None
    assert outflank_json("report", "--event", 1)["games_left"] > 0


@pytest.mark.slow
@pytest.mark.parametrize("is_changed", [False, True])
def test_a_project_that_was_moved_resumes(monkeypatch, is_changed):
    write("old/bots/mine.py", f"import helper\n{RANDOM_BOT.replace('(turn)', '(turn, table)')}")
    write("old/bots/helper.py", "")
    write("old/table.txt", "")
    write("old/results/notes", "")
    top = Path.cwd()
    monkeypatch.chdir("old/results")
    stop_after(1, KILL, "match", f"../bots/mine.py:table={top}/old/table.txt", "random", "--games", 40)
    monkeypatch.chdir(top)
    Path("deeper").mkdir()
    Path("old").rename("deeper/new")
    resume = ["resume", "--db", "deeper/new/results/outflank.db", "--pace", 0, "--port", 0]
    if is_changed:
        write("deeper/new/bots/helper.py", "# changed")
        assert str(Path("deeper/new/bots/helper.py")) in refusal(*resume)
        resume.append("--allow-changed")
    results = outflank_json(*resume)
    assert (results["games"], results["forfeits"], bool(results["warnings"])) == (40, [], is_changed)
    assert "/old/" not in by_name(results)["mine"]["spec"].replace("\\", "/")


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


@pytest.mark.slow
def test_an_event_resumes_with_the_rules_that_it_began_with():
    event = ("match", "random", "b=random", "--rules", game_file("pig.py"), "--games", 150, "--seed", 3)
    outflank(*event, "--db", "whole.db", "--port", 0)
    stop_after(5, KILL, *event)
    assert len(outline()) < 150
    write("pig.py", "raise ValueError")
    assert "pig.py has changed" in outflank("resume", "--port", 0).stderr
    assert outline() == outline("whole.db")
