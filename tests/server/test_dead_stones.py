"""The end of a game, with scripted engines that have the habits of real ones."""

import json
import sys
from pathlib import Path

import pytest
from sgfmill import sgf

from outflank.support import system
from tests.games.go.support import after
from tests.support import games_in, ladder, outflank, stored_games, write

ENGINE = """
    import sys, time
    name, habits = sys.argv[1], set(sys.argv[2:])
    known = {"final_status_list": {"sees", "blind", "slow", "dies"}, "kgs-genmove_cleanup": {"cleans", "fills"},
             "kata-set-rules": {"kata"}, "undo": habits, "time_left": habits}
    for line in sys.stdin:
        print(line, end="", file=open(f"{name}.heard", "a"))
        command, *words = line.split()
        answer = ""
        if command == "list_commands":
            answer = "\\n".join(listed for listed, having in known.items() if having & habits)
        elif command == "clear_board":
            to_capture = ["A4", "C4", "B3", "B5"]
        elif command == "kata-set-rules":
            habits |= {"captures"} if '"friendlyPassOk":false' in line else set()
        elif command == "final_status_list":
            assert "dies" not in habits
            time.sleep(1.5 * ("slow" in habits))
            answer = "" if "blind" in habits or not to_capture else "B4"
        elif command == "kgs-genmove_cleanup" and "fills" in habits:
            answer = "resign"
        elif command in ("genmove", "kgs-genmove_cleanup"):
            captures = words == ["black"] and (command != "genmove" or "captures" in habits)
            answer = to_capture.pop() if captures and to_capture else "pass"
        print(f"= {answer}\\n", flush=True)
"""
# Black has the four left columns, with a dead white stone on B4. White has the other three.
WALLS = "(;GM[1]SZ[7]KM[0.5]AB[da:dg]AW[ea:eg][bd]PL[B])"
B4, PASS = 22, 49
WITHOUT_IT, WITH_IT = 6.5, -15.5


def engine(name, habits):
    words = [
        sys.executable,
        str(Path(write("engine.py", ENGINE)).absolute()),
        str(Path(name).absolute()),
        *habits.split(),
    ]
    return f"{name}=gtp:{system.join_command(words)}"


def first_game(black, white, *more):
    start = ("--rules", "go:size=7,komi=0.5", "--openings", write("walls.sgf", WALLS))
    assert not ladder(black, white, *start, "--games", 2, "-j", 1, *more)["forfeits"]
    return stored_games()[0].played


@pytest.mark.parametrize(("black", "white", "margin", "removed", "stones_played"), [
    ("sees", "sees", WITHOUT_IT, [B4], 0),
    ("sees cleans", "sees cleans", WITHOUT_IT, [B4], 0),
    ("sees cleans", "blind fills", WITHOUT_IT, [], 4),
    ("sees cleans", "", WITHOUT_IT, [], 4),
    ("sees cleans", "dies", WITHOUT_IT, [], 4),
    ("sees kata", "blind", WITHOUT_IT, [], 4),
    ("blind fills", "sees", WITH_IT, [], 0),
    ("blind fills", "blind fills", WITH_IT, [], 0),
])  # fmt: skip
def test_stones_come_off_by_agreement_or_else_by_play(black, white, margin, removed, stones_played):
    played = first_game(engine("one", black), engine("two", white))
    assert (played.termination, played.margin, played.opening) == ("normal", margin, 0)
    assert [~move for move in played.moves if move < 0] == removed
    assert sum(0 <= move < PASS for move in played.moves) == stones_played
    assert "undo" not in Path("one.heard").read_text()


@pytest.mark.slow
def test_naming_the_dead_is_off_the_clock_and_play_resumes_with_a_full_one():
    write(
        "late.py",
        "import time\ndef choose(turn):\n    print(turn.clock)\n"
        "    time.sleep(0.6 * (not turn.moves[1:]))\n    return 'pass'",
    )
    assert first_game(engine("one", "slow cleans"), "late.py", "--clock", "1.2").margin == WITHOUT_IT
    (log,) = (log for log in Path().glob("outflank-logs/*/*late*.log"))
    assert log.read_text().split()[:2] == ["1.2", "1.2"]


@pytest.mark.slow
def test_a_python_agent_can_name_dead_stones_and_the_records_keep_them():
    source = """
        import outflank
        class Judge(outflank.Agent):
            def choose(self, turn): return "pass"
            def dead_stones(self, turn): return ["B4", "A1"]
    """
    assert first_game(write("judge.py", source), engine("two", "sees")).moves == (PASS, PASS, ~B4)
    outflank("export", "-o", "games.jsonl")
    line = json.loads(Path("games.jsonl").read_text().splitlines()[0])
    assert (line["moves"], line["removed"], line["margin"]) == ([PASS, PASS], [B4], WITHOUT_IT)
    outflank("convert", "games.jsonl", "-o", "games.sgf")
    last = sgf.Sgf_game.from_string(Path("games.sgf").read_text().splitlines()[0]).get_last_node()
    assert (len(last.get("TB")), len(last.get("TW"))) == (21, 14) and (3, 1) in last.get("TB")
    game = games_in("games.sgf", "go")[0]
    assert (game.moves, game.margin) == ((PASS, PASS, ~B4), WITHOUT_IT)
    assert "pass pass dead:B4" in outflank("report", "--game", 1).stdout
    outflank("report", "--html", "page.html")
    assert "dead:B4" in Path("page.html").read_text()


def test_play_can_resume_after_two_passes_but_not_after_four():
    over = after("C3 pass pass")
    assert over.is_over and not over.legal_moves and len(over.resumed().legal_moves) == 25
    assert not over.play(over.pass_move).is_over and after("C3 pass pass A1 pass pass").resumed()
    assert after("C3 pass pass pass pass").resumed() is None
    assert over.play(~12).resumed() is None and over.why_illegal(~0) and after("C3").why_illegal(~12)


@pytest.mark.parametrize(
    "moves", ["B[cc];W[];B[];W[aa];B[];W[]", "B[cc];W[];B[];W[];B[]", "B[];W[];B[];W[cc]"]
)
def test_a_resumed_game_keeps_its_passes_in_sgf(moves):
    outflank("convert", write("in.sgf", f"(;GM[1]SZ[5]KM[1];{moves})"), "-o", "out.sgf")
    assert Path("out.sgf").read_text().endswith(f";{moves})\n")
