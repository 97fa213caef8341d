"""What is known of single moves, in reports, game files, traces and evidence."""

import json
import sys
from pathlib import Path

import pytest

from outflank.games.reversi.records.files import read_games
from outflank.server import trace
from tests.support import (
    bot,
    by_name,
    execute,
    ladder,
    needs_module,
    outflank,
    outflank_json,
    stored_games,
    write,
)


@pytest.fixture
def results():
    thinker = bot(
        "return Choice(turn.legal_moves[0], 1.5, len(turn.moves), 1000, turn.legal_moves[:1])",
        top="from outflank import Choice",
    )
    return ladder(thinker, "greedy", "--games", 2)


@pytest.mark.slow
def test_standings_have_depth_speed_and_the_longest_move(results):
    games = [game.played for game in stored_games()]
    thoughts = [(ply, game.times[ply - game.opening]) for game in games for ply, _ in game.thinking]
    plies, seconds = zip(*thoughts, strict=True)
    expected = pytest.approx(
        [sum(plies) / len(plies), 1000 * len(plies) / sum(seconds), max(seconds)], rel=0.02
    )
    keys = ("mean_depth", "nodes_per_second", "longest_move")
    assert [by_name(results)["bot"][key] for key in keys] == expected
    assert by_name(results)["greedy"]["mean_depth"] is None
    execute("DELETE FROM efforts")  # as in a database of the first release
    assert [by_name(outflank_json("report"))["bot"][key] for key in keys] == expected


@pytest.mark.slow
def test_a_games_report_and_json_lines_have_every_detail(results):
    game = outflank_json("report", "--game", 1)
    first, move = game["thinking"][0], game["moves"][16:18]
    assert game["opening"] == 8 and first["seconds"] > 0
    assert first | {"seconds": 0} == dict(number=9, seconds=0, score=1.5, depth=8, nodes=1000, line=move)  # noqa: C408
    assert ["+1.5", "8", "1,000", move] in [
        line.split()[-4:] for line in outflank("report", "--game", 1).stdout.splitlines()
    ]
    outflank("export", "-o", "games.jsonl")
    outflank("convert", "games.jsonl", "-o", "again.jsonl")
    lines = Path("again.jsonl").read_text()
    assert lines == Path("games.jsonl").read_text()
    assert json.loads(lines.splitlines()[0])["thinking"] == game["thinking"]


@pytest.mark.parametrize(
    ("file", "words"), [("g.sgf", "C[depth 8, 1,000 nodes"), ("g.ggf", "/1.5/"), ("g.pgn", "{+1.50/8 ")]
)
def test_other_formats_hold_what_they_can(results, file, words):
    outflank("export", "-o", file)
    assert words in Path(file).read_text()
    assert [(game.opening, game.moves) for game in read_games(Path(file))] == [
        (8, game.played.moves) for game in stored_games()
    ]


def engine(then):
    source = (
        f"import sys, time\ninput()\nprint('f5', flush=True)\ninput()\nprint('thinking', flush=True)\n{then}"
    )
    return f'engine=exec:"{sys.executable}" {write("engine.py", source)}'


@pytest.mark.slow
@pytest.mark.parametrize("then", ["time.sleep(60)", "sys.exit(1)", "print('d4', flush=True); input()"])
def test_a_forfeit_has_the_engines_last_lines(then):
    ladder(engine(then), "greedy", "--games", 2, "--move-time", 1)
    lines = outflank_json("report", "--game", 1)["evidence"]["exchanges"].splitlines()
    said = [line.split(" s ", 1)[1] for line in lines]
    assert "time=1.000" in said[said.index("< thinking") - 1]


def test_a_python_agents_forfeit_has_its_last_messages():
    ladder(bot("return 'd4'"), "greedy", "--games", 2)
    exchanges = outflank_json("report", "--game", 1)["evidence"]["exchanges"]
    assert "> make move 9" in exchanges and exchanges.endswith("< d4")


@pytest.mark.slow
@pytest.mark.parametrize(
    "where", [[], pytest.param(["--cluster", "local:1"], marks=needs_module("distributed"))]
)
def test_the_trace_has_lines_and_messages(where):
    ladder(engine("print('d4\\x1b[2J', flush=True); input()"), "greedy", "--games", 2, "--trace", *where)
    (file,) = Path("outflank-logs").glob("*/trace.log")
    text = file.read_text()
    assert all(words in text for words in ("engine > ---", "engine < thinking", "> Start(", "< Ready("))
    assert "\x1b" not in text


def test_the_trace_is_bounded_and_keeps_the_newest_lines(monkeypatch):
    monkeypatch.setattr(trace, "TRACE_BYTES", 1000)
    written = trace.Trace(Path("logs"))
    for number in range(1000):
        written.write(f"line {number} 100%s")
    written.close()
    assert sum(file.stat().st_size for file in Path("logs").iterdir()) <= 2000
    assert written.path.read_text().endswith("line 999 100%s\n")
