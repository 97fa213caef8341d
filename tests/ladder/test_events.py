import json
import os
from collections import Counter
from pathlib import Path

import pytest

import outflank as package
from outflank import Color, Game
from tests.support import (
    EXAMPLES,
    RANDOM_BOT,
    by_name,
    ladder,
    outflank,
    outflank_json,
    outline,
    refusal,
    started,
    stored_games,
    write,
)


@pytest.mark.slow
def test_a_round_robin_from_start_to_export():
    results = ladder("random", "greedy", "deep=alphabeta:depth=4", "--games", 8, "--seed", 1)
    assert (results["games"], results["distinct_games"], results["standings"][0]["name"]) == (24, 24, "deep")
    assert outflank_json("report") == results
    for name in ("games.jsonl", "games.txt"):
        outflank("export", "-o", name)
    lines = [json.loads(line) for line in Path("games.jsonl").read_text().splitlines()]
    assert Path("games.txt").read_text().split() == [line["moves"] for line in lines]
    for line in lines:
        game = Game(moves=line["moves"])
        assert (line["winner"], line["margin"]) == (game.winner, game.position.margin(Color.BLACK))
    wins = Counter(line[line["winner"]] for line in lines if line["winner"])
    assert {name: standing["wins"] for name, standing in by_name(results).items()} == {
        n: wins[n] for n in by_name(results)
    }
    for odd, even in zip(lines[::2], lines[1::2], strict=True):
        assert (odd["black"], odd["white"], odd["moves"][:16]) == (
            even["white"],
            even["black"],
            even["moves"][:16],
        )


@pytest.mark.slow
def test_one_seed_gives_the_same_games_at_any_width():
    agents = (
        write("bot.py", RANDOM_BOT),
        EXAMPLES / "batched.py",
        "hash-history:depth=3",
        "champion:depth=4",
    )
    outlines = []
    for options in (["-j", 1], ["-j", 2, "--batch", 5]):
        ladder(*agents, "--games", 6, "--seed", 7, *options)
        outlines.append(outline())
    assert outlines[0] == outlines[1]


def test_another_seed_gives_other_games():
    first, second = (
        package.run_ladder(["random", "greedy"], games=2, seed=seed, port=0) and outline() for seed in (1, 2)
    )
    assert first != second


def test_repeated_games_are_counted_and_warned_of():
    write("first.py", "def choose(turn): return turn.legal_moves[0]")
    write("last.py", "def choose(turn): return turn.legal_moves[-1]")
    results = ladder("first.py", "last.py", "--games", 40, "--openings", "none")
    assert results["distinct_games"] <= 2
    assert "too narrow" in results["warnings"][0]


def test_a_gauntlets_opponents_get_the_same_openings():
    ladder("greedy", "a=random", "b=random", "--format", "gauntlet", "--games", 4)
    games = stored_games()
    assert [set(game.players) for game in games] == [{0, 1}] * 4 + [{0, 2}] * 4
    assert [game.played.moves[:8] for game in games[:4]] == [game.played.moves[:8] for game in games[4:]]


@pytest.mark.slow
def test_a_new_version_runs_the_gauntlet_again():
    ladder(write("mine.py", RANDOM_BOT), "greedy", "random", "--format", "gauntlet", "--games", 2)
    for version in (2, 3):
        results = outflank_json("add", write("mine.py", f"{RANDOM_BOT}# {version}\n"), "--port", 0)
    games = {name: standing["games"] for name, standing in by_name(results).items()}
    assert games == {"mine": 4, "mine-v2": 4, "mine-v3": 4, "greedy": 6, "random": 6}


def test_swiss_has_no_rematch_and_no_second_bye():
    results = ladder(
        *(f"{name}=random" for name in "abcde"), "--format", "swiss", "--rounds", 4, "--games", 2
    )
    meetings = Counter(frozenset(game.players) for game in stored_games())
    assert (len(meetings), set(meetings.values())) == (8, {2})
    assert sorted(standing["games"] for standing in results["standings"]) == [6, 6, 6, 6, 8]
    assert sum(standing["points"] for standing in results["standings"]) == 12


