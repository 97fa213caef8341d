"""The built-in adapters, and a user's own, with bots that are named one by one."""

from pathlib import Path

import psutil
import pytest

from outflank import Game
from outflank.agents.harness import BUILT_IN, recognised
from tests.agents.foreign import BOTS, CODINGAME, RULES, foreign_bot
from tests.submissions import FIRST_BOT
from tests.support import (
    ROOT,
    by_name,
    ladder,
    needs_program,
    needs_sandbox,
    outflank,
    outflank_json,
    outline,
    refusal,
    stored_games,
    write,
)

# With this seed, both sides have to pass in the games from the first position, and in those from openings.
EVENT = ("random", "--games", 4, "--seed", 1)


def has_passes(moves):
    game, movers = Game(), []
    for move in moves:
        movers.append(game.position.to_move)
        game.play(move)
    return {first.opponent for first, second in zip(movers, movers[1:], strict=False) if first is second}  # noqa: RUF007


@pytest.mark.slow
@pytest.mark.parametrize(
    "adapter", [pytest.param(name, marks=[pytest.mark.slow] if "botzone" in name else []) for name in BOTS]
)
def test_a_foreign_bot_plays_the_games_that_our_own_would(adapter):
    ladder(f"{adapter}:{foreign_bot(adapter)}", *EVENT)
    openings = ("--openings", "none") if adapter == "cs2" else ()
    ladder(write("first.py", FIRST_BOT), *EVENT, *openings, "--db", "own.db")
    assert outline() == outline("own.db")
    passers = {
        game.players[color != "black"] for game in stored_games() for color in has_passes(game.played.moves)
    }
    assert passers == {0, 1}


@pytest.mark.slow
@needs_sandbox
def test_one_sandboxed_ladder_holds_every_interface():
    specs = [f"{name}={name}:{foreign_bot(name, name)}" for name in BUILT_IN]
    results = ladder(
        *specs,
        "--format",
        "swiss",
        "--rounds",
        2,
        "--games",
        2,
        "--sandbox",
        "--move-time",
        0.5,
        "--margin",
        20,
    )
    assert (set(by_name(results)), results["forfeits"]) == (set(BUILT_IN), [])


@pytest.mark.parametrize("adapter", [name for name in BOTS if "form" not in name])
def test_a_bots_interface_is_recognised(adapter):
    assert recognised(RULES + BOTS[adapter]) == adapter


def test_no_agent_of_ours_is_taken_for_a_foreign_one():
    assert {recognised(file.read_text()) for file in (ROOT / "examples").glob("*.*")} == {None}


@pytest.mark.slow
@pytest.mark.parametrize("adapter", ["cs2", "csc384,setup=colour", "comp424"])
@pytest.mark.parametrize("is_folder", [False, True])
def test_check_prints_a_command_that_passes(adapter, is_folder):
    file = foreign_bot(adapter)
    said = outflank("check", "theirs" if is_folder else file, code=1).stdout
    command = next(line for line in said.splitlines() if "outflank check" in line).split()[1:]
    assert command[1].startswith(f"{adapter}:theirs")
    assert ("skipped, because it keeps its own board" in outflank(*command).stdout) == (adapter == "cs2")


def test_check_points_an_unknown_interface_to_adapters():
    write("theirs/bot.py", "def get_move(board): pass")
    write("theirs/human.py", "def get_move(board): return input()")
    said = outflank("check", "theirs", code=1).stdout
    assert "docs/guides/adapters.md" in said and "python human.py" not in said


@pytest.mark.slow
def test_only_the_games_of_a_bot_that_keeps_its_own_board_lose_their_openings():
    write("openings.txt", "f5d6c3d3c4f4\n")
    bots = (f"cs2:{foreign_bot('cs2')}", "greedy", "random")
    results = ladder(*bots, "--games", 2, "--openings", "openings.txt", "--batch", 4)
    opened = {
        game.players
        for game in stored_games()
        if game.played.moves.startswith(bytes([37, 43, 18, 19, 26, 29]))
    }
    assert (opened, results["forfeits"]) == ({(1, 2), (2, 1)}, [])
    assert results["warnings"][0].startswith("The games of bot start from the first position")
    outflank("report", "--html", "page.html")
    assert "start from the first position" in Path("page.html").read_text(encoding="utf-8")


