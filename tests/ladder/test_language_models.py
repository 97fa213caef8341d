"""Whole events with agents whose moves come from a service."""

import json
import threading
import time
from pathlib import Path

import pytest

from outflank.store.database import Database
from outflank.store.event import StoredEvent
from tests.chat_server import TOKENS, chat_server, error, first_legal
from tests.support import (
    EXAMPLES,
    KILL,
    bot,
    by_name,
    eventually,
    ladder,
    needs_module,
    needs_sandbox,
    outflank,
    outflank_json,
    refusal,
    started,
    stop,
    stored_games,
    write,
)

pytestmark = [needs_module("openai"), pytest.mark.slow]
KEY = "sk-planted-0123456789"
FIXED = ("--seed", 1, "--port", 0)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with chat_server() as server:
        yield server


def moves_of_the_model():
    return sum(game.played.seats[game.players.index(0)].moves for game in stored_games())


def saved_answers():
    with Database(Path("outflank.db")) as database:
        games = StoredEvent(database).games.unfinished()
    return sum(move.explanation is not None for moves in games.values() for move in moves)


def test_reasoning_tokens_and_illegal_answers_are_kept_and_the_key_is_not(server):
    server.answer = lambda r: (
        f"<b>Not {r.key}\x1b[2J " + ("a" * 9000 if r.tries == 1 else f"\n{first_legal(r)}")
    )
    done = outflank("match", f"llm:model=tiny,url={server.url}", "random", "--games", 2, "--trace", *FIXED)
    assert "Tokens" in outflank("report").stdout
    own, moves = by_name(outflank_json("report"))["tiny"], moves_of_the_model()
    assert (own["tokens"], own["illegal_answers"], own["forfeits"]) == (2 * TOKENS * moves, moves, 0)
    outflank("export", "-o", "games.jsonl")
    outflank("convert", "games.jsonl", "-o", "again.jsonl")
    entries = json.loads(Path("again.jsonl").read_text().splitlines()[0])["thinking"]
    reasoning = next(entry["reasoning"] for entry in entries if entry.get("tokens") == 2 * TOKENS)
    assert (
        len(reasoning) == 4000 and reasoning.startswith("<b>Not [key]\\x1b") and "Final answer" in reasoning
    )
    files = [file for file in Path().rglob("*") if file.is_file()]
    assert any(file.name == "trace.log" for file in files)
    assert (
        not any(KEY.encode() in file.read_bytes() for file in files) and KEY not in done.stdout + done.stderr
    )
    summary = outflank("analyze", "--summary", "--depth", 2, "--exact", 6).stdout
    assert "tiny" in summary and "random" in summary


def test_a_forfeit_costs_one_game_and_the_others_go_on(server):
    server.answer = lambda request: "No." if "You are White" in request.prompt else first_legal(request)
    results = ladder(server.spec("retries=1"), "random", "--games", 8)
    own = by_name(results)["model"]
    assert (own["games"], own["forfeits"], own["illegal_answers"]) == (8, 4, 8)
    assert own["tokens"] == TOKENS * len(server.requests) == TOKENS * (moves_of_the_model() + 8)
    assert {forfeit["termination"] for forfeit in results["forfeits"]} == {"illegal"}
    assert "Reply: No." in outflank("report", "--game", 2).stdout
    server.answer = first_legal
    assert "It wrote:\nLet me think." in outflank("debug", "--game", 2).stderr


def test_a_grading_says_that_its_baseline_forfeited(server):
    server.answer = lambda request: "No."
    bot("", "class/ana.py")
    rubric = (
        f'[[baselines]]\nspec = "llm:model=tiny:8b,url={server.url}"\ngames = 2\nneeds = 0.5\npoints = 10'
    )
    done = outflank(
        "grade", "--submissions", "class", "--config", write("rubric.toml", rubric), "--no-sandbox", *FIXED
    )
    assert "The baseline tiny:8b forfeited 2 games" in done.stdout + done.stderr


def test_many_games_wait_at_once(server):
    everyone = threading.Barrier(64, timeout=60)
    server.answer = lambda request: (request.number <= 64 and everyone.wait(), first_legal(request))[1]
    results = ladder(server.spec(), "random", "--games", 64, "-j", 1, "--rules", EXAMPLES / "connect_four.py")
    assert (results["games"], results["forfeits"], everyone.broken) == (64, [], False)


