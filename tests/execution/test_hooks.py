"""Hooks, resignation, and failures that cost no game."""

from pathlib import Path

import pytest

from tests.support import (
    INTERRUPT,
    by_name,
    eventually,
    ladder,
    outflank,
    outflank_json,
    outline,
    read_until,
    started,
    stop,
    stored_games,
    write,
)


def with_hooks(end_game="pass", start_game="pass", choose="pass"):
    return write("bot.py", f"""
        import os, time
        from outflank import Agent, Resignation
        class Bot(Agent):
            def start_game(self, game):
                {start_game}
            def choose(self, turn):
                {choose}
                return turn.legal_moves[0]
            def end_game(self, game):
                {end_game}
    """)  # fmt: skip


SAVE = "file = open('ends', 'a'); time.sleep(0.2); print(game.termination, file=file); file.close()"


def test_the_hooks_are_told_of_each_game():
    with_hooks(
        start_game="print('start', game.color, game.opponent)",
        end_game="print('end', game.winner, game.margin, len(game.moves))",
    )
    ladder("bot.py", "random", "--games", 2, "-j", 1)
    first, second = (game.played for game in stored_games())
    assert next(Path().glob("outflank-logs/*/*.log")).read_text().splitlines() == [
        "start black random",
        f"end {first.winner} {first.margin} {len(first.moves)}",
        "start white random",
        f"end {second.winner} {-second.margin} {len(second.moves)}",
    ]


@pytest.mark.parametrize(("others", "flags"), [
    (["random"], []), (["random"], ["--batch", 2]), (["random"], ["--move-time", 20]),
    ([f"{name}=random" for name in "abcd"], ["-j", 1]),  # so many that its process is ended to make room
])  # fmt: skip
def test_every_end_game_runs_to_its_end(others, flags):
    results = ladder(with_hooks(SAVE), *others, "--games", 2, *flags)
    assert Path("ends").read_text().split() == ["normal"] * by_name(results)["bot"]["games"]


def test_end_game_runs_after_the_agents_own_exception():
    ladder(with_hooks(SAVE, choose="1 / 0"), "random", "--games", 2)
    assert Path("ends").read_text().split() == ["crash", "crash"]


@pytest.mark.slow
def test_ctrl_c_waits_for_end_game_and_a_second_one_does_not():
    with_hooks("open('began', 'w'); time.sleep(2); open('saved', 'w'); time.sleep(200)")
    with started("match", "bot.py", "random", "-j", 1, "--start-timeout", 200, "--port", 0) as runner:
        eventually(Path("began").exists)
        stop(runner, INTERRUPT)
        read_until(runner.stderr, "Waiting for the end_game of bot")
        eventually(Path("saved").exists)
        stop(runner, INTERRUPT)
        assert "outflank resume" in runner.communicate()[1]
    assert runner.returncode == 130


@pytest.mark.slow
@pytest.mark.parametrize("batch", [1, 4])
def test_an_end_game_that_hangs_is_named_and_waited_for_once(batch):
    with_hooks("print('called'); time.sleep(200)")
    results = ladder(
        "bot.py",
        "random",
        "--games",
        6,
        "-j",
        1,
        "--start-timeout",
        4,
        "--batch",
        batch,
        "--hang-timeout",
        999,
    )
    assert (results["games"], results["forfeits"]) == (6, [])
    assert results["warnings"] == [
        "bot hung after a game, and played on without its end_game: its end_game did not return in 4 s"
    ]
    assert next(Path().glob("outflank-logs/*/*.log")).read_text() == "called\n"


@pytest.mark.slow
def test_a_death_in_end_game_is_reported_and_costs_no_game():
    results = ladder(with_hooks("os._exit(3)"), "random", "--games", 4)
    assert (results["games"], results["forfeits"]) == (4, [])
    assert results["warnings"] == [
        "bot failed between two games 4 times, and was restarted: exited with code 3"
    ]
    assert "Look at its end_game" in outflank("check", "bot.py", code=1).stdout


@pytest.mark.slow
def test_an_exception_in_end_game_is_reported():
    (warning,) = ladder(with_hooks("1 / 0"), "random", "--games", 4)["warnings"]
    assert warning.startswith("bot raised an exception in its end_game: ZeroDivisionError")
    assert "ZeroDivisionError" in outflank("check", "bot.py", code=1).stdout


def test_a_resignation_is_a_loss_but_no_forfeit():
    results = ladder(with_hooks(choose="raise Resignation"), "random", "--games", 2)
    assert (by_name(results)["bot"]["losses"], results["forfeits"]) == (2, [])
    assert [game.played.termination for game in stored_games()] == ["resign"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("giving_up", ["raise Resignation", "return Resignation()", "return Resignation"])
def test_resignations_do_not_depend_on_the_batch(giving_up):
    write("bot.py", f"""
        from outflank import Resignation
        def answer(turn):
            if turn.rng.random() < 0.02:
                {giving_up}
            return turn.legal_moves[0]
        def choose_many(turns):
            return [answer(turn) for turn in turns]
    """)  # fmt: skip
    outlines = []
    for batch in (1, 12):
        assert not ladder("bot.py", "random", "--games", 12, "--batch", batch, "-j", 1)["forfeits"]
        outlines.append(outline())
    assert outlines[0] == outlines[1]
    assert {termination for *_, termination in outlines[0]} == {"normal", "resign"}


def test_a_crash_that_comes_only_in_a_batch_stays_in_the_report():
    write("sore.py", """
        def choose_many(turns):
            if len(turns) > 1:
                raise RuntimeError("oops")
            return [turns[0].legal_moves[0]]
    """)  # fmt: skip
    results = ladder("sore.py", "random", "--games", 8, "--batch", 8, "-j", 1)
    (warning,) = outflank_json("report")["warnings"]
    assert results["forfeits"] == []
    assert warning.startswith("sore failed in a batch") and "RuntimeError: oops" in warning