@pytest.mark.slow
def test_a_knockout_leaves_the_strongest():
    results = ladder(
        "a=random",
        "b=random",
        "c=random",
        "d=random",
        "top=td",
        "--format",
        "knockout",
        "--games",
        4,
        "--seed",
        1,
    )
    assert (results["games"], results["standings"][0]["name"], results["standings"][0]["points"]) == (
        16,
        "top",
        3,
    )


@pytest.mark.slow
@pytest.mark.parametrize(("agents", "cap", "code", "result"), [
    (("alphabeta:depth=3", "random"), 2000, 0, "passed"),
    (("random", "alphabeta:depth=3"), 2000, 1, "failed"),
    (("random", "random"), 2, 3, "undecided"),
])  # fmt: skip
def test_the_sprts_verdict_is_the_exit_code(agents, cap, code, result):
    sprt = outflank_json(
        "match", *agents, "--sprt", "0,50", "--games", cap, "--seed", 1, "--port", 0, code=code
    )["sprt"]
    assert (sprt["result"], sprt["model"]) == (result, "normalized")
    assert outflank_json("report")["sprt"] == sprt
    assert sum(sprt["pentanomial"]) < 100


@pytest.mark.slow
def test_a_standing_ladder_plays_only_what_is_new():
    write("club/one.py", RANDOM_BOT)
    ladder("club", "greedy", "random", "--games", 2)
    before = outline()
    outflank("withdraw", "random")
    write("club/two.py", RANDOM_BOT)
    assert outflank_json("add", "club")["games"] == 6 + 4
    write("club/one.py", f"{RANDOM_BOT}# improved\n")
    standings = by_name(outflank_json("add", "club"))
    assert outline()[:6] == before
    assert {name: (s["games"], s["status"]) for name, s in standings.items()} == {
        "one": (6, "withdrawn"), "one-v2": (4, "active"), "two": (6, "active"), "greedy": (8, "active"),
        "random": (4, "withdrawn"),
    }  # fmt: skip
    assert standings["one"]["file_hash"] != standings["one-v2"]["file_hash"]


@pytest.mark.slow
def test_export_picks_an_agents_losses():
    losses = by_name(ladder("greedy", "random", "td:depth=1", "--games", 6))["greedy"]["losses"]
    outflank("export", "--agent", "greedy", "--result", "loss", "-o", "lost.jsonl")
    lines = [json.loads(line) for line in Path("lost.jsonl").read_text().splitlines()]
    assert [line[Color(line["winner"]).opponent] for line in lines] == ["greedy"] * losses != []
    assert "Did you mean 'greedy'" in refusal("export", "--agent", "gredy", "-o", "lost.jsonl")


@pytest.mark.slow
def test_an_agent_that_loses_every_game_is_only_bounded():
    write("never.py", "def choose(turn): pass")
    results = ladder("never.py", "greedy", "random", "--games", 40)
    best, second, never = results["standings"]
    assert [standing["elo_bound"] for standing in results["standings"]] == [None, None, "upper"]
    assert best["elo"] == pytest.approx(-second["elo"]) and best["elo_error"] < 70
    assert (0.5 < best["los"] < 1, second["los"] > 0.95, never["los"]) == (True, True, None)
    assert f"<{never['elo']:.0f}" in outflank("report").stdout


@pytest.mark.slow
@pytest.mark.parametrize(("arguments", "code"), [
    (["match", "greedy", "never.py", "--sprt", "0,200", "--port", 0], 0),
    (["check", "greedy"], 0),
    (["agents"], 141),
])  # fmt: skip
def test_a_closed_pipe_does_not_look_like_a_failure(arguments, code):
    write("never.py", "def choose(turn): pass")
    unread, pipe = os.pipe()
    os.close(unread)
    with started(*arguments, stdout=pipe, stderr=pipe, env=os.environ | {"PYTHONUNBUFFERED": "1"}) as process:
        os.close(pipe)
        assert process.wait() == code
