"""Whatever is not particular to Reversi works for a user's game."""

import csv
import json
import os
import shutil
import sys
from pathlib import Path
from statistics import mean, stdev

import pytest

from outflank import run_ladder
from outflank.games.registry import open_rules
from tests.support import (
    EXAMPLES,
    address_in,
    bot,
    by_name,
    game_file,
    ladder,
    needs_module,
    needs_sandbox,
    outflank,
    outflank_json,
    outline,
    refusal,
    started,
    stored_games,
    write,
)

CONNECT_FOUR = EXAMPLES / "connect_four.py"
PERFECT = "def choose(turn):\n    return turn.position.stones % 4 or 1\n"


def test_a_game_in_a_file_gives_the_right_winners_and_records():
    game_file("nim.py")
    results = ladder(
        write("perfect.py", PERFECT), "random", "--rules", "nim.py", "--openings", "none", "--games", 6
    )
    assert by_name(results)["perfect"]["score_as_black"] == 1
    Path("nim.py").unlink()  # the event has its own copy
    assert outflank_json("report", "--game", 1)["diagram"] == "Nim(stones=0, player=1)"
    outflank("export", "-o", "games.jsonl")
    records = [json.loads(line) for line in Path("games.jsonl").read_text().splitlines()]
    for record in records:
        last_mover = "black" if len(record["moves"]) % 2 else "white"
        assert (record["rules"], sum(record["moves"]), record["winner"]) == ("nim.py", 21, last_mover)
    assert len(records) == 6


@pytest.mark.slow
def test_deterministic_agents_get_seeded_openings():
    agents = (bot("", "first.py"), write("last.py", "def choose(turn):\n    return turn.legal_moves[-1]\n"))
    assert ladder(*agents, "--rules", CONNECT_FOUR, "--games", 40)["warnings"] == []
    openings = [game.played.moves[: game.played.opening] for game in stored_games()]
    assert openings[::2] == openings[1::2] and len(set(openings)) == 20
    first = outline()
    ladder(*agents, "--rules", CONNECT_FOUR, "--games", 40, "--seed", 2)
    assert outline() != first


@pytest.mark.slow
def test_openings_come_from_a_file_of_move_names():
    write("openings.txt", "# centre\n4 4\n\n4 3 4\n")
    ladder("random", "b=random", "--rules", CONNECT_FOUR, "--openings", "openings.txt", "--games", 4)
    assert {game.played.moves[: game.played.opening] for game in stored_games()} == {(3, 3), (3, 2, 3)}
    write("openings.txt", "4 9\n")
    error = refusal("ladder", "random", "mcts", "--rules", CONNECT_FOUR, "--openings", "openings.txt")
    assert "game 1: move 2: '9' is not among the legal moves" in error


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["pig.py", "pig.py:solo=true"])
@pytest.mark.parametrize(
    "flags",
    [
        ["--batch", 4, "-j", 2],
        pytest.param(["--sandbox"], marks=needs_sandbox),
        pytest.param(["--cluster", "local:2"], marks=needs_module("distributed")),
    ],
    ids=lambda flags: flags[0],
)
def test_a_seed_gives_the_same_games_and_dice_however_they_are_run(rules, flags):
    game_file("pig.py")
    event = ("random", "mcts:playouts=5", "--rules", rules, "--games", 8)
    assert ladder(*event, "-j", 1)["forfeits"] == []
    plain, games = outline(), stored_games()
    ladder(*event, *flags)
    assert outline() == plain and len({moves for *_, moves, _ in plain}) > 6
    assert {game.played.opening for game in games} == {0} and sum(game.played.referee_moves for game in games)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["gauntlet", "swiss", "knockout"])
def test_every_format(format):
    agents = (bot("raise ValueError", "broken.py"), "random", "b=random", write("perfect.py", PERFECT))
    results = ladder(*agents, "--rules", game_file("nim.py"), "--format", format, "--games", 6)
    assert (results["games_left"], by_name(results)["broken"]["wins"]) == (0, 0)
    assert format == "gauntlet" or results["standings"][0]["name"] == "perfect"


@pytest.mark.slow
def test_an_sprt_from_a_config_and_from_python():
    write("class/perfect.py", PERFECT)
    shutil.move(game_file("nim.py"), "class")
    write(
        "class/event.toml", 'rules = "nim.py:stones=30"\nagents = ["perfect.py", "random"]\nsprt = "0,200"\n'
    )
    assert (
        outflank_json("match", "--config", "class/event.toml", "--seed", 1, "--port", 0)["sprt"]["result"]
        == "passed"
    )
    assert run_ladder(["random", "mcts"], rules=Path("class/nim.py"), games=2, port=0).games == 2


