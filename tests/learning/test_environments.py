import copy
import subprocess
import sys

import numpy as np
import pytest

import outflank
from outflank import Color, Game, IllegalMoveError, Square, Turn, VectorEnv
from tests.support import BLACK_MUST_PASS, EXAMPLES, SHORTEST_GAME, needs_module, random_game, write
from tests.support import outflank as command


def planes(position):
    colors = (position.to_move, position.to_move.opponent)
    return np.reshape([[position.at(square) is color for square in range(64)] for color in colors], (2, 8, 8))


@pytest.mark.parametrize("seed", range(2))
def test_it_agrees_with_the_plain_rules(seed):
    env, games, endings, passes = VectorEnv(24, seed), [Game() for _ in range(24)], set(), 0
    for _ in range(130):
        for at, game in enumerate(games):
            assert (env.observations[at] == planes(game.position)).all()
            assert list(np.flatnonzero(env.legal[at])) == game.position.legal_moves
            assert env.players[at] == (game.position.to_move is Color.WHITE)
        observations, legal = outflank.arrays_of(map(Turn.of, games))
        assert np.array_equal(observations, env.observations) and np.array_equal(legal, env.legal)
        assert (observations.dtype, legal.dtype) == (env.observations.dtype, env.legal.dtype)
        rewards, finished = env.step(squares := env.random_moves())
        for at, game in enumerate(games):
            mover = game.position.to_move
            game.play(squares[at])
            assert finished[at] == game.is_over
            assert rewards[at] == (np.sign(game.position.margin(mover)) if game.is_over else 0)
            passes += game.position.to_move is mover and not game.is_over
            if game.is_over:
                endings.add(rewards[at])
                games[at] = Game()
    assert passes and endings >= {1, -1}


def test_arrays_that_were_kept_do_not_change_and_a_copy_goes_its_own_way():
    env = VectorEnv(2)
    kept, twin = (env.observations, env.legal, env.players), copy.deepcopy(env)
    env.step(env.random_moves())
    assert all(map(np.array_equal, kept, (twin.observations, twin.legal, twin.players)))
    twin.step(twin.random_moves())
    assert np.array_equal(env.observations, twin.observations)


@pytest.mark.parametrize(
    ("squares", "error", "words"),
    [
        ([37, 0], IllegalMoveError, r"a1 \(0\) is not legal in game 1"),
        ([37, 101], IllegalMoveError, "101 is not legal"),
        ([-27, 37], IllegalMoveError, "-27 is not legal"),
        ([37], ValueError, "takes 2 whole numbers"),
        ([37.0, 37.0], ValueError, "float64"),
    ],
)
def test_a_bad_step_moves_no_game(squares, error, words):
    env = VectorEnv(2)
    with pytest.raises(error, match=words):
        env.step(squares)
    assert list(env.players) == [0, 0]
    env.step([37, 37])


def test_symmetries_keep_boards_and_moves_together():
    position, symmetries = random_game(1, 21).position, np.arange(8)
    observations, legal = outflank.arrays_of([position] * 8)
    boards, masks = (VectorEnv.transform_boards(array, symmetries) for array in (observations, legal))
    assert len({board.tobytes() for board in boards}) == 8
    for symmetry, board, mask in zip(symmetries, boards, masks, strict=True):
        turned = outflank.Position(*(sum(1 << int(at) for at in np.flatnonzero(plane)) for plane in board))
        moves = VectorEnv.transform_squares(position.legal_moves, symmetry)
        assert turned.legal_moves == sorted(moves) == list(np.flatnonzero(mask))
        assert list(VectorEnv.transform_squares(moves, symmetry, inverse=True)) == position.legal_moves
        assert np.array_equal(VectorEnv.transform_boards(board, symmetry, inverse=True), observations[0])


@needs_module("pettingzoo")
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_own_tests():
    from pettingzoo.test import api_test, seed_test

    api_test(outflank.pettingzoo_env(), num_cycles=100)
    seed_test(outflank.pettingzoo_env, num_cycles=70)
    env = outflank.pettingzoo_env("ansi")
    env.reset()
    for move in Game(moves=SHORTEST_GAME).moves:
        env.step(int(move))
    assert env.rewards == {"player_0": 1, "player_1": -1} and "O" not in env.render()


def test_games_as_arrays():
    lines = [f'{{"moves": "{SHORTEST_GAME}", "opening": 2}}', f'{{"moves": "{BLACK_MUST_PASS}e3"}}']
    command("convert", write("games.jsonl", "\n".join(lines)), "-o", "data.npz")
    with np.load("data.npz") as data:
        assert "".join(str(Square(move)) for move in data["moves"]) == f"{SHORTEST_GAME}{BLACK_MUST_PASS}e3"
        assert list(data["games"]) == [0] * 9 + [1] * 9
        assert list(np.flatnonzero(data["given"])) == [0, 1]
        assert list(data["results"][:9]) == [1, -1] * 4 + [1] and list(data["margins"][:2]) == [64, -64]
        assert np.isnan(data["results"][9:]).all()
        assert (data["observations"][-1] == planes(Game(moves=BLACK_MUST_PASS).position)).all()
        assert data["legal"][np.arange(18), data["moves"]].all()


@pytest.mark.slow
def test_the_example_is_short_and_rates_its_checkpoints():
    source = (EXAMPLES / "self_play.py").read_text()
    assert len(source.splitlines()) < 100
    write("quick.py", source.replace("games=400", "games=2, port=0").replace("0.02, 5", "0.02, 2"))
    done = subprocess.run([sys.executable, "quick.py", "0.01"], capture_output=True, text=True, check=True)
    assert "checkpoint-2 scores" in done.stdout and "forfeited" not in done.stdout
