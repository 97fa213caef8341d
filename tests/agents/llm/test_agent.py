"""The agent by itself, against a server on loopback."""

import math
import threading
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from outflank import Game, OutflankError, Turn, Unavailable
from outflank.agents.interface import NoLegalAnswerError, turn_in
from outflank.agents.llm.agent import LanguageModel
from outflank.client.answers import choice_of
from outflank.games.registry import open_rules
from tests.chat_server import TOKENS, Raw, chat_server, completion, error, first_legal
from tests.support import EXAMPLES, free_port, needs_module, write

pytestmark = needs_module("openai")
KEY = "sk-planted-0123456789"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with chat_server() as server:
        yield server


def after_f5():
    game = Game()
    game.play("f5")
    return Turn.of(game)


def ask(server, *answers, **options):
    server.answer = lambda request: answers[request.number - 1]
    return LanguageModel("tiny", server.url, **options).choose(after_f5())


def test_the_prompt_and_what_is_sent_with_it(server):
    choice = ask(server, completion("I play d6.", reasoning_content="Hmm."), temperature=0.0)
    assert (choice.move, choice.reasoning, choice.tokens, choice.illegal_answers) == (
        43,
        "Hmm.\n\nI play d6.",
        TOKENS,
        0,
    )
    (request,) = server.requests
    assert (request.key, request.body["model"], set(request.body)) == (
        KEY,
        "tiny",
        {"model", "messages", "temperature"},
    )
    for part in ("Reversi", "You are White", "Black f5", "5 - - - X X X - -", "legal moves: f4, d6, f6"):
        assert part in request.prompt


def test_each_kind_of_bad_answer_is_sent_back_with_its_reason(server):
    bad = {
        "named a1, which flips no disc": "Final answer: a1",
        "named f5, which is on a square that is taken": "f5",
        "did not settle on one move": "Perhaps f4, or perhaps d6. " * 5000,
        "was empty": completion(None),
        "was cut off": completion("I play d6 unless", "length"),
        "did not settle": completion(None, refusal="I cannot help with that."),
    }
    choice = ask(server, *bad.values(), completion([{"type": "text", "text": "f6"}]), retries=6)
    assert (choice.move, choice.tokens, choice.illegal_answers) == (45, 7 * TOKENS, 6)
    messages = server.requests[-1].body["messages"]
    for reason, message in zip(bad, messages[2::2], strict=True):
        assert reason in message["content"] and "f4, d6, f6" in message["content"]
    assert max(len(message["content"]) for message in messages) < 2000


def test_no_move_is_chosen_for_a_model_that_names_none(server):
    with pytest.raises(NoLegalAnswerError, match="in 4 answers; the last named h8"):
        ask(server, "a1", "b1", "c1", "h8", "d6")
    assert len(server.requests) == 4


def test_an_outage_neither_grants_more_tries_nor_repeats_one(server):
    answers = ["a1", error(500), "b1", "d6"]
    server.answer = lambda request: answers[request.number - 1]
    agent = LanguageModel("tiny", server.url, retries=1)
    with pytest.raises(Unavailable):
        agent.choose(after_f5())
    with pytest.raises(NoLegalAnswerError):
        agent.choose(after_f5())
    assert [request.tries for request in server.requests] == [1, 2, 2]


@pytest.mark.parametrize(
    ("response", "retry_after", "words"),
    [
        (error(429, "slow down", Retry_After=7), 7, "429: slow down"),
        (error(429, Retry_After=7, retry_after_ms=250), 0.25, "429"),
        (error(429, Retry_After="soon"), None, "429"),
        (error(500, "oops"), None, "500: oops"),
        (Raw(502, "<html>Bad gateway</html>"), None, "Bad gateway"),
        (Raw(200, {"error": {"message": "overloaded"}}), None, "no chat completion"),
        (Raw(200, {"choices": []}), None, "no chat completion"),
        (completion("d6", "error"), None, "in the middle"),
        (error(429, "pay first", "insufficient_quota"), math.inf, "pay first"),
        (error(401, f"Incorrect key {KEY[:12]}***"), math.inf, "refuses the key in OPENAI_API_KEY"),
        (error(403, f"{KEY} may not\x1b[2J"), math.inf, "[key] may not\\x1b"),
        (error(404, "no such model"), math.inf, "no such model"),
    ],
)
def test_failures_of_the_service(server, response, retry_after, words):
    with pytest.raises(Unavailable) as raised:
        ask(server, response)
    assert raised.value.retry_after == retry_after and len(server.requests) == 1
    assert words in str(raised.value) and "planted" not in str(raised.value)


