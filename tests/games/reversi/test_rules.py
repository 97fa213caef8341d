from random import Random

import numpy as np
import pytest
from msgspec.structs import astuple

from outflank import Color, Game, IllegalMoveError, Position, Square, Turn
from outflank.games.clock import TimeControl
from outflank.games.reversi import START
from outflank.games.reversi.state import ReversiState, advance
from outflank.games.reversi.symmetry import SYMMETRIES, game_key, transformed
from tests.support import BLACK_MUST_PASS, SHORTEST_GAME, positions_of, random_game


def test_squares_count_from_the_top_left():
    assert [str(Square(number)) for number in (0, 7, 37, 63)] == ["a1", "h1", "f5", "h8"]
    assert Square("F5") == Square("f5") == 37


@pytest.mark.parametrize("bad", [-1, 64, "i1", "a9", "", True])
def test_what_is_not_a_square_is_refused(bad):
    with pytest.raises(ValueError, match="not a square"):
        Square(bad)


def test_the_start():
    assert str(START) == "-" * 27 + "OX------XO" + "-" * 27 + " X"
    assert list(map(str, START.legal_moves)) == ["d3", "c4", "f5", "e6"]


def test_a_position_survives_being_written():
    assert all(Position.parse(str(position)) == position for position in positions_of(random_game(1)))


def test_a_game_makes_forced_passes():
    assert Game(moves=BLACK_MUST_PASS).position.to_move is Color.WHITE


def test_empty_squares_go_to_the_winner():
    game = Game(moves=SHORTEST_GAME)
    assert (game.is_over, game.winner, game.position.margin(Color.WHITE)) == (True, Color.BLACK, -64)


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ("f5f5", "move 2: f5 is already taken"),
        ("a1", "flips nothing"),
        (SHORTEST_GAME + "a1", "already over"),
    ],
)
def test_an_illegal_move_is_explained(moves, cause):
    with pytest.raises(IllegalMoveError, match=cause):
        Game(moves=moves)


def test_symmetric_games_have_one_key():
    moves = bytes(random_game(2).moves)
    images = [moves.translate(symmetry) for symmetry in SYMMETRIES if transformed(START, symmetry) == START]
    assert len(set(images)) == 4
    assert {game_key(START, image) for image in images} == {game_key(START, moves)}
    assert game_key(START, moves) != game_key(START, bytes(random_game(3).moves))


@pytest.mark.parametrize("clock", ["", "x", "0+1", "-1", "1+-1", "nan", "1+inf"])
def test_a_bad_clock_is_refused(clock):
    with pytest.raises(ValueError, match="clock"):
        TimeControl.of(clock=clock)


@pytest.mark.parametrize("count", [0, 1, 4, 3000])
def test_boards_advanced_together_end_as_each_does_alone(count):
    rng, plays = Random(count), []
    for _ in range(count):
        filled, mine = rng.getrandbits(64) | rng.getrandbits(64), rng.getrandbits(64) & rng.getrandbits(64)
        state = ReversiState.of(Position(filled & mine, filled & ~mine, rng.choice(list(Color))))
        plays.append((state, int(rng.choice([*state.legal_moves, rng.randrange(64)]))))
    for batch in (plays, [*plays, *((state, move) for state, _ in plays[:1] for move in (-1, 64, 2**63))]):
        alone = [advance([play])[0] for play in batch]
        assert [after and astuple(after) for after in advance(batch)] == [
            after and astuple(after) for after in alone
        ]


def test_a_square_may_be_a_row_and_a_column():
    assert Square((4, 5)) == Square([4, 5]) == Square(np.array([4, 5])) == Square("f5")
    assert Position().play((4, 5)) == Game(moves=[(4, 5)]).position and Position().at((3, 3)) is Color.WHITE
    for wrong in ((8, 0), (0, 8), (-1, -1), (1, 2, 3), (1.0, 2.0), {1, 2}, b"\1\2"):
        with pytest.raises((ValueError, TypeError)):
            Square(wrong)


def test_the_board_as_a_grid_and_either_sides_moves():
    position = Position().play("f5")
    assert position.grid()[3:5] == [[0, 0, 0, -1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1, 0, 0]]
    assert "".join(map("".join, position.grid("X", "O", "-"))) == str(position)[:64] and position.size == 8
    assert list(map(str, position.moves_for("black"))) == ["c3", "d3", "c4"]
    assert position.moves_for(Color.WHITE) == position.legal_moves


def test_a_turns_history_has_the_passes():
    game = Game(moves=BLACK_MUST_PASS)
    assert Turn.of(game).history[-2:] == [(Color.WHITE, Square("c1")), (Color.BLACK, None)]
    game.play("e3")
    assert [color for color, _ in Turn.of(game).history] == [Color.BLACK, Color.WHITE] * 5
