import subprocess
import sys
from pathlib import Path

import pytest

from outflank import Game, Turn
from outflank.agents.outside.gtp import clock_of
from outflank.games.reversi.records.record import PASS, GameRecord, with_passes
from outflank.support import system
from tests.support import (
    BLACK_MUST_PASS,
    COMMAND,
    EXAMPLES,
    by_name,
    ladder,
    needs_program,
    random_game,
    refusal,
    stored_games,
    write,
)

PYTHON = system.quoted(sys.executable)


def plays_cleanly(*arguments):
    results = ladder(*arguments)
    assert results["games"] and not results["forfeits"]
    return results


def games_with_passes():
    return sum(
        any(move == PASS for _, move in with_passes(GameRecord(g.played.moves))) for g in stored_games()
    )


@needs_program("cc")
def test_the_c_example_plays():
    subprocess.run(["cc", "-Wall", "-Werror", "-o", "greedy", EXAMPLES / "greedy.c"], check=True)
    plays_cleanly("exec:./greedy", "random", "--clock", "60+1")
    assert games_with_passes()


@needs_program("node")
def test_the_javascript_example_plays():
    plays_cleanly(f"exec:node {system.quoted(str(EXAMPLES / 'corners.js'))}", "random")


@pytest.mark.slow
def test_the_python_examples_play():
    results = plays_cleanly(EXAMPLES, "--games", 2, "--format", "gauntlet")
    assert set(by_name(results)) == {path.stem for path in EXAMPLES.glob("*.py")} - {
        "connect_four",
        "prizes",
        "self_play",
    }
    errors = {agent["name"]: agent["error"] for agent in results["left_out"]}
    assert errors["connect_four"] == "it defines a game, not an agent; name it with --rules"


@needs_program("gtp-rhino")
@pytest.mark.parametrize("clock", [[], ["--clock", "300+1"]])
def test_gtp_rhino_plays(clock):
    plays_cleanly("gtp:gtp-rhino -l 1 -b 0", "random", "--games", 10, *clock)
    assert games_with_passes()


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["gtp", "nboard"])
def test_a_served_agent_plays_as_it_does_directly(protocol):
    write("first.py", "def choose(turn):\n    print('= noise')\n    return turn.legal_moves[0]")
    write("openings.txt", f"{BLACK_MUST_PASS}\nf5\n{random_game(3, 50).transcript}")
    games = []
    for spec in (
        "first.py",
        f"{protocol}:{system.join_command(COMMAND)} engine first.py --protocol {protocol}",
    ):
        plays_cleanly(spec, "random", "--openings", "openings.txt", "--games", 6, "--clock", "100+1", "-j", 1)
        games.append([game.played.moves for game in stored_games()])
    assert games[0] == games[1]
    assert games_with_passes()


@pytest.mark.parametrize("spec", [f"gtp:{system.join_command(COMMAND)} engine random", "transformer"])
def test_an_agent_that_needs_moves_refuses_set_up_positions_before_the_event(spec):
    write("set-up.obf", f"{random_game(1, 20).position};")
    assert "cannot take a set-up position" in refusal(
        "match", spec, "random", "--openings", "set-up.obf", "--port", 0
    )


@pytest.mark.parametrize(("allowed", "clock", "increment", "settings", "left"), [
    (0.9, 0.9, 0.5, "0 1 2", "1 2"),
    (60, 60, 2, "58 2 1", "58 0"),
    (10, 10, 0.1, "9 1 10", "9 0"),
    (60.5, 60.5, 0, "60 0 0", "60 0"),
    (0.9, 0.9, 0, "0 1 34", "1 34"),
    (2.5, None, 0, "0 2 1", "2 1"),
    (0.3, None, 0, "0 1 4", "1 4"),
])  # fmt: skip
def test_a_clock_in_gtps_whole_seconds(allowed, clock, increment, settings, left):
    turn = Turn.of(Game())
    turn.time_allowed, turn.clock, turn.increment = allowed, clock, increment
    told = clock_of(turn, own_moves_left=30)
    assert (told.settings, told.left) == (settings, left)


@pytest.mark.parametrize("protocol", ["gtp", "nboard"])
def test_an_engine_is_told_the_increment_and_never_more_than_it_has(protocol):
    write(
        "bot.py", "def choose(turn):\n    print(turn.clock, turn.increment)\n    return turn.legal_moves[0]"
    )
    spec = f"{protocol}:{system.join_command(COMMAND)} engine bot.py --protocol {protocol}"
    plays_cleanly(spec, "random", "--games", 2, "--clock", "100+2", "-j", 1)
    told = [
        tuple(map(float, line.split()))
        for line in next(Path().glob("outflank-logs/*/*")).read_text().splitlines()
    ]
    for moves_made, (clock, increment) in enumerate(told[: stored_games()[0].played.seats[0].moves]):
        assert (increment, 90 < clock - 2 * moves_made <= 100) == (2, True)


def test_an_engines_debugging_output_is_not_its_move():
    write("chatty.py", """
        import sys
        from outflank import Position
        for line in sys.stdin:
            print("thinking about a1", flush=True)
            print("x" * 5000, file=sys.stderr)
            print(Position.parse(line[:66]).legal_moves[0], "score=1.5 depth=3", flush=True)
    """)  # fmt: skip
    plays_cleanly(f"exec:{PYTHON} chatty.py", "random", "--games", 2)
    thinking = stored_games()[0].played.thinking[0][1]
    assert (thinking.score, thinking.depth) == (1.5, 3)


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "termination"), [
    ("print('a1', flush=True)", "illegal"), ("sys.exit(3)", "crash"), ("time.sleep(999)", "time"),
])  # fmt: skip
def test_an_engine_is_under_the_same_fault_rules(answer, termination):
    write(
        "bad.py",
        f"import sys, time\ninput()\nprint('f5', flush=True)\nfor line in sys.stdin:\n    {answer}\n",
    )
    results = ladder(f"exec:{PYTHON} bad.py", "random", "--games", 2, "--hang-timeout", 1)
    assert [(f["agent"], f["termination"]) for f in results["forfeits"]] == [("bad", termination)] * 2
