"""Events of games for several players, and of games with hidden information."""

import json
from collections import Counter
from pathlib import Path

import pytest

from tests.support import (
    EXAMPLES,
    INTERRUPT,
    RANDOM_BOT,
    by_name,
    game_file,
    ladder,
    needs_module,
    needs_sandbox,
    outflank,
    outflank_json,
    outline,
    refusal,
    stop_after,
    stored_games,
    write,
)
from tests.web.support import invite, serving

pytestmark = pytest.mark.slow

BOLD = "def choose(turn):\n    return turn.legal_moves[-1]\n"
SHY = "def choose(turn):\n    return turn.legal_moves[0]\n"
# Kuhn's equilibrium with alpha = 1/3: the chance of a bet, by the card and the betting so far.
EQUILIBRIUM = """
    BETS = {"0": 1 / 3, "1": 0, "2": 1, "0pb": 0, "1pb": 2 / 3, "2pb": 1,
            "0p": 1 / 3, "1p": 0, "2p": 1, "0b": 0, "1b": 1 / 3, "2b": 1}

    def choose(turn):
        return "Bet" if turn.rng.random() < BETS[turn.view] else "Pass"
"""


def seats_held(entrant):
    return Counter(
        seat for game in stored_games() for seat, player in enumerate(game.players) if player == entrant
    )


@needs_module("pyspiel")
def test_kuhn_pokers_equilibrium_gives_the_first_seat_its_value():
    write("kuhn.py", EQUILIBRIUM)
    results = ladder(
        "a=kuhn.py", "b=kuhn.py", "--rules", "openspiel:kuhn_poker", "--games", 20_000, "--batch", 64
    )
    first = results["seats"][0]
    assert abs(first["mean"] + 1 / 18) < first["error"] < 1 / 36 and results["warnings"] == []


def test_a_round_robin_ranks_by_finishing_order_and_exports_by_seat():
    agents = write("shy.py", SHY), "random", write("bold.py", BOLD), "b=random"
    results = ladder(*agents, "--rules", game_file("sealed.py"), "--games", 20)
    standings = results["standings"]
    assert (results["games"], standings[0]["name"], standings[-1]["name"]) == (84, "bold", "shy")
    assert standings[0]["mean_score"] - standings[-1]["mean_score"] == pytest.approx(3, abs=0.7)
    assert standings[0]["elo"] > standings[0]["elo_error"] and seats_held(2) == {0: 21, 1: 21, 2: 21}
    outflank("export", "-o", "games.jsonl", "--agent", "bold", "--result", "win")
    records = list(map(json.loads, Path("games.jsonl").read_text().splitlines()))
    assert len(records) == standings[0]["wins"]
    assert all(own["scores"][own["players"].index("bold")] == max(own["scores"]) for own in records)
    details = outflank_json("report", "--game", records[0]["id"].partition("-")[2])
    assert (details["players"], details["scores"]) == (records[0]["players"], records[0]["scores"])
    outflank("report", "--csv", "table.csv", "--html", "page.html")
    assert "mean_place" in Path("table.csv").read_text() and "Mean place" in Path("page.html").read_text()


def test_sixteen_seats_are_shared_evenly_by_two_agents():
    results = ladder(
        "random", write("bold.py", BOLD), "--rules", game_file("race.py") + ":player_count=16", "--games", 1
    )
    assert (results["games"], results["standings"][0]["name"]) == (16, "bold")
    assert seats_held(0) == seats_held(1) == dict.fromkeys(range(16), 8)


def test_mcts_plays_for_its_own_score():
    results = ladder(
        "random", "mcts:playouts=40", "--rules", game_file("race.py") + ":player_count=3", "--games", 12
    )
    assert results["standings"][0]["name"].startswith("mcts") and results["standings"][0]["score"] > 0.6