def test_outages_and_slow_answers_cost_no_game(server):
    times = {}

    def answer(request):
        times[request.number] = time.monotonic()
        time.sleep({7: 3, 9: 0.7}.get(request.number, 0))
        return {3: error(429, Retry_After=1), 5: error(500)}.get(request.number) or first_legal(request)

    server.answer = answer
    clocks = ("--hang-timeout", 0.5, "--move-time", 0.5, "--margin", 0.1)
    done = outflank("match", server.spec("timeout=2"), "random", "--games", 2, "-j", 1, *clocks, *FIXED)
    assert "model is unavailable, so its games wait" in done.stderr and times[4] - times[3] >= 1
    assert (
        server.requests[2].body == server.requests[3].body
        and len(server.requests) == moves_of_the_model() + 3
    )
    assert [game.played.termination for game in stored_games()] == ["normal", "normal"]


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (error(503), "has been unavailable"),
        (error(429, Retry_After=3600), "3,600 s"),
        (error(401), "refuses the key"),
    ],
)
def test_a_long_outage_stops_the_event_and_it_goes_on_from_the_same_moves(server, failure, words):
    server.answer = lambda request: first_legal(request) if request.number <= 20 else failure
    said = refusal("match", server.spec(), "random", "--games", 4, "--outage-timeout", 1, *FIXED)
    assert words in said and "outflank resume" in said and (stored_games(), saved_answers()) == ([], 20)
    server.answer, server.requests = first_legal, []
    own = by_name(outflank_json("resume", "--port", 0))["model"]
    assert len(server.requests) == moves_of_the_model() - 20 and saved_answers() == 0
    assert (own["games"], own["forfeits"], own["tokens"]) == (4, 0, TOKENS * moves_of_the_model())


@pytest.mark.parametrize("others", [("alphabeta:depth=1",), ("--rules", "2048")])
def test_a_killed_event_does_not_pay_again(server, others):
    field = (server.spec(), *others, "--games", 2)
    ladder(*field, "--db", "whole.db")
    paid, is_killed = len(server.requests), threading.Event()
    server.answer, server.requests = lambda r: (r.number <= 30 or is_killed.wait(60), first_legal(r))[1], []
    with started("ladder", *field, *FIXED) as runner:
        eventually(lambda: len(server.requests) > 30 and saved_answers() == 30)
        stop(runner, KILL)
    is_killed.set()
    server.answer, server.requests = first_legal, []
    outflank("resume", "--port", 0)
    assert len(server.requests) == paid - 30
    for resumed, whole in zip(stored_games(), stored_games("whole.db"), strict=True):
        assert (resumed.played.moves, resumed.played.explanations) == (
            whole.played.moves,
            whole.played.explanations,
        )


def test_a_cap_on_tokens(server):
    said = refusal("match", server.spec(), "random", "--games", 4, "--token-cap", 50 * TOKENS, *FIXED)
    paid = len(server.requests)
    assert "higher --token-cap" in said and 50 <= paid == saved_answers() < 54
    assert "higher --token-cap" in refusal("resume", "--port", 0) and len(server.requests) == paid
    results = outflank_json("resume", "--token-cap", 10**6, "--port", 0)
    assert (results["games"], len(server.requests)) == (4, moves_of_the_model())


def test_an_opponent_that_breaks_a_batch_costs_no_answer_twice(server):
    crasher = bot("if len(turn.moves) > 20 and not os.path.exists('once'): open('once', 'w'); os._exit(1)")
    results = ladder(server.spec(), crasher, "--games", 4, "--batch", 4, "-j", 1)
    assert results["forfeits"] == [] and len(server.requests) <= moves_of_the_model() + 4


@pytest.mark.parametrize("failure", [error(401), error(404, "no such model")])
def test_a_wrong_key_or_model_stops_the_event_before_it_starts(server, failure):
    server.on_trial = lambda request: failure
    assert f"model cannot start: {server.url} answered {failure.status}" in refusal(
        "match", server.spec(), "random"
    )
    assert not (server.requests or Path("outflank.db").exists())


def test_a_key_among_the_options_is_refused_and_not_repeated(server):
    said = refusal("match", f"llm:model=tiny,url={server.url},api_key={KEY}", "random")
    assert "unknown option 'api_key'" in said and KEY not in said and not Path("outflank.db").exists()


FLAKY = """
    import itertools, outflank
    calls = itertools.count()
    def call(every):
        if next(calls) % every == 0:
            raise outflank.Unavailable("no GPU", retry_after=0)
    class Flaky(outflank.Agent):
        def __init__(self):
            call(2)
        def choose(self, turn):
            call(20)
            return turn.legal_moves[0]
"""


@pytest.mark.parametrize("more", [(), ("--debug",), ("--batch", 2)])
def test_a_trusted_agent_can_be_unavailable(more):
    done = outflank("match", write("flaky.py", FLAKY), "random", "--games", 2, *more, *FIXED)
    assert "flaky is unavailable, so its games wait: no GPU" in done.stderr
    assert [game.played.termination for game in stored_games()] == ["normal", "normal"]


@needs_sandbox
def test_a_baseline_reaches_its_server_and_students_reach_nothing(server):
    bot("raise outflank.Unavailable()", "class/ana.py", top="import outflank")
    bot(f"socket.create_connection(('127.0.0.1', {server.server_port}))", "class/bo.py", top="import socket")
    bot(
        "assert 'OPENAI_API_KEY' not in os.environ\nreturn outflank.Choice(turn.legal_moves[0], tokens=10**9)",
        "class/cy.py",
        top="import outflank",
    )
    results = ladder(
        "--submissions", "class", "--baseline", server.spec(), "--games", 2, "--token-cap", 10**6, "--sandbox"
    )
    standings = by_name(results)
    assert [standings[name]["forfeits"] for name in ("ana", "bo", "cy", "model")] == [2, 2, 0, 0]
    assert (standings["cy"]["tokens"], standings["model"]["tokens"]) == (0, TOKENS * len(server.requests))
