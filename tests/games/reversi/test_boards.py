"""Reversi on each size of board, and reversed."""

import json
import pickle
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pytest

from outflank import Color, Game, Position, Square, Turn, VectorEnv, arrays_of
from outflank.games.records import files
from outflank.games.registry import open_rules
from tests.agents.foreign import RULES, foreign_bot
from tests.submissions import FIRST_BOT
from tests.support import games_in, ladder, outflank, outflank_json, outline, refusal, stored_games, write

SIZES = range(4, 17, 2)
NAIVE = {}
exec(RULES, NAIVE)


def naive_game(size, seed):
    """Each board and mover of a random game on a list of lists, with the legal moves and the one that is made."""
    rng, board, mover, half = Random(seed), [[0] * size for _ in range(size)], 1, size // 2
    board[half - 1][half - 1] = board[half][half] = -1
    board[half - 1][half] = board[half][half - 1] = 1
    while (legal := NAIVE["moves"](board, mover, -mover)) or NAIVE["moves"](board, -mover, mover):
        if legal:
            row, column = rng.choice(legal)
            yield board, mover, legal, (row, column)
            NAIVE["play"](board, column, row, mover)
        mover = -mover
    yield board, 0, [], None


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize("size", SIZES)
def test_each_board_agrees_with_a_naive_game(size, is_reversed):
    rules = open_rules(f"reversi:size={size},reversed={is_reversed}")
    for seed in range(max(1, 400 // size**2)):
        game, state, env = (
            Game(Position.start(size, is_reversed)),
            rules.start,
            VectorEnv(1, 0, size, is_reversed),
        )
        for board, mover, legal, move in naive_game(size, seed):
            assert game.position.grid() == board == rules.position_of(state).grid()
            assert [(square.row, square.column) for square in game.position.legal_moves] == legal
            assert state.legal_moves == game.position.legal_moves
            if move:
                assert game.position.to_move is (Color.BLACK if mover == 1 else Color.WHITE)
                observations, mask = arrays_of([game.position])
                assert np.array_equal(observations, env.observations) and np.array_equal(mask, env.legal)
                assert np.array_equal(observations[0, 0] - observations[0, 1], mover * np.array(board))
                game.play(move)
                state, last_mover = state.play(size * move[0] + move[1]), mover
                (reward,), (finished,) = env.step([size * move[0] + move[1]])
        lead, empties = int(np.sum(board)), int(np.sum(np.array(board) == 0))
        margin = (lead + np.sign(lead) * empties) * (-1 if is_reversed else 1)
        assert game.position.margin("black") == state.score == margin
        assert (finished, reward) == (True, last_mover * np.sign(margin))
        assert Game(game.start, game.transcript).position == game.position


def test_perfect_play_on_4x4_gives_white_ten_discs():
    @cache
    def value(position):
        if position.is_over:
            return position.margin(position.to_move)
        return max(
            -value(after) for after in [*map(position.play, position.legal_moves)] or [position.pass_turn()]
        )

    assert value(Position.start(4)) == -10


def test_positions_and_squares_know_their_board():
    position = Position.start(10, reversed=True).play("e4")
    assert (
        eval(repr(position))
        == pickle.loads(pickle.dumps(position))
        == position
        != Position.parse(str(position))
    )
    assert repr(pickle.loads(pickle.dumps(Square("j10", 10)))) == "j10" and Square("j10", 10) == 99
    assert position.at(Square("e4")) is position.at((3, 4)) is Color.BLACK
    assert position.diagram().splitlines()[::10] == ["   a b c d e f g h i j", "10" + " -" * 10]
    assert Turn.of(Game(Position.start(6), "c2")).history == [(Color.BLACK, 8)]
    with pytest.raises(ValueError, match="a1 to f6"):
        Position.start(6).play("g1")


@pytest.mark.parametrize("size", [4, 6, 8, 16])
def test_an_environment_is_set_to_positions_and_turns_them(size):
    env, position = VectorEnv(3, size=size), Position.start(size)
    position = position.play(position.legal_moves[0])
    env.set_positions([str(position)], games=[1])
    assert env.players.tolist() == [0, 1, 0] and env.legal[1].nonzero()[0].tolist() == position.legal_moves
    turned = env.transform_boards(env.legal, 5)
    assert turned[1, env.transform_squares(position.legal_moves, 5)].all()
    assert env.transform_boards(env.observations, 5).shape == (3, 2, size, size)
    assert sum(env.step(env.random_moves())[1].sum() for _ in range(size * size)) >= 3
    with pytest.raises(ValueError, match="its size is not"):
        env.set_positions([Position.start(10)] * 3)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", ["reversi:size=4", "reversi:reversed=true", "reversi:reversed=true,size=12"]
)
def test_an_event_reopens_and_its_games_survive_each_format(rules):
    ladder("random", "greedy", "--games", 4, "--rules", rules)
    outflank("add", write("first.py", FIRST_BOT), "--port", 0)
    played = [(bytes(game.played.moves), game.played.margin, rules) for game in stored_games()]
    assert len(played) == 12 and outflank_json("report", "--game", 1)["rules"] == rules
    for name in ("games.jsonl", "games.sgf", "games.ggf"):
        outflank("export", "-o", name)
        read = [
            (record.moves, record.margin, record.rules.spec.title) for _, record in files.read(Path(name))
        ]
        assert read == played
    line = json.loads(Path("games.jsonl").read_text().splitlines()[0])
    assert line["rules"] == rules and isinstance(line["moves"], str)
    assert "cannot hold games of" in refusal("export", "-o", "games.pgn")


def test_games_on_other_boards_can_be_skipped_in_a_mixed_file():
    write("mixed.ggf", "(;GM[Othello]TY[10]B[e4];)\n(;GM[Othello]TY[8]B[f5];)\n(;GM[Othello]TY[8a]B[d3];)")
    assert "skipped 2" in outflank("convert", "mixed.ggf", "-o", "usual.txt", "--skip-bad").stderr
    assert Path("usual.txt").read_text() == "f5\n"


def test_a_monitor_follows_another_board():
    event = ("match", "random", "greedy", "--games", 2, "--rules", "reversi:size=6", "--port", 0)
    assert "Game 2: " in outflank(*event, "--watch", "--pace", 0.01).stderr


@pytest.mark.slow
def test_the_usual_options_are_the_usual_game():
    ladder("champion:depth=1", "random", "--games", 2, "--rules", "reversi:size=8,reversed=false")
    assert "rules" not in outflank_json("report", "--game", 1)


def test_openings_come_from_a_file_of_the_same_board():
    write("openings.txt", "# ten by ten\n1. e4 d4\n")
    ladder("random", "greedy", "--games", 2, "--rules", "reversi:size=10", "--openings", "openings.txt")
    assert {bytes(game.played.moves[:2]) for game in stored_games()} == {bytes([34, 33])}
    assert games_in(write("one.txt", "c2b2"), "reversi:size=6")[0].moves == bytes([8, 7])


@pytest.mark.slow
@pytest.mark.parametrize("adapter", ["csc384", "codingame", "comp424", "cs303"])
def test_adapters_pass_the_size_on(adapter):
    event = ("random", "--games", 2, "--rules", "reversi:size=10")
    file = foreign_bot(adapter)
    write(file, Path(file).read_text().replace("move[1])", "move[1:])").replace("== 40", "< 0"))
    ladder(f"{adapter}:{file}", *event)
    ladder(write("first.py", FIRST_BOT), *event, "--db", "own.db")
    assert outline() == outline("own.db")


@pytest.mark.slow
@pytest.mark.parametrize("size", [4, 12])
def test_a_program_and_the_starter_pass_the_check(size):
    program = f"""
import sys
for line in sys.stdin:
    squares, me = line.split()[:2]
    row, column = moves([squares[at : at + {size}] for at in range(0, {size**2}, {size})], me, "XO".strip(me))[-1]
    print(f"{{chr(97 + column)}}{{row + 1}}", flush=True)
"""
    write("work/outflank.toml", 'run = "python bot.py"')
    write("work/bot.py", RULES + program)
    outflank("check", "work", "--rules", f"reversi:size={size}")
    outflank("new", "starter.py", "--rules", f"reversi:size={size}")
    outflank("check", "starter.py", "--rules", f"reversi:size={size}")


@pytest.mark.parametrize(
    "command",
    [
        ("match", "champion", "random"),
        ("match", "ntuple", "random"),
        ("match", "transformer", "random"),
        ("match", "td", "random"),
        ("match", "gtp:gtp-rhino", "random"),
        ("match", "cs2:./bot", "random"),
        ("analyze", "c2"),
        ("engine", "random"),
        ("solve", "c2"),
        ("perft", 2),
        ("train", "ntuple"),
    ],
)
def test_what_is_only_for_the_usual_board_says_so(command):
    assert "8x8" in refusal(*command, "--rules", "reversi:size=6")
    assert not Path("outflank.db").exists()


@pytest.mark.parametrize("size", [2, 7, 18])
def test_a_size_that_there_is_not(size):
    assert "even number from 4 to 16" in refusal(
        "ladder", "random", "greedy", "--rules", f"reversi:size={size}"
    )