def test_the_games_follow_from_the_seed_however_they_are_played():
    arguments = (
        "random",
        "b=random",
        "c=random",
        "--rules",
        EXAMPLES / "prizes.py",
        "--games",
        30,
        "--seed",
        1,
    )
    ladder(*arguments, "--db", "whole.db", "-j", 1, "--batch", 7)
    stop_after(5, INTERRUPT, "ladder", *arguments)
    outflank("resume", "--port", 0)
    assert outline() == outline("whole.db")
    outflank("match", "random", "b=random", *arguments[3:], "--db", "two.db", "--port", 0)
    outflank("match", "random", "b=random", *arguments[3:], "--db", "debug.db", "--port", 0, "--debug")
    assert outline("two.db") == outline("debug.db")


def test_a_forfeit_comes_last_and_debug_shows_the_view():
    write("wrong.py", "def choose(turn):\n    return turn.position\n")
    results = ladder("wrong.py", "random", "b=random", "--rules", game_file("sealed.py"), "--games", 3)
    assert [game.played.places for game in stored_games()] == [(3, 1, 1), (1, 1, 3), (1, 3, 1)]
    assert [(met["opponent"], met["wins"]) for met in results["crosstable"]] == [("wrong", 3), ("wrong", 3)]
    said = outflank("debug", "--game", 2, code=1, agent_raises=True).stderr
    assert 'as Seat 2:\n{"secret"' in said and "use turn.view" in said
    assert "It had seat 0" in outflank("check", "wrong.py", "--rules", "sealed.py", code=1).stdout


def test_the_hooks_are_told_the_seat_and_the_result():
    source = """
        import json, outflank
        class Noting(outflank.Agent):
            def start_game(self, game):
                self.start = [game.seat, game.players, game.color, game.start]
            def choose(self, turn):
                return turn.legal_moves[0]
            def end_game(self, game):
                with open(f"{game.seat}.json", "w") as file:
                    json.dump([*self.start, game.places, game.scores, game.margin, game.moves, game.view], file)
    """
    ladder(write("noting.py", source), "random", "b=random", "--rules", game_file("sealed.py"), "--games", 3)
    played = stored_games()[1].played
    result = [
        list(played.places),
        list(played.scores),
        played.scores[2],
        [],
        {"secret": played.moves[2], "raises": 0},
    ]
    assert json.loads(Path("2.json").read_text()) == [2, ["random", "b", "noting"], None, None, *result]


def test_where_all_score_alike_the_mean_score_ranks():
    agents = write("shy.py", SHY), write("bold.py", BOLD), "random"
    results = ladder(
        *agents, "--rules", game_file("sealed.py") + ":player_count=2,together=true", "--games", 100
    )
    assert [(own["name"], own["elo"]) for own in results["standings"]] == [
        ("bold", None),
        ("random", None),
        ("shy", None),
    ]
    assert (results["ranked_by"], results["crosstable"]) == ("score", [])
    outflank("report", "--html", "page.html")
    assert "Mean scores, with 95% intervals" in Path("page.html").read_text()


def test_an_adaptive_event_keeps_to_its_total_and_takes_a_newcomer():
    flags = ("--rules", game_file("race.py") + ":player_count=3", "--format", "adaptive", "--total-games", 62)
    assert ladder(*(f"{name}=random" for name in "abcd"), *flags)["games"] == 60
    results = outflank_json("add", write("bold.py", BOLD), "--port", 0)
    assert (results["games"], results["games_left"], results["standings"][0]["name"]) == (78, 0, "bold")