def test_outside_an_event_a_short_outage_is_waited_for(server):
    server.answer = lambda request: error(503) if request.number == 1 else "d6"
    assert choice_of(LanguageModel("tiny", server.url), after_f5()).move == 43


def test_a_date_to_retry_after(server):
    with pytest.raises(Unavailable) as raised:
        ask(server, error(503, Retry_After=formatdate(time.time() + 1000, usegmt=True)))
    assert 900 < raised.value.retry_after <= 1000


def test_a_hang_and_a_closed_port(server):
    is_over = threading.Event()
    server.answer = lambda request: is_over.wait(60) and "d6"
    with pytest.raises(Unavailable, match="did not answer in time"):
        LanguageModel("tiny", server.url, timeout=0.1).choose(after_f5())
    is_over.set()
    with pytest.raises(OutflankError, match="cannot reach"):
        LanguageModel("tiny", f"http://127.0.0.1:{free_port()}/v1").try_the_service()


def test_tokens_are_estimated_if_the_server_counts_none(server):
    choice = ask(server, Raw(200, {"choices": [{"message": {"content": "d6"}}]}))
    assert choice.tokens == math.ceil((len(server.requests[0].prompt) + 2) / 4)


def test_without_the_legal_moves_and_with_a_template(server):
    ask(server, "a1", "d6", legal_moves=False)
    assert "d6" not in str(server.requests[-1].body)
    Path("own.txt").write_bytes('Zug für {player}?\r\n{history}\r\nSay {"move": "x"}'.encode("utf-16"))
    server.requests.clear()
    ask(server, "a1", "d6", template=Path("own.txt"))
    assert (
        server.requests[0].prompt
        == 'Zug für White, the second player, whose sign is O?\nBlack f5\nSay {"move": "x"}'
    )
    assert "d6" not in str(server.requests[-1].body)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"url": None}, "needs its server's address"),
        ({"url": "127.0.0.1:8080"}, "must be as in"),
        ({"url": "http://me:planted@127.0.0.1/v1"}, "cannot hold a password"),
        ({"key_env": "planted"}, "key_env must name"),
        ({"template": "{bord}"}, "Did you mean 'board'"),
        ({"template": "Play!"}, "would not see the game"),
        ({"template": "{board} {legal_moves}", "legal_moves": False}, "leaves out"),
    ],
)
def test_mistakes_in_the_options(server, options, words):
    if "template" in options:
        options = options | {"template": Path(write("own.txt", options["template"]))}
    with pytest.raises(OutflankError, match=words) as raised:
        LanguageModel("tiny", **{"url": server.url} | options)
    assert "planted" not in str(raised.value)


def test_the_address_and_another_key_from_the_environment(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OTHER", "another-key\n")
    LanguageModel("tiny", key_env="OTHER").choose(after_f5())
    assert server.requests[0].key == "another-key"


@pytest.mark.parametrize(
    ("game", "words"),
    [
        ("reversi:size=6,reversed=true", "fewer discs"),
        ("go:size=5", "Go on 5x5"),
        ("2048", "the only player"),
        (str(EXAMPLES / "connect_four.py"), "four discs in a row"),
    ],
)
def test_any_game(server, game, words):
    rules, agent, moves = open_rules(game), LanguageModel("tiny", server.url), []
    server.answer, state = first_legal, rules.start
    while len(server.requests) < 4:
        is_chance = state.player == state.CHANCE
        moves.append(
            state.legal_moves[0] if is_chance else agent.choose(turn_in(rules, state, moves, 0)).move
        )
        assert moves[-1] == state.legal_moves[0]
        state = state.play(moves[-1])
    assert words in server.requests[-1].prompt and server.requests[0].legal[0] in server.requests[-1].prompt
