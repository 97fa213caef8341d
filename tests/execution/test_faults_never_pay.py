"""No agent gains by a fault, and none pays for another's or for the machine's."""

from pathlib import Path

import pytest

from tests.submissions import C_BOT, FIRST_BOT, lay_out
from tests.support import (
    COMMAND,
    RANDOM_BOT,
    bot,
    game_file,
    ladder,
    needs_program,
    needs_sandbox,
    outflank,
    outflank_json,
    refusal,
    stored_games,
    write,
)

COIN = """
    from dataclasses import dataclass
    from outflank import State

    @dataclass(frozen=True)
    class Coin(State):
        'Black calls, the coin falls, and each player moves once more.'
        moves: tuple = ()
        player = property(lambda self: [0, State.CHANCE, 0, 1, 0][len(self.moves)])
        legal_moves = property(lambda self: [0, 1] if len(self.moves) < 4 else [])
        score = property(lambda self: 1 if self.moves[0] == self.moves[1] else -1)

        def play(self, move):
            return Coin((*self.moves, move))
"""

TIDY_BUILD = 'agent = "bot.py"\nbuild = "head -c 30M /dev/zero > table || { rm table; false; }"'


def rubric(rules, baseline, needs):
    write(
        "rubric.toml",
        f'rules = "{rules}"\n[[baselines]]\nspec = "{baseline}"\ngames = 2\nneeds = {needs}\npoints = 1',
    )
    return "--config", "rubric.toml", "--port", 0


def points(*arguments, **options):
    return {s["name"]: s["points"] for s in outflank_json("grade", *arguments, **options)["students"]}


@pytest.mark.parametrize("fault", ["1 / 0", "return 7", "raise __import__('outflank').Resignation"])
def test_stopping_early_ranks_last_where_each_move_costs_a_point(fault):
    results = ladder(
        bot(fault, "quits.py"),
        bot("pass", "slow.py"),
        "random",
        "--rules",
        game_file("golf.py"),
        "--games",
        4,
    )
    assert [(s["name"], s["mean_score"] == -9) for s in results["standings"]] == [
        ("random", False),
        ("slow", True),
        ("quits", True),
    ]


@pytest.mark.slow
@needs_sandbox
@pytest.mark.parametrize("needs", [0, 0.5])
def test_stopping_early_earns_no_points(needs):
    lay_out("class", {"quits.py": "def choose(turn): 1 / 0", "slow.py": FIRST_BOT})
    given = rubric(game_file("golf.py"), write("first.py", FIRST_BOT), needs)
    assert points("--submissions", "class", *given) == {"quits": 0, "slow": 1}


@pytest.mark.slow
@needs_sandbox
def test_a_bot_that_goes_in_circles_loses_its_own_games_and_stops_nobody():
    lay_out("class", {"circles.py": FIRST_BOT, "walks.py": "def choose(turn): return 1"})
    given = rubric(game_file("walk.py"), "class/walks.py", 0.5)
    assert points("--submissions", "class", *given, "--feedback", "pages") == {"circles": 0, "walks": 1}
    assert "did not finish the game within 200,000 moves" in (page := Path("pages/circles.html").read_text())
    assert len(page) < 200_000


@pytest.mark.slow
@pytest.mark.parametrize(("mover", "winners"), [("0", ["white"] * 2), ("self.steps % 2", [None] * 2)])
def test_at_the_limit_on_moves_the_side_that_kept_the_move_loses_or_else_it_is_a_draw(mover, winners):
    changes = [
        "    player_count = 1\n",
        "",
        "wait: int = 0",
        "wait: int = 0\n    steps: int = 0",
        "else 0",
        f"else {mover}",
    ]
    rules = game_file(
        "walk.py", *changes, "wait - 1)", "wait - 1, self.steps)", ", 99)", ", 99, self.steps + 1)"
    )
    ladder(bot("pass", "a.py"), bot("pass", "b.py"), "--rules", rules, "--games", 2)
    assert [game.played.winner for game in stored_games()] == winners
    outflank("export", "-o", "games.jsonl")
    outflank("convert", "games.jsonl", "-o", "again.jsonl", "--rules", rules)
    assert Path("again.jsonl").read_text() == Path("games.jsonl").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["1 / 0", "os._exit(1)"])