@pytest.mark.parametrize("options", ["player_count=4", "player_count=3,together=true"])
def test_a_class_is_graded_against_a_baseline_in_the_other_seats(options):
    write("class/bold.py", BOLD), write("class/shy.py", SHY), game_file("sealed.py")
    rubric = f"""
        rules = "sealed.py:{options}"
        games = 23
        seed = 1
        [[baselines]]
        spec = "random"
        needs = 0.6
        points = 10
    """
    flags = ("--config", write("rubric.toml", rubric), "--feedback", "pages", "--no-sandbox", "--port", 0)
    students = outflank_json("grade", "--submissions", "class", *flags)["students"]
    assert [(s["name"], s["points"], s["baselines"][0]["games"], s["problem"]) for s in students] == [
        ("bold", 10, 24, None),
        ("shy", 0, 24, None),
    ]
    assert "10 of 10 points" in Path("pages/bold.html").read_text(encoding="utf-8")


def test_late_work_is_not_graded_on_the_deals_that_feedback_has_shown():
    write("class/early.py", SHY), write("late/late.py", SHY)
    prizes = EXAMPLES / "prizes.py"
    rubric = f"rules = '{prizes}'\ngames = 3\n[[baselines]]\nspec = 'random'\nneeds = 0.6\npoints = 10"
    outflank(
        "grade",
        "--submissions",
        "class",
        "--config",
        write("rubric.toml", rubric),
        "--no-sandbox",
        "--port",
        0,
    )
    outflank("add", "--submissions", "late", "--port", 0)
    deals = [tuple(game.played.moves[:15]) for game in stored_games()]
    assert deals[0] == deals[1] == deals[2] != deals[3] == deals[4] == deals[5]


def test_check_tries_an_agent_on_many_deals():
    source = """
        seen = set()

        def choose(turn):
            seen.add(str(turn.view))
            assert len(seen) < 30, "an unusual hand"
            return turn.legal_moves[0]
    """
    done = outflank("check", write("rare.py", source), "--rules", EXAMPLES / "prizes.py", code=1)
    assert "FAIL  more games: AssertionError: an unusual hand" in done.stdout


def test_partners_in_every_game_are_not_told_apart():
    rules = game_file("sealed.py") + ":player_count=2,together=true"
    results = ladder(write("shy.py", SHY), "random", "--rules", rules, "--games", 4)
    assert "partners in every game" in results["warnings"][0]


@needs_sandbox
@needs_module("starlette")
def test_uploads_take_a_seat():
    ladder("random", "b=random", "c=random", "--rules", game_file("sealed.py"), "--games", 3)
    token = invite("ana")
    with serving("--uploads") as site:
        assert site.settled(token, site.upload(token, RANDOM_BOT))["state"] == "entered"
        assert by_name(site.idle_results())["ana"]["games"] == 9
        for page in ("", "/games?agent=ana&result=win", "/crosstable", "/agent?name=ana", "/games/4"):
            assert site.page(f"/events/1{page}").status == 200


@pytest.mark.parametrize(("arguments", "words"), [
    (("ladder", "random", "b=random", "--format", "swiss"), "--format swiss needs two players, and sealed.py has 3"),
    (("ladder", "random", "b=random", "--format", "knockout"), "needs two players"),
    (("match", "random", "b=random", "--sprt", "0,5"), "--sprt needs two players"),
    (("server",), "needs two players"),
    (("ladder", "random", "mcts"), "mcts plays only games without hidden information"),
    (("ladder", "random", "--openings", "sealed.py"), "takes no file of openings"),
    (("ladder", "remote:a", "remote:b"), "a remote agent can take only one"),
    (("ladder", "random", "--baseline", "remote:a"), "a would take 2 seats"),
    (("play", "--seat", 3), "has the seats 0 to 2"),
])  # fmt: skip
def test_what_cannot_be_done_is_refused(arguments, words):
    assert words in refusal(*arguments, "--rules", game_file("sealed.py"))


def test_an_sprt_decides_a_hidden_game_for_two():
    flags = ("--rules", game_file("sealed.py") + ":player_count=2", "--sprt", "0,50", "-j", 1, "--port", 0)
    results = outflank_json("match", write("bold.py", BOLD), "random", *flags)
    assert results["sprt"]["result"] == "passed" and results["games"] <= 256
