"""`suite`, `solve --check` and `analyze --summary`."""

from pathlib import Path

import pytest

from tests.support import bot, ladder, outflank, outflank_json, refusal, write

ENDING = "--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X"
QUICK = ["--depth", 2, "--exact", 8]


def suite_of(*scores):
    return write("suite.obf", "".join(f"{ENDING}; {entries}\n" for entries in scores))


@pytest.mark.slow
def test_a_loss_comes_from_the_file_or_else_from_the_champion():
    """The first legal move is b1, which scores -4."""
    file = suite_of("G8:+18; B1:-4;", "G8:+18;", "B1:+2; G8:+2;", "+18;")
    results = outflank_json("suite", bot("pass"), file)
    assert (results["positions"], results["solved"], results["mean_loss"]) == (4, 1, 16.5)
    assert [(row["loss"], row["loss_from"]) for row in results["rows"][:2]] == [(22, "file"), (22, "exact")]
    assert outflank_json("suite", "bot.py", file, "--exact", 0)["rows"][1]["loss_from"] == "estimated"
    assert "solved 4 of 4 positions" in outflank("suite", "champion:depth=20", file).stdout


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("return 'd4'", "d4"),
        ("1 / 0", "ZeroDivision"),
        ("os._exit(3)", "ended"),
        ("time.sleep(60)", "no answer"),
    ],
)
def test_a_failure_costs_one_position(fault, words):
    agent = bot(f"if not os.path.exists('once'):\n    open('once', 'w').close()\n    {fault}")
    results = outflank_json("suite", agent, suite_of("B1:+2;", "B1:+2;"), "--move-time", 1)
    assert (results["solved"], results["failed"]) == (1, 1) and words in results["rows"][0]["error"]


def test_positions_need_scores():
    assert "entry 2 has no scores" in refusal("suite", "greedy", suite_of("G8:+18;", ""))
    assert "nothing for --check" in refusal("solve", suite_of(""), "--check")
    assert "no exact scores" in refusal("solve", suite_of("G8:+5; % estimated; game 1"), "--check")


@pytest.mark.slow
def test_solve_tells_when_the_file_differs():
    assert "agrees" in outflank("solve", suite_of("G8:+18; H1:+10;"), "--check").stderr
    assert "the file has h1 +10" in outflank("solve", "suite.obf", "--check", "--all-moves", code=1).stdout
    assert "the file's score is +16" in outflank("solve", suite_of("G8:+16;")).stdout
    solutions = outflank_json("solve", suite_of("H1:+18; G8:+12;", "+18;"), "--check", code=1)
    assert [solution["differences"] for solution in solutions] == [["the file has g8 +12"], []]


@pytest.mark.slow
def test_the_summary_adds_up_and_its_worst_positions_are_a_suite():
    ladder(bot("pass"), "greedy", "--games", 4)
    games = outflank_json("analyze", *QUICK)["games"]
    losses = [move["loss"] for game in games for move in game["moves"] if game[move["color"]] == "bot"]
    arguments = ["analyze", "--summary", *QUICK, "--agent", "bot", "--worst", 3]
    (agent,) = outflank_json(*arguments, "-o", "worst.obf")["agents"]
    for groups in ([agent], agent["phases"], agent["squares"], agent["openings"]):
        assert sum(row["moves"] for row in groups) == len(losses)
        assert sum(row["loss"] for row in groups) == pytest.approx(sum(losses))
    assert [move["loss"] for move in agent["worst"]] == sorted(losses)[:-4:-1]
    rows = outflank_json("suite", "bot.py", "worst.obf")["rows"]
    assert [(row["move"], row["solved"]) for row in rows] == [(m["move"], False) for m in agent["worst"]]
    assert len(outflank(*arguments).stdout.splitlines()) < 30
    assert "add --summary" in refusal("analyze", "-o", "other.obf") and not Path("other.obf").exists()
