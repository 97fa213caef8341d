"""The rules of 2048, in plain Python and as kernels."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from outflank import IllegalMoveError
from outflank.agents.twenty48 import rules as kernels
from outflank.games.registry import open_rules
from outflank.games.twenty48.board import DIRECTIONS, LEFT, RIGHT, as_digits, ranks_of, read_board, slid
from outflank.games.twenty48.position import MOVE_NAMES, START, Position
from outflank.games.twenty48.rules import Chance
from tests.games.twenty48.support import random_game
from tests.support import needs_module

RULES = open_rules("2048")


@pytest.mark.parametrize(
    ("row", "move", "after", "points"),
    [
        ((2, 2, 2, 2), LEFT, (4, 4, 0, 0), 8),
        ((2, 2, 2, 0), LEFT, (4, 2, 0, 0), 4),
        ((2, 2, 2, 0), RIGHT, (0, 0, 2, 4), 4),
        ((4, 2, 0, 2), LEFT, (4, 4, 0, 0), 4),
        ((32768, 0, 32768, 2), LEFT, (65536, 2, 0, 0), 65536),
        ((65536, 65536, 32768, 32768), RIGHT, (0, 0, 131072, 65536), 196608),
    ],
)
def test_a_tile_merges_once_and_nearest_the_wall_first(row, move, after, points):
    position = Position((*row, *[0] * 12), score=10).play(move)
    assert (position.tiles[:4], position.score) == (after, 10 + points)


def test_the_kernels_agree_with_the_plain_rules_on_every_tile():
    rng, after = Random(1), np.empty(16, np.uint8)
    for _ in range(2000):
        lowest = rng.randrange(1, 15)
        tiles = tuple(rng.choice([0, 1, 2, 4]) << lowest for _ in range(16))
        ranks = np.array(ranks_of(tiles), np.uint8)
        for move in DIRECTIONS:
            moved, points = slid(tiles, move)
            assert kernels.slide(ranks, move, after) == (kernels.ILLEGAL if moved == tiles else points)
            assert after.tolist() == ranks_of(moved)
        if 0 in tiles:
            position, seed = Position(tiles, tiles_due=1), rng.random()
            kernels.add_tile(ranks, Random(seed).random())
            assert ranks.tolist() == ranks_of(position.play(position.drawn(Random(seed))).tiles)


@needs_module("pyspiel")
def test_the_rules_agree_with_openspiel():
    import pyspiel

    game = pyspiel.load_game("2048")
    slides = {game.new_initial_state().action_to_string(0, action).lower(): action for action in range(4)}
    for seed in range(30):
        theirs, ours = game.new_initial_state(), START
        for move in random_game(seed)[0]:
            names = {theirs.action_to_string(action).lower(): action for action in theirs.legal_actions()}
            if ours.tiles_due:
                name, cell = MOVE_NAMES[move], (move - 4) // 2
                assert sorted(chance for _, chance in theirs.chance_outcomes()) == pytest.approx(
                    sorted(ours.chances)
                )
                theirs.apply_action(names[f"{name[0]} added to row {cell // 4 + 1}, column {cell % 4 + 1}"])
            else:
                # Its list of legal moves lacks a slide that only merges a tile that has just merged, so each is tried.
                moving = [name for name, action in slides.items() if str(theirs.child(action)) != str(theirs)]
                assert set(names) <= set(moving) == set(map(str, ours.legal_moves))
                theirs.apply_action(slides[MOVE_NAMES[move]])
            ours = ours.play(move)
            assert tuple(map(int, str(theirs).split())) == ours.tiles
        assert theirs.is_terminal()
        assert theirs.returns() == [ours.score]


def test_one_new_tile_in_ten_is_a_four_and_every_cell_is_as_likely():
    chance, position = Chance(5), Position(read_board("1230000000000000"), tiles_due=1)
    drawn = Counter(position.drawn(chance) for _ in range(50_000))
    expected = dict(zip(position.legal_moves, position.chances, strict=True))
    assert drawn.keys() == expected.keys()
    assert (
        sum((drawn[move] - 50_000 * p) ** 2 / (50_000 * p) for move, p in expected.items()) < 53
    )  # chi-square, 0.1%
    assert sum(expected[move] for move in expected if MOVE_NAMES[move][0] == "4") == pytest.approx(0.1)


def test_moves_print_as_words_and_an_illegal_one_is_refused():
    position = Position(read_board("1000000000000000"))
    assert f"{position.legal_moves} {position.legal_moves[0]:>6}" == "[right, down]  right"
    assert (
        "down" in position.legal_moves,
        "up" in position.legal_moves,
        position.legal_moves[0] != "right",
    ) == (True, False, False)
    assert position.play("Right") == position.play(position.legal_moves[0])
    for move, cause in {
        "left": "not a slide that moves a tile",
        6: "not a slide",
        "sideways": "not a slide",
    }.items():
        with pytest.raises(IllegalMoveError, match=cause):
            position.play(move)
    with pytest.raises(IllegalMoveError, match="a new tile must appear first"):
        position.play("right").play("down")


@pytest.mark.parametrize(
    "text",
    [
        "g1000000000000Ah",
        "G1../..../..../..AH",
        "65536 2 0 0\n0 0 0 0\n. . . .\n0 0 1024 131072",
        "[65536,2,0,0,0,0,0,0,0,0,0,0,0,0,1024,131072]",
    ],
)
def test_a_board_is_read_as_ranks_or_as_values(text):
    assert as_digits(read_board(text)) == "G1000000000000AH"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("123", "16 values"),
        ("Z" * 16, "'Z' is not a rank"),
        ("3 " * 16, "'3' is not a tile"),
        ("0" * 16, "one tile"),
    ],
)
def test_a_bad_board_names_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_board(text)


def test_a_transcript_gives_back_any_part_of_a_game():
    moves = random_game(1)[0]
    for part in (moves, moves[:1], moves[:3], moves[2:], b""):
        assert RULES.moves_of(RULES.transcript(part)) == part
    with pytest.raises(ValueError, match="stands for no move"):
        RULES.moves_of("////")