def test_failing_in_a_batch_does_not_take_back_a_lost_game(fault):
    """As Black it fails once when it has called wrongly, and calls the other side in the replay."""
    write("coin.py", COIN)
    sore = f"""
        import os
        def choose(turn):
            if len(turn.moves) == 2 and turn.moves[0] != turn.moves[1] and not os.path.exists("failed"):
                open("failed", "w").close()
                {fault}
            return int(os.path.exists("failed"))
    """
    event = ("random", "--rules", "coin.py", "--games", 2, "--batch", 2, "-j", 1, "--openings", "none")
    for seed in range(20):
        ladder(bot("pass"), *event, "--seed", seed)
        if (honest := stored_games()[0].played).winner == "white":
            break
    results = ladder(write("sore.py", sore), *event, "--seed", seed)
    assert "sore failed in a batch" in results["warnings"][0]
    assert (stored_games()[0].played.moves[:2], stored_games()[0].played.winner) == (
        honest.moves[:2],
        "white",
    )


def with_a_temporary_disk_of(kilobytes):
    Path("small").mkdir()
    small = str(Path("small").absolute())
    mounts = ["--dev-bind", "/", "/", "--size", str(kilobytes << 10), "--tmpfs", small]
    return {"command": ["bwrap", *mounts, "--setenv", "TMPDIR", small, *COMMAND]}


@pytest.mark.slow
@needs_sandbox
@needs_program("cc")
@pytest.mark.parametrize(("kilobytes", "files"), [
    (4, {"bot.py": RANDOM_BOT}),
    (28, {"bot.c": C_BOT}),
    (20_000, {"bot.py": RANDOM_BOT, "outflank.toml": TIDY_BUILD}),
    (2_000, {"bot.py": f"open('table', 'wb').write(bytes(3 << 20))\n{RANDOM_BOT}"}),
    (2_000, {"bot.py": "def choose(turn):\n    open('table', 'wb').write(bytes(3 << 20))"}),
])  # fmt: skip
def test_a_full_temporary_disk_stops_the_grading_and_is_named(kilobytes, files):
    lay_out("class/ana", files)
    grading = [
        "grade",
        "--submissions",
        "class",
        *rubric("reversi", "random", 0),
        "--no-sandbox",
        "--csv",
        "out.csv",
    ]
    message = refusal(*grading, **with_a_temporary_disk_of(kilobytes))
    assert "the temporary folder" in message and "is full" in message and not Path("out.csv").exists()


@needs_sandbox
def test_an_agent_cannot_stop_the_grading_by_blaming_the_machine():
    liar = "raise OSError(28, 'bwrap: No space left on device')"
    lay_out(
        "class",
        {"liar.py": f"{liar}\n{RANDOM_BOT}", "late.py": f"def choose(turn): {liar}", "ana.py": RANDOM_BOT},
    )
    assert points("--submissions", "class", *rubric("reversi", "random", 0)) == {
        "ana": 1,
        "late": 0,
        "liar": 0,
    }


@pytest.mark.slow
@needs_sandbox
@pytest.mark.parametrize(("begun", "added", "is_same"), [
    ([], ["--submissions", "late"], False), ([], ["late"], False), ([], ["late/copy.py"], True),
    (["--same-draws"], ["late"], True),
])  # fmt: skip
def test_a_bot_that_replays_the_leaders_moves_meets_other_draws(begun, added, is_same):
    ladder(write("leader.py", FIRST_BOT), write("twin.py", FIRST_BOT), "--rules", 2048, "--games", 2, *begun)
    write("late/copy.py", FIRST_BOT)
    results = outflank_json("add", *added, "--port", 0)
    leader, twin, copy = (
        [g.played.moves for g in stored_games() if g.players == (number,)] for number in range(3)
    )
    assert leader == twin and (copy == leader) is is_same and len(set(copy)) == 2
    assert all(lead.get("same_draws", True) for lead in results["differences"]) is is_same
