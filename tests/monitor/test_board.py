"""How a board is drawn."""

import math

import pytest

from outflank.monitor.board import Geometry, Picture, large_board, small_board
from outflank.monitor.disc import _patches, disc
from outflank.monitor.terminal import PLAIN, Terminal
from tests.monitor.support import REVERSI
from tests.support import random_game


@pytest.mark.parametrize(
    "draw", [small_board, lambda picture, look: large_board(picture, Geometry(4, 2, 2, 1), look)]
)
@pytest.mark.parametrize("look", [PLAIN, Terminal(ascii=True), Terminal(color=False)])
def test_without_colour_or_unicode_discs_are_letters(draw, look):
    game = random_game(1, 30)
    text = "".join(line.text for line in draw(Picture.of(REVERSI.state_after(None, game.moves)), look))
    assert (text.count("X"), text.count("O"), text.isascii()) == (
        game.position.count("black"),
        game.position.count("white"),
        True,
    )


@pytest.mark.parametrize("size", [(20, 8), (50, 22), (130, 43), (300, 100), (40, 100)])
def test_a_large_board_fits_its_room_and_its_discs_are_round(size):
    picture = Picture.of(REVERSI.start)
    geometry = Geometry.fitting(picture.look, size[0], size[1] + 1)
    lines = large_board(picture, geometry, Terminal())
    assert len(lines) <= size[1] + 1 and max(line.cell_length for line in lines) <= size[0]
    if geometry.height > 1:
        covered = sum(_patches()[patch].bit_count() / 64 for line in disc(*geometry[:2]) for patch in line)
        assert 0.5 <= covered / (geometry.width * geometry.height) < math.pi / 4
        corner = disc(*geometry[:2])[0][0]
        assert _patches()[corner].bit_count() <= 16
