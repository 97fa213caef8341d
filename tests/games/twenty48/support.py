"""Sample games of 2048, their logs, and tables that are small enough to build in a test."""

import sys
from random import Random

import numpy as np

from outflank.agents.twenty48.tables import catalog
from outflank.games.registry import open_rules
from outflank.games.twenty48.board import DOWN, LEFT, RIGHT, UP
from outflank.games.twenty48.position import FIRST_NEW_TILE, START

OLD_DIGITS = [*map(chr, range(32, 127)), *"ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá"]  # noqa: RUF001
NEW_DIGITS = [*"0123456789", *map(chr, [*range(97, 123), *range(65, 91), *range(0xC0, 0x100)]), "¤", "¾"]
TINY = [use for use in catalog.SETS["small"] if use.formation.name in ("repair-32", "six-32", "six-64")]
# The command, with both sets of tables cut down to the tiny ones.
WITH_TINY_TABLES = [
    sys.executable,
    "-c",
    "from outflank.agents.twenty48.tables.catalog import SETS\n"
    f"SETS['small'][:] = [u for u in SETS['small'] if u.formation.name in {[u.formation.name for u in TINY]}]\n"
    "from outflank.cli.main import main\n"
    "main()",
]


def random_game(seed, most_moves=10**6):
    """Its moves, with the new tiles among them, and its last position."""
    rng, position, moves = Random(seed), START, []
    while position.tiles_due or not (position.is_over or len(moves) > 2 * most_moves):
        moves.append(position.drawn(rng) if position.tiles_due else rng.choice(position.legal_moves))
        position = position.play(moves[-1])
    return bytes(moves), position


def turned(tiles, symmetry):
    grid = np.reshape(tiles, (4, 4))
    return tuple(np.rot90(grid.T if symmetry > 3 else grid, symmetry).ravel().tolist())


def entries(moves):
    """The slide, x, y and whether the tile is a 4. The two opening tiles have no slide."""
    for slide, tile in zip([UP, UP, *moves[2::2]], [*moves[:2], *moves[3::2]], strict=True):
        cell, is_four = divmod(tile - FIRST_NEW_TILE, 2)
        yield slide, cell % 4, cell // 4, is_four


def old_log(moves):
    order = [UP, RIGHT, DOWN, LEFT]
    return "".join(
        OLD_DIGITS[32 * order.index(s) + 16 * four + 4 * x + y] for s, x, y, four in entries(moves)
    )


def new_log(moves):
    order, rng = [UP, DOWN, LEFT, RIGHT], Random(0)
    values = [
        order.index(s) | four << 2 | x << 4 | y << 7 | rng.randrange(2048) << 10
        for s, x, y, four in entries(moves)
    ]
    return "4x4-1_" + "".join(NEW_DIGITS[value >> shift & 127] for value in values for shift in (14, 7, 0))


RULES = open_rules("2048")
MOVES, END = random_game(4)
# `down` takes the largest tiles out of their corner.
IN_A_CORNER = "DCB0A97200000000"
GAME = ("--rules", 2048)
