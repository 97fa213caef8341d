"""Our rules beside OpenSpiel's, and its games under our referee."""

import json
from random import Random

import pytest

from outflank import OutflankError
from outflank.games.random_play import random_line
from outflank.games.records import jsonl
from outflank.games.records.record import Notes
from outflank.games.registry import open_rules
from tests.support import EXAMPLES, by_name, ladder, needs_module, outflank_json, refusal, stored_games, write

pytestmark = needs_module("pyspiel")

THEIR_PASS = 64


def marks(text):
    return [mark for mark in text if mark in "xo-."]


@pytest.mark.parametrize(
    ("ours", "theirs", "board"),
    [
        ("reversi", "othello", lambda state: str(state)[:64].lower()),
        (
            f"{EXAMPLES}/connect_four.py",
            "connect_four",
            lambda state: str(state).translate({82: "x", 89: "o"}),
        ),
    ],
    ids=["reversi", "connect_four"],
)
def test_the_rules_agree_move_for_move(ours, theirs, board):
    import pyspiel

    rng, passes, results = Random(1), 0, set()
    for _ in range(150):
        state, spiel = open_rules(ours).start, pyspiel.load_game(theirs).new_initial_state()
        while not spiel.is_terminal():
            if theirs == "othello" and spiel.legal_actions() == [THEIR_PASS]:
                spiel.apply_action(THEIR_PASS)
                passes += 1
            assert (state.player, list(state.legal_moves)) == (spiel.current_player(), spiel.legal_actions())
            move = rng.choice(spiel.legal_actions())
            state = state.play(move)
            spiel.apply_action(move)
            rows = str(spiel).splitlines()[2:10] if theirs == "othello" else [str(spiel)]
            assert marks(board(state)) == marks("".join(rows))
        assert state.is_over and (state.score > 0) - (state.score < 0) == spiel.returns()[0]
        results.add(spiel.returns()[0])
    assert {-1, 1} <= results and (passes or theirs != "othello")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["hex", "amazons"])
def test_a_ladder_runs(game):
    results = ladder("random", "mcts:playouts=2", "b=random", "--rules", f"openspiel:{game}", "--games", 2)
    assert (results["games"], results["distinct_games"], results["forfeits"]) == (6, 6, [])
    assert outflank_json("report", "--game", 1)["rules"] == f"openspiel:{game}"
    if game == "amazons":  # a turn is three moves
        states = list(open_rules("openspiel:amazons").states_along(None, stored_games()[0].played.moves))
        assert [state.player for state in states[:7]] == [0, 0, 0, 1, 1, 1, 0]


def test_a_game_for_one_player_with_chance():
    standing = by_name(ladder("random", "--rules", "openspiel:2048", "--games", 3))["random"]
    assert standing["games"] == 3 and standing["mean_score"] > 100


def test_whoever_moves_first_is_the_first_player():
    start = open_rules("openspiel:chess").start
    mate = start
    for name in ("f3", "e5", "g4", "Qh4#"):
        mate = mate.play(mate.move_named(name))
    assert (start.player, mate.is_over, mate.score) == (0, True, -1)


@pytest.mark.parametrize(
    ("game", "words"),
    [
        ("mfg_garnet", "mfg_garnet: it is played by a whole population"),
        ("crossword", "crossword: it does not number its moves"),
        ("tarok", "tarok: it draws its own random numbers"),
        ("stones_and_gems", "draws its own random numbers"),
        ("hexx", "Did you mean 'hex'"),
        ("hex:size=5", "unknown option 'size'"),
        ("hex:board_size=big", "must be a whole number"),
    ],
)
def test_others_are_refused_by_name(game, words):
    with pytest.raises(OutflankError, match=words):
        open_rules(f"openspiel:{game}")


@pytest.mark.parametrize("game", ["einstein_wurfelt_nicht", "backgammon"])
def test_after_chance_black_moves_first_and_different_rolls_are_different_states(game):
    rules, rng = open_rules(f"openspiel:{game}"), Random(1)
    for _ in range(20):
        before = state = rules.position_of(rules.start)
        while state.player == state.CHANCE:
            before, state = state, state.play(rng.choice(state.legal_moves))
        assert state.player == 0
    assert len({before.play(roll) for roll in before.legal_moves}) == len(before.legal_moves)


def test_a_record_in_which_white_moved_first_keeps_its_winner():
    rules = open_rules("openspiel:einstein_wurfelt_nicht")
    moves, states = random_line(rules.start, 1000, Random(1))
    score = states[-1].score
    line = {"rules": rules.spec.title, "moves": moves, "black": "second", "white": "first", "margin": -score}
    record = jsonl.parse(line | {"winner": "white" if score > 0 else "black"}, Notes())
    assert (record.black, record.white, record.margin) == ("first", "second", score)


@pytest.mark.parametrize(("game", "cause"), [
    ("connect_four:rows=0", "rows must be"), ("hex:board_size=9000", "board_size must be"),
    ("gomoku:dims=9", "at most 10,000 points"), ("nim:pile_sizes=999999999", "at most 999"),
    ("breakthrough:rows=1", "OpenSpiel"), ("backgammon:scoring_type=none", "OpenSpiel"),
])  # fmt: skip
def test_impossible_options_are_refused_in_a_flag_and_in_a_record(game, cause):
    assert cause in refusal("ladder", "random", "mcts", "--rules", f"openspiel:{game}")
    record = write("game.jsonl", json.dumps({"rules": f"openspiel:{game}", "moves": [0]}))
    assert cause in refusal("convert", record, "-o", "out.jsonl")


@pytest.mark.parametrize("text", ["openspiel:hex(board_size=5,swap=False)", "hex(swap=False, board_size=5)"])
def test_its_own_spelling_is_accepted(text):
    rules = open_rules(text)
    assert (rules.spec.title, len(rules.start.legal_moves)) == ("openspiel:hex:board_size=5,swap=False", 25)


def test_simultaneous_moves_are_made_in_turn_and_concealed():
    rules = open_rules("openspiel:matrix_rps")
    rock, paper = (rules.start.play(rules.start.move_named(name)) for name in ("Rock", "Paper"))
    assert (rock.player, rock.view(1)) == (1, paper.view(1))
    assert str(rules.shown_to(None, rock)) == str(rules.shown_to(None, paper))
    assert [state.play(state.move_named("Scissors")).seat_scores() for state in (rock, paper)] == [
        (1, -1),
        (-1, 1),
    ]
