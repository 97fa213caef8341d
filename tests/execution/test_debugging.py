"""`--debug` and `outflank debug`: agents in the command's own process."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from tests.support import (
    bot,
    by_name,
    needs_sandbox,
    outflank,
    outflank_json,
    outline,
    refusal,
    stored_games,
    write,
)

pytestmark = pytest.mark.slow
SHORT = ("--games", 2, "--seed", 1, "--port", 0)


def test_prints_appear_and_leave_the_json_alone():
    bot("print('thinking', len(turn.moves))\nos.write(1, b'from C\\n')")
    done = outflank("match", "bot.py", "random", *SHORT, "--debug", "--json")
    assert "thinking 8" in done.stderr and "from C" in done.stderr and json.loads(done.stdout)["games"] == 2


@pytest.mark.parametrize("rules", ["reversi", "go:size=5"])
def test_a_seed_gives_the_same_games_as_without_it(rules):
    for db, flags in (("usual.db", []), ("debug.db", ["--debug"])):
        outflank("match", "random", "mcts:playouts=2", *SHORT, "--rules", rules, "--db", db, *flags)
    assert outline("usual.db") == outline("debug.db")


def test_a_breakpoint_takes_commands_and_no_clock_runs():
    bot("if len(turn.moves) == 8:\n    secret = 6 * 7\n    breakpoint()\nassert turn.clock == 0.01")
    typed = "p secret\ntime.sleep(0.3)\nc\nc\n"
    done = outflank("match", "bot.py", "random", *SHORT, "--clock", "0.01", "--debug", input=typed)
    assert "(Pdb) 42" in done.stderr and "forfeit" not in done.stdout
    assert max(max(game.played.times) for game in stored_games()) > 0.3


def test_quitting_the_debugger_stops_the_event_and_charges_nobody():
    bot("breakpoint()")
    done = outflank("match", "bot.py", "random", *SHORT, "--debug", input="q\ny\n", code=130)
    assert "Stopped" in done.stderr and stored_games() == []


def test_a_breakpoint_without_the_flag_names_it():
    bot("breakpoint()")
    (reason,) = {
        forfeit["reason"] for forfeit in outflank_json("match", "bot.py", "random", *SHORT)["forfeits"]
    }
    assert "breakpoint" in reason and "bot.py, line" in reason and "--debug" in reason
    assert "--debug" in outflank("check", "bot.py", code=1).stdout


def test_the_agent_runs_in_the_thread_that_a_debugger_traces():
    """An IDE traces the process that it started, and knows a file by its path."""
    bot("pass")
    write(
        "ide.py",
        """
        import sys
        from outflank.cli.main import main
        def trace(frame, *_):
            if frame.f_code.co_name == "choose":
                print("in", frame.f_code.co_filename)
        sys.settrace(trace)
        main()
        """,
    )
    done = outflank("match", "bot.py", "random", *SHORT, "--debug", command=[sys.executable, "ide.py"])
    assert f"in {Path('bot.py').absolute()}" in done.stderr


def test_two_versions_keep_their_own_modules():
    for version in ("old", "new"):
        write(f"{version}/early.py", f"NAME = {version!r}")
        write(f"{version}/late.py", f"NAME = {version!r}")
        bot(
            f"import late\nassert early.NAME == late.NAME == {version!r}",
            f"{version}/bot.py",
            top="import early",
        )
    assert outflank_json("match", "a=old/bot.py", "b=new/bot.py", *SHORT, "--debug")["forfeits"] == []


def test_an_anytime_agent_ends_at_its_first_late_offer():
    write("bot.py", "def choose(turn):\n    while True:\n        yield turn.legal_moves[0]\n")
    results = outflank_json("match", "bot.py", "random", *SHORT, "--move-time", 0.005, "--debug")
    assert by_name(results)["bot"]["forfeits"] == 0


def test_check_debugs_a_folder_and_a_game_for_one():
    write("work/helper.py", "WORD = 'hello'")
    bot("print(helper.WORD)", "work/agent.py", top="import helper")
    done = outflank("check", "work", "--debug")
    assert "hello" in done.stderr and "ready to play" in done.stdout and "clock" not in done.stdout
    bot("print('alone')")
    assert "alone" in outflank("check", "bot.py", "--rules", "2048", "--debug").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["random", "--sandbox"], "leave the sandbox"),
        (["remote:far"], "someone else"),
        (["random", "--watch"], "--watch"),
    ],
)
def test_what_cannot_be_debugged_is_refused(arguments, cause):
    bot("pass", top="open('ran', 'w')")
    assert cause in refusal("match", "bot.py", *arguments, *SHORT, "--debug")
    assert not Path("ran").exists()


def printed_command(text):
    return shlex.split(
        next(line for line in text.splitlines() if "outflank debug" in line).partition("outflank ")[2]
    )


def test_a_forfeit_prints_the_command_that_asks_again_and_a_fix_passes():
    bot("print('empties', turn.position.empties)\nassert turn.position.empties > 20")
    summary = outflank("match", "bot.py", "random", *SHORT, "--db", "my games.db").stdout
    command = printed_command(summary)
    assert printed_command(outflank("report", "--db", "my games.db", "--game", command[-1]).stdout) == command
    outflank("match", "random", "greedy", *SHORT, "--db", "my games.db")
    said = outflank(*command, code=1, agent_raises=True).stderr
    assert said.count("empties 19") + said.count("empties 20") == said.count("\nempties") == 1
    assert "It fails at move" in said
    assert "which is legal" in outflank(*command, "greedy").stderr
    bot("pass")
    assert "which is legal" in outflank(*command).stderr


def test_the_whole_game_brings_back_a_fault_that_needs_its_draws():
    bot("luck = turn.rng.random()\nturns.append(1)\nassert len(turns) < 5, luck", top="turns = []")
    reason = outflank_json("match", "bot.py", "random", *SHORT, "-j", 1)["forfeits"][0]["reason"]
    assert "--whole-game" in outflank("debug").stderr
    assert (
        f": {reason}" in outflank("debug", "--whole-game", code=1, agent_raises=True).stderr.splitlines()[-1]
    )


@pytest.mark.parametrize(
    ("rules", "answer", "said"), [("reversi", "'d4'", "taken"), ("2048", "None", "returned None")]
)
def test_an_illegal_move_is_named_again(rules, answer, said):
    bot(f"if len(turn.moves) > 9: return {answer}")
    outflank("ladder", "bot.py", "random", *SHORT, "--rules", rules)
    assert said in outflank("debug", code=1).stderr.splitlines()[-1]


def test_a_game_without_a_fault_is_refused():
    outflank("match", "random", "greedy", *SHORT)
    assert "no game of event 1 was forfeited" in refusal("debug")
    assert "played to its end" in refusal("debug", "--game", 1)
    assert "no finished game 9" in refusal("debug", "--game", 9)


@needs_sandbox
def test_a_students_code_leaves_the_sandbox_only_when_told():
    marker = Path("escaped").absolute()
    bot(f"open({str(marker)!r}, 'w')\n1 / 0", "class/ana.py")
    outflank("ladder", "random", "--submissions", "class", *SHORT)
    marker.unlink(missing_ok=True)
    assert "--no-sandbox" in refusal("debug") and not marker.exists()
    assert "ZeroDivisionError" in outflank("debug", "--no-sandbox", code=1, agent_raises=True).stderr


def test_students_cannot_be_added_to_an_event_that_is_being_debugged():
    outflank("match", "random", "greedy", *SHORT, "--debug")
    bot("pass", "class/ana.py", top=f"open({str(Path('ran').absolute())!r}, 'w')")
    assert "leave the sandbox" in refusal("add", "--submissions", "class") and not Path("ran").exists()