@pytest.mark.slow
def test_faults_and_clocks():
    agents = {
        "wrong": ("return 9", "illegal", "played 9, which is not a legal move"),
        "wordy": ("return 'many'", "illegal", "returned 'many', which is not a legal move"),
        "slow": ("time.sleep(5)", "time", "gave no move"),
        "dead": ("os._exit(3)", "crash", "exited with code 3"),
    }
    files = [bot(body, f"{name}.py") for name, (body, *_) in agents.items()]
    flags = ("--format", "gauntlet", "--games", 2, "--move-time", 0.5)
    forfeits = ladder("random", *files, "--rules", game_file("nim.py"), *flags)["forfeits"]
    assert len(forfeits) == 8
    for forfeit in forfeits:
        _, termination, words = agents[forfeit["agent"]]
        assert forfeit["termination"] == termination and words in forfeit["reason"]
    assert outflank_json("report", "--game", 1)["evidence"]["legal_moves"] == "1 2 3"


def test_an_agent_sees_the_whole_game_and_may_answer_by_name():
    source = """
        from outflank import Agent, Choice

        class Watcher(Agent):
            def start_game(self, game):
                self.turns = []

            def choose(self, turn):
                self.turns.append(turn)
                for seen in self.turns:  # an earlier turn keeps its own moves
                    state = seen.start
                    for move in seen.moves:
                        state = state.play(move)
                    assert state == seen.position == seen.state and seen.color == ("black", "white")[state.player]
                return Choice("HOLD" if turn.position.at_stake > 8 else "roll", line=["roll", "rolls 3", "nonsense"])

            def end_game(self, game):
                print(game.margin, *game.moves, file=open(f"{game.color}.txt", "w"))
    """
    results = ladder(write("watcher.py", source), "random", "--rules", game_file("pig.py"), "--games", 2)
    assert (results["forfeits"], results["warnings"]) == ([], [])
    second = stored_games()[1].played
    assert Path("white.txt").read_text().split() == [str(value) for value in (-second.margin, *second.moves)]
    assert second.thinking[0][1].line == [0, 3]


@pytest.mark.parametrize(
    "flags", [[], pytest.param(["--sandbox"], marks=needs_sandbox)], ids=["plain", "sandbox"]
)
def test_an_agent_may_import_the_game(flags):
    agents = [
        bot("assert type(turn.position) is Nim", name, top="from nim import Nim")
        for name in ("a.py", "far/b.py")
    ]
    assert ladder(*agents, "--rules", game_file("nim.py"), "--games", 2, *flags)["forfeits"] == []


def test_a_program_in_another_language():
    source = """
        import sys
        for line in sys.stdin:
            color, position, legal, clocks = line.rstrip("\\n").split("\\t")
            print(line, end="", file=open("lines.txt", "a"))
            print("thinking...")
            print(legal.split()[-1], "depth=3", flush=True)
    """
    program = f"exec:{sys.executable} {write('program.py', source)}"
    flags = ("--games", 2, "--move-time", 5, "--openings", "none", "-j", 1)
    assert ladder(program, "random", "--rules", CONNECT_FOUR, *flags)["forfeits"] == []
    assert (
        Path("lines.txt").read_text().splitlines()[1]
        == f"black\t{'/'.join(['.......'] * 6)}\t1 2 3 4 5 6 7\ttime=5.000"
    )
    ply, thinking = (game := stored_games()[0].played).thinking[0]
    assert (game.moves[ply], thinking.depth) == (6, 3)


@pytest.mark.slow
def test_remote_agents_must_have_the_same_game():
    game_file("nim.py")
    with started("server", "--rules", "nim.py:stones=9", "--games", 2, "--port", 0, "--json") as server:
        join = ("agent", "random", "--connect", address_in(server))
        assert "it plays nim.py, not 'reversi'" in refusal(*join)
        assert "it plays nim.py:stones=9 (version" in refusal(*join, "--rules", "nim.py")
        Path("nim.py").write_bytes(Path("nim.py").read_bytes().replace(b"\n", b"\r\n"))
        with started(*join, "--rules", "nim.py:stones=9"):
            outflank(*join, "--rules", "nim.py:stones=9")
            results = json.load(server.stdout)
    assert (results["games"], results["forfeits"]) == (2, [])


@pytest.mark.slow
def test_the_monitor_follows_another_game():
    done = outflank("demo", "--rules", CONNECT_FOUR, "--games", 2, "--pace", 0.02, "--port", 0)
    assert "Round robin of connect_four.py" in done.stderr and " beat " in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["nim.py", "pig.py:solo=true"])
def test_a_new_agent_passes_its_check(rules):
    game_file(rules.partition(":")[0])
    outflank("new", "mine.py", "--rules", rules)
    assert outflank_json("check", "mine.py", "--rules", rules)["passed"]
    assert "Legal moves: " in outflank("check", bot("return 9"), "--rules", rules, code=1).stdout


@pytest.mark.slow
def test_an_installed_game():
    game_file("nim.py")
    write("site/plugged-1.dist-info/METADATA", "Name: plugged\nVersion: 1\n")
    write("site/plugged-1.dist-info/entry_points.txt", "[outflank.games]\nmatches = plugged_nim:Nim\n")
    shutil.move("nim.py", "site/plugged_nim.py")
    environment = os.environ | {"PYTHONPATH": str(Path("site").absolute())}
    ladder("random", "mcts", "--rules", "matches:stones=7", "--games", 2, env=environment)
    assert [sum(game.played.moves) for game in stored_games()] == [7, 7]
    assert outflank_json("report")["games"] == 2  # standings need no rules
    assert "unknown game 'matches'" in refusal("report", "--game", 1)


