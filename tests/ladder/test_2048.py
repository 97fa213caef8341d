"""Events of 2048."""

import csv
import json
import statistics
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest

from outflank.games.registry import open_rules
from outflank.games.terms import Termination
from outflank.results.game import PlayedGame, SeatResult, StoredGame, Thinking
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.support import system
from tests.games.twenty48.support import GAME
from tests.support import (
    bot,
    by_name,
    execute,
    ladder,
    needs_module,
    needs_sandbox,
    outflank,
    outflank_json,
    outline,
    refusal,
    stored_games,
    write,
)


def new_tiles(game):
    return [move for move in game.played.moves if move > 3]


@pytest.mark.slow
def test_agents_play_the_same_games_and_the_report_compares_them():
    results = ladder("a=expectimax:depth=0", "b=expectimax:depth=0", "greedy", "random", *GAME, "--games", 5)
    games, standings = stored_games(), by_name(results)
    assert [game.played.moves for game in games[:5]] == [game.played.moves for game in games[5:10]]
    assert [new_tiles(game)[:2] for game in games[:5]] == [new_tiles(game)[:2] for game in games[15:]]
    assert len({game.played.moves for game in games[:5]}) == 5
    ends = [open_rules("2048").state_after(None, game.played.moves) for game in games]
    scores = [end.score for end in ends]
    assert standings["random"]["mean_score"] == pytest.approx(statistics.mean(scores[15:]))
    assert standings["a"]["tile_rates"] == {
        str(2**rank): sum(max(end.tiles) >= 2**rank for end in ends[:5]) / 5 for rank in range(1, 18)
    }
    leads = {(lead["agent"], lead["other"]): lead for lead in results["differences"]}
    gaps = np.subtract(scores[:5], scores[15:]).tolist()
    assert (len(leads), leads["a", "b"]["mean"], leads["a", "b"]["error"]) == (6, 0, 0)
    assert leads["a", "random"]["mean"] == pytest.approx(statistics.mean(gaps))
    assert leads["a", "random"]["error"] == pytest.approx(2.776445 * statistics.stdev(gaps) / 5**0.5)
    text = outflank("report", "--csv", "out.csv").stdout + outflank("report").stdout
    assert "a against b: +0.0 +/- 0.0 a game, on the same 5 seeds" in text
    assert "Moves/s" in text
    with Path("out.csv").open(encoding="utf-8-sig") as rows:
        assert next(csv.DictReader(rows))["reached 64"] == "1"


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        ("--batch", 3),
        pytest.param(("--sandbox",), marks=needs_sandbox),
        pytest.param(("--cluster", "local:1"), marks=needs_module("distributed")),
    ],
)
def test_the_games_are_the_same_however_they_are_run(options):
    agents = ("expectimax:depth=0", "random", *GAME, "--games", 3)
    usual, other = ladder(*agents, "--db", "usual.db"), ladder(*agents, *options)
    assert outline() == outline("usual.db")
    assert [s["tile_rates"] for s in other["standings"]] == [s["tile_rates"] for s in usual["standings"]]


@pytest.mark.slow
def test_a_resumed_event_and_an_added_agent_get_the_same_games():
    ladder(bot(""), *GAME, "--games", 4)
    whole = outline()
    execute("DELETE FROM games WHERE number IN (2, 4)")
    outflank("resume", "--port", 0)
    assert outline() == whole
    added = outflank_json("add", bot("", "twin.py"), "--port", 0)
    assert added["differences"] == [{"agent": "bot", "other": "twin", "games": 4, "mean": 0, "error": 0}]


@pytest.mark.slow
def test_a_forfeit_keeps_the_score_and_the_tile_so_far():
    stuck = bot("if turn.position.score > 100: return 'sideways'", "stuck.py")
    words = bot("return str(turn.legal_moves[-1]).upper()", "words.py")
    results = ladder(stuck, words, write("left.py", "def choose(turn): return 'left'"), *GAME, "--games", 2)
    standings, reasons = by_name(results), {f["agent"]: f["reason"] for f in results["forfeits"]}
    assert 100 < standings["stuck"]["mean_score"] < 200
    assert (standings["stuck"]["tile_rates"]["8"], standings["words"]["forfeits"]) == (1, 0)
    assert reasons["left"] == "played left, which moves no tile"
    assert "which is not up, left, right or down" in reasons["stuck"]


