"""Adding agents and submissions to an event."""

from pathlib import Path

import pytest

from tests.submissions import (
    AGAINST_RANDOM,
    FIRST_BOT,
    add,
    as_moodle_gives_it,
    lay_out,
    left_out,
    statuses,
    zipped,
)
from tests.support import RANDOM_BOT, by_name, ladder, needs_sandbox, outflank, outflank_json, write


@pytest.mark.slow
@needs_sandbox
def test_add_enters_the_new_and_the_changed_and_leaves_the_rest():
    first = {"Ana": {"bot.py": RANDOM_BOT}, "Bo": {"bot.py": FIRST_BOT}, "Cy": {"bot.ipynb": ""}}
    ladder("--submissions", lay_out("week 1", as_moodle_gives_it(first)), *AGAINST_RANDOM)
    second = first | {"Ana": {"bot.py": f"# better\n{RANDOM_BOT}"}, "Cy": {"cy.py": f"# fixed\n{RANDOM_BOT}"}}
    files = as_moodle_gives_it(second) | {
        "Bo_2002_assignsubmission_file/bot.py": f"# another Bo\n{FIRST_BOT}"
    }
    Path("week 2.zip").write_bytes(zipped(files))
    for _ in range(2):
        results = add("--submissions", "week 2.zip")
        assert statuses(results) == dict.fromkeys(["Ana-v2", "Bo", "Bo (2002)", "Cy"], ("active", 2)) | {
            "Ana": ("withdrawn", 2),
            "random": ("active", 10),
        }
    assert [standing["rank"] for standing in results["standings"]] == [1, 2, 3, 4, 5, None]
    assert (by_name(results)["Ana"]["replaced_by"], results["left_out"]) == ("Ana-v2", [])
    assert "-  Ana (replaced)" in outflank("report").stdout

    results = add("--submissions", lay_out("late", {"Ana_1001_assignsubmission_file/bot.py": "def choose(:"}))
    assert statuses(results)["Ana-v2"] == ("active", 2) and "SyntaxError" in left_out(results)["Ana-v3"]
    assert "newest submission cannot play" in outflank("report", "--agent", "Ana").stdout
    outflank("withdraw", "Ana")
    assert statuses(outflank_json("report"))["Ana-v2"] == ("withdrawn", 2)


@pytest.mark.slow
@needs_sandbox
def test_students_are_recognised_when_a_new_assignment_gives_them_new_ids():
    files = as_moodle_gives_it({name: {"bot.py": f"# {name}\n{RANDOM_BOT}"} for name in ("Ana", "Bo", "Cy")})
    files["Cy_1009_assignsubmission_file/bot.py"] = FIRST_BOT
    ladder("--submissions", lay_out("first", files), "--games", 2)
    renumbered = {name.replace("_100", "_700"): content for name, content in files.items()}
    assert set(by_name(add("--submissions", lay_out("second", renumbered)))) == {
        "Ana",
        "Bo",
        "Cy (1003)",
        "Cy (1009)",
    }


@pytest.mark.slow
def test_add_keeps_an_agents_folder_options_and_clock_and_takes_a_config():
    source = (
        "def choose(turn, pick=0):\n    assert (pick, turn.time_allowed, open('w').read()) == (-1, 9, '1')\n"
    )
    lay_out("home", {"bot.py": (source := f"{source}    return turn.legal_moves[pick]\n"), "w": "1"})
    agent = '{ spec = "home/bot.py", name = "mine", options = { pick = -1 }, move-time = 9, cwd = "home" }'
    write("event.toml", f'games = 2\nagents = ["random", {agent}]')
    ladder("--config", "event.toml")
    for version, arguments in enumerate([["home/bot.py"], ["--config", "event.toml"]], 2):
        write("home/bot.py", f"{source}# {version}")
        results = add(*arguments)
        assert (statuses(results)[f"mine-v{version}"], results["forfeits"]) == (("active", 2), [])
    assert len(results["standings"]) == 4
