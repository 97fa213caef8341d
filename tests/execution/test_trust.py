"""Other people's code runs only in the sandbox, or after the user has chosen to run it."""

import os
from pathlib import Path

import pytest

import outflank as package
from tests.submissions import bot_that, lay_out
from tests.support import (
    RANDOM_BOT,
    bot,
    by_name,
    execute,
    game_file,
    ladder,
    needs_module,
    needs_sandbox,
    outflank,
    outflank_json,
    refusal,
    windows_lacks,
    write,
)
from tests.web.support import serving

RUBRIC = '[[baselines]]\nspec = "own/baseline.py"\ngames = 2\nneeds = 0\npoints = 1'
GRADE = ("grade", "--config", "rubric.toml", "--port", 0)


@pytest.fixture
def escaped():
    """A file that the class's one bot writes if it is not confined."""
    mark = Path("escaped").absolute()
    source = f"import contextlib\nwith contextlib.suppress(OSError): open({str(mark)!r}, 'w')\n{RANDOM_BOT}"
    lay_out(".", {"class/ana/bot.py": source, "rubric.toml": RUBRIC})
    lay_out("own", {"baseline.py": bot_that("helper", "import helper"), "helper.py": ""})
    return mark


@needs_sandbox
@pytest.mark.parametrize("run", [
    lambda: outflank(*GRADE, "--submissions", "class"),
    lambda: ladder("own/baseline.py", "--submissions", "class", "--games", 2),
    lambda: package.run_ladder(["own/baseline.py"], submissions="class", games=2, port=0),
    lambda: ladder("own/baseline.py", "random", "--games", 2)
    and outflank("add", "--submissions", "class", "--port", 0),
], ids=["grade", "ladder", "run_ladder", "add"])  # fmt: skip
def test_submissions_are_confined_and_the_users_own_agents_are_not(run, escaped):
    run()
    assert by_name(outflank_json("report"))["ana"]["games"] >= 2 and not escaped.exists()


@pytest.mark.slow
@needs_sandbox
def test_an_event_that_stored_no_choice_confines_its_submissions(escaped):
    ladder("random", "--submissions", "class", "--games", 2, "--no-sandbox")
    escaped.unlink()
    execute("UPDATE events SET settings = json_remove(settings, '$.sandbox_submissions')")
    assert by_name(outflank_json("add", "greedy", "--port", 0))["ana"]["games"] == 4 and not escaped.exists()


@pytest.mark.slow
@windows_lacks("shell scripts")
@pytest.mark.parametrize(("script", "remedy"), [
    (None, "apt install bubblewrap"), ("echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1", "userns,"),
])  # fmt: skip
def test_without_a_sandbox_a_class_is_refused_but_ones_own_work_is_not(script, remedy, escaped):
    if script:
        Path(write("bin/bwrap", f"#!/bin/sh\n{script}")).chmod(0o755)
    machine = {"env": os.environ | {"PATH": str(Path("bin").absolute())}}
    message = refusal(*GRADE, "--submissions", "class", **machine)
    assert remedy in message and "--no-sandbox" in message and not escaped.exists()
    outflank("check", "class/ana", **machine)
    outflank(*GRADE, "class/ana", **machine)
    lay_out("late", {"bo.py": RANDOM_BOT})
    assert "--no-sandbox" in refusal("add", "--submissions", "late", "--port", 0, **machine)
    outflank(*GRADE, "--submissions", "class", "--no-sandbox", **machine)
    outflank("add", "--submissions", "late", "--port", 0, **machine)


@pytest.fixture
def ran(monkeypatch):
    """Someone else's database, and a file that its game writes when it runs."""
    mark = Path("ran").absolute()
    game_file("pig.py", "ROLL, HOLD =", f"open({str(mark)!r}, 'w')\nROLL, HOLD =")
    write("openings.txt", "roll\n")
    ladder(bot("1 / 0"), "random", "--rules", "pig.py", "--games", 2, "--openings", "openings.txt")
    execute("DELETE FROM efforts")
    mark.unlink()
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("another user").absolute()))
    return mark


@pytest.mark.slow
@needs_module("uvicorn")
@windows_lacks("XDG_STATE_HOME")
def test_no_command_that_only_reads_runs_a_stored_game_file(ran):
    for command in (
        ["events"],
        ["report"],
        ["report", "--agent", "bot"],
        ["export", "-o", "games.jsonl"],
        ["resume"],
    ):
        outflank(*command)
    assert (
        "give --rules pig.py once" in outflank("report", "--html", "page.html", "--feedback", "pages").stderr
    )
    shown = outflank("report", "--game", 1).stdout
    assert "ZeroDivisionError" in shown and "give --rules pig.py once" in shown
    for command in ("replay", "analyze"):
        refusal(command)
    with serving() as site:
        assert [site.page(path).status for path in ("/", "/events/1/games", "/events/1/games/1")] == [200] * 3
    assert not ran.exists()


@pytest.mark.slow
@windows_lacks("XDG_STATE_HOME")
def test_naming_the_same_file_once_allows_the_stored_copy(ran):
    game_file("pig.py")
    assert "differs from the event's copy" in refusal("report", "--game", 1, "--rules", "pig.py")
    outflank("export", "-o", "stored.py")
    assert not ran.exists()
    assert "--rules" not in outflank("report", "--game", 1, "--rules", "stored.py").stdout
    assert "--rules" not in outflank("report", "--game", 1).stdout and ran.exists()


def test_an_events_key_cannot_lead_to_another_folder():
    ladder("random", "greedy", "--games", 2)
    write("thesis/chapter.txt", "mine")
    execute("UPDATE events SET key = ?", str(Path("thesis").absolute()))
    assert "damaged" in refusal("withdraw", "random") and Path("thesis/chapter.txt").exists()