def test_any_adapter_can_be_told_that_its_bot_takes_no_openings():
    results = ladder(f"csc384,openings=false:{foreign_bot('csc384')}", "random", "--games", 2)
    assert "start from the first position" in results["warnings"][0]


@pytest.mark.slow
def test_codingames_first_move_may_take_longer():
    slow = CODINGAME.replace(
        "    action_count =", "    __import__('time').sleep(0 if is_expert else 1.2)\n    action_count ="
    )
    results = ladder(f"codingame:{write('bot.py', RULES + slow)}", "random", "--games", 2, "--clock", "1+0.2")
    assert results["forfeits"] == []


@needs_program("cc")
def test_a_program_that_never_ends_is_gone_after_its_game():
    source = """
        #include <stdio.h>
        #include <unistd.h>
        int main(void) {
            char word[99];
            FILE *log = fopen("%s", "a");
            fprintf(log, "%%d\\n", getpid());
            fclose(log);
            for (int count = 0; count < 2; count++) scanf("%%s", word);
            for (;;) {
                int count = 0;
                for (int row = 0; row < 8; row++) scanf("%%s", word);
                scanf("%%d", &count);
                while (count--) scanf("%%s", word);
                puts(word);
                fflush(stdout);
            }
        }
    """
    write("bot.c", source % Path("pids").absolute().as_posix())
    results = ladder("codingame:bot.c", "random", "--games", 4)
    pids = list(map(int, Path("pids").read_text().split()))
    assert results["forfeits"] == [] and len(pids) >= 4 and not any(map(psutil.pid_exists, pids))


@pytest.mark.slow
def test_a_programs_crash_is_told_with_its_place():
    write("bot.py", "print('name')\ninput()\ninput()\n[][1]\n")
    (forfeit, _) = ladder("csc384:bot.py", "random", "--games", 2)["forfeits"]
    assert "IndexError: list index out of range (bot.py, line 4)" in forfeit["reason"]
    assert "> SCORE" in outflank_json("report", "--game", 1)["evidence"]["exchanges"]


@pytest.mark.slow
def test_a_users_adapter_for_a_program_that_runs_once_a_move():
    write(
        "once.py",
        """
        from outflank import Program

        class Once(Program):
            def __init__(self, marks: str = "XO"):
                self.marks = marks

            def choose(self, turn):
                self.start(",".join(map("".join, turn.position.grid(*self.marks, "."))), turn.color[0])
                row, column = self.read(r"\\((\\d),(\\d)\\)").groups()
                return int(row) - 1, int(column) - 1
        """,
    )
    code = "import sys\n_, rows, me = sys.argv\nprint('hm')\nr, c = moves(rows.split(','), me, 'bw'.strip(me))[0]\n"
    write("bot.py", RULES + code + "print(f'({r + 1},{c + 1})')")
    write(
        "event.toml", 'agents = [{spec = "bot.py", adapter = "once.py", options = {marks = "bw"}}, "random"]'
    )
    ladder("--config", "event.toml", "--games", 2)
    ladder(write("first.py", FIRST_BOT), "random", "--games", 2, "--db", "own.db")
    assert outline() == outline("own.db")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("tjhsst:bot.py", "it defines no Strategy, which the adapter tjhsst needs"),
        ("tjhsst:bott.py", "Did you mean 'bot.py'"),
        ("csc384,depth=3:bot.py", "option 'depth'"),
        ("botzone,form=xml:bot.py", "form is simple or json"),
        ("cs2:./nothing", "the program './nothing' was not found"),
        ("cs303:notes.txt", "is not a Python file"),
    ],
)
def test_a_mistake_is_named(spec, cause):
    write("bot.py", "")
    write("notes.txt", "")
    assert cause in refusal("match", spec, "random", "--port", 0)


def test_the_adapters_are_listed_for_reversi_alone():
    assert {entry["name"] for entry in outflank_json("agents", "--adapters")} == set(BUILT_IN)
    assert not {entry["name"] for entry in outflank_json("agents")} & set(BUILT_IN)
    assert "cs2" in outflank("agents").stdout and "cs2" not in outflank("agents", "--rules", 2048).stdout
    assert "is for reversi" in refusal("ladder", f"cs2:{foreign_bot('cs2')}", "--rules", 2048, "--port", 0)