@pytest.mark.slow
def test_a_program_plays_by_lines():
    program = """
        import sys
        for line in sys.stdin:
            _, board, legal, *_ = line.split("\\t")
            assert len(board.replace("/", " ").split()) == 16
            print(legal.split()[0], flush=True)
        """
    results = ladder(
        f"program=exec:{system.quoted(sys.executable)} {write('p.py', program)}", bot(""), *GAME, "--games", 2
    )
    assert (results["forfeits"], results["differences"][0]["mean"]) == ([], 0)


@pytest.mark.slow
def test_games_start_from_the_boards_of_an_openings_file():
    spy = bot("assert turn.start.tiles[0] == 32768", "spy.py")
    results = ladder(
        spy, "expectimax:depth=1", *GAME, "--games", 1, "--openings", write("b.txt", "FF12000000000000")
    )
    assert (results["forfeits"], by_name(results)["expectimax:depth=1"]["tile_rates"]["65536"]) == ([], 1)
    outflank("export", "-o", "a.jsonl")
    outflank("convert", "a.jsonl", "-o", "b.jsonl")
    assert Path("a.jsonl").read_text() == Path("b.jsonl").read_text()
    assert json.loads(Path("a.jsonl").read_text().splitlines()[0])["start"] == "FF12000000000000"


@pytest.mark.slow
def test_what_needs_two_players_or_another_game_is_refused_by_name():
    for words, cause in {
        ("ladder", "random", "--anchor", "random"): "--anchor needs two players",
        ("ladder", "random", "--format", "swiss"): "--format swiss needs two players",
        ("match", "random", "greedy"): "a match needs a game for two players",
        ("ladder", "alphabeta"): "for 2048 are random, greedy, mcts, expectimax, champion and llm",
        ("ladder", "champion:tables=huge", "--port", 0): "tables must be small, large or none",
        ("study", "depth", "expectimax", "--depths", "x"): "--depths needs one depth or more",
        ("engine", "greedy", "--protocol", "gtp"): "2048 is served with --protocol http",
    }.items():
        assert cause in refusal(*words, *GAME)


@pytest.mark.slow
def test_the_first_agent_and_the_demo_need_no_tables(no_tables):
    outflank("new", "mine.py", *GAME)
    outflank("check", "mine.py", *GAME)
    standings = outflank_json("demo", *GAME, "--games", 1, "--seed", 1, "--port", 0)["standings"]
    assert [standing["name"][:10] for standing in standings[:2]] == ["expectimax", "expectimax"]
    write("event.toml", 'rules = 2048\ngames = 3\nagents = ["mine.py", "random"]')
    assert ladder("--config", "event.toml")["standings"][0]["name"] == "mine"


def test_a_game_of_30000_moves_is_stored_in_under_100_kb():
    ladder("random", *GAME, "--games", 1)
    rng, before = Random(1), Path("outflank.db").stat().st_size
    moves = bytes([4, 6, *(move for _ in range(30_000) for move in (rng.randrange(4), rng.randrange(4, 36)))])
    played = PlayedGame(None, moves, Termination.NORMAL, [SeatResult(1, 1, 30_000)], referee_moves=30_002)
    played.times = [10 ** rng.uniform(-5, 0) for _ in range(30_000)]
    played.thinking = [(ply, Thinking(rng.random(), 5, 10**6)) for ply in range(2, 60_002, 2)]
    with Database(Path("outflank.db")) as database:
        StoredEvent(database).games.add([StoredGame(2, (0,), played)])
    assert 40_000 < Path("outflank.db").stat().st_size - before < 100_000
    stored = stored_games()[1].played
    assert (stored.moves, stored.thinking) == (moves, played.thinking[-200:])
    assert stored.times == pytest.approx(played.times, rel=0.1)