@pytest.mark.slow
def test_agents_that_play_alone_get_the_same_dice():
    roller = "def choose(turn):\n    return int(turn.position.at_stake > 9)\n"
    quitter = (
        "def choose(turn):\n    assert turn.position.turns > 3\n    return int(turn.position.at_stake > 9)\n"
    )
    game_file("pig.py")
    ladder(write("a.py", roller), write("quitter.py", quitter), "--rules", "pig.py:solo=true", "--games", 5)
    standings = by_name(outflank_json("add", write("b.py", roller), "--port", 0))
    a, given_up, b = (
        [game.played for game in stored_games() if game.players == (agent,)] for agent in range(3)
    )
    assert [game.moves for game in a] == [game.moves for game in b] and len({game.moves for game in a}) == 5
    scores = [game.margin for game in a]
    assert standings["a"]["mean_score"] == pytest.approx(mean(scores))
    assert standings["a"]["mean_score_error"] == pytest.approx(2.776 * stdev(scores) / 5**0.5, rel=1e-3)
    rules = open_rules("pig.py:solo=true")
    assert [game.margin for game in given_up] == [
        rules.state_after(None, game.moves).score for game in given_up
    ]
    assert standings["quitter"]["forfeits"] == 5 and standings["quitter"]["mean_score"] > 0
    assert "Mean score" in outflank("report", "--csv", "out.csv").stdout
    best = next(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert float(best["mean_score"]) == pytest.approx(mean(scores))


@pytest.mark.slow
def test_json_lines_are_converted_without_running_the_file_that_they_name():
    game_file("nim.py", "import outflank", "import outflank; open('ran', 'w').close()")
    ladder(bot("return 9"), "random", "mcts", "--rules", "nim.py:stones=12", "--games", 2)
    outflank("export", "-o", "a.jsonl")
    Path("ran").unlink()
    assert "not checked" in outflank("convert", "a.jsonl", "-o", "b.jsonl").stderr
    assert "unless you give --rules nim.py" in refusal("replay", "a.jsonl")
    assert not Path("ran").exists()
    assert "Note" not in outflank("convert", "a.jsonl", "-o", "c.jsonl", "--rules", "nim.py").stderr
    assert Path("a.jsonl").read_text() == Path("b.jsonl").read_text() == Path("c.jsonl").read_text()
    write("chat.txt", '```json\n{"moves": [3, "2"], "winner": " White", "termination": "TIME"}\n```\n')
    outflank("convert", "chat.txt", "-o", "c.jsonl", "--rules", "nim.py")
    assert (
        '"moves": [3, 2], "winner": "white", "margin": null, "termination": "time"'
        in Path("c.jsonl").read_text()
    )
    write("bad.jsonl", '{"rules": "nim.py", "moves": [1, 7]}')
    assert "move 2: 7 is not among" in refusal("convert", "bad.jsonl", "-o", "c.jsonl", "--rules", "nim.py")
    write("tagged.jsonl", '{"rules": "standard", "moves": "f5d6"}')
    outflank("convert", "tagged.jsonl", "-o", "c.jsonl")
    assert json.loads(Path("c.jsonl").read_text())["tags"] == {"rules": "standard"}


@pytest.mark.slow
def test_a_command_that_cannot_serve_a_game_says_so():
    nim, alone = game_file("nim.py"), f"{game_file('pig.py')}:solo=true"
    ladder("random", "mcts", "--rules", nim, "--games", 2)
    outflank("export", "-o", "games.jsonl")
    refusals = {
        ("analyze",): "works only for Reversi",
        ("solve", "games.jsonl"): "works only for Reversi",
        ("perft", 3, "--rules", nim): "perft works only for Reversi",
        ("train", "td", "--rules", nim): "train td works only for Reversi",
        ("export", "-o", "games.sgf"): "cannot hold games of nim.py; write them as .jsonl",
        ("resume", "--rules", nim): "an event stores its rules",
        ("add", "champion"): "champion plays only reversi",
        ("ladder", "random", "champion", "--rules", nim): (
            "built in for nim.py are random, greedy, mcts, minmax, alphabeta, hash, history, hash-history"
            ", expectimax and llm"
        ),
        ("ladder", "random", "gtp:engine", "--rules", nim): "engines play only Reversi",
        ("play", "--warn", "--rules", nim): "--warn works only for Reversi",
        ("match", "random", "mcts", "--rules", alone): "needs a game for two players",
        ("ladder", "random", "--format", "swiss", "--rules", alone): "--format swiss needs two players",
        ("server", "--rules", alone): "needs two players, and this game has one",
    }
    for words, expected in refusals.items():
        assert expected in refusal(*words)
    searchers = ["minmax", "alphabeta", "hash", "history", "hash-history", "expectimax"]
    listed = [agent["name"] for agent in outflank_json("agents", "--rules", nim)]
    assert listed == ["random", "greedy", "mcts", *searchers]
