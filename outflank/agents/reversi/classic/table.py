"""The transposition table and its Zobrist keys."""

from typing import Any, TypeAlias

import numba
import numpy as np

from outflank.agents.reversi.board import first, without_first
from outflank.agents.reversi.classic.search import NO_MOVE, Search
from outflank.agents.reversi.variants import widened
from outflank.games.reversi import Position
from outflank.games.reversi.square import squares_in
from outflank.games.terms import Color
from outflank.kernels.jit import helper

EXACT, LOWER_BOUND, UPPER_BOUND = 0, 1, 2

_ENTRY = np.dtype(
    [("key", np.uint64), ("value", np.int32), ("depth", np.int8), ("bound", np.int8), ("move", np.int8)],
    align=True,
)
TABLE = numba.from_dtype(_ENTRY)[::1]
Table: TypeAlias = Any

_SLOTS = 1 << 18
_SLOT_MASK = np.uint64(_SLOTS - 1)

_RANDOM_WORDS = np.random.PCG64(0).random_raw(129)
_DISC_KEYS = _RANDOM_WORDS[:128].reshape(2, 64)
_FLIP_KEYS = _DISC_KEYS[0] ^ _DISC_KEYS[1]
TURN_KEY: int = _RANDOM_WORDS[128]


def new_table() -> Table:
    return np.zeros(_SLOTS, _ENTRY)


def key_of(position: Position) -> int:
    key = int(TURN_KEY) if position.to_move is Color.WHITE else 0
    for color, discs in enumerate((position.black, position.white)):
        for square in squares_in(widened(discs, position.board)):
            key ^= int(_DISC_KEYS[color, square])
    return key


@helper
def key_after(key: int, color: int, square: int, flipped: int) -> int:
    """Only the squares that changed are touched."""
    change: int = TURN_KEY ^ _DISC_KEYS[color, square]
    while flipped:
        change ^= _FLIP_KEYS[first(flipped)]
        flipped = without_first(flipped)
    return key ^ change


@helper
def look_up(
    search: Search, table: Table, key: int, depth: int, alpha: int, beta: int
) -> tuple[bool, int, int]:
    """Whether the entry answers the node (an exact hit), its value, and the move to try first."""
    entry = table[key & _SLOT_MASK]
    if entry.key != key:
        return False, 0, NO_MOVE
    settles_window = (
        entry.bound == EXACT
        or (entry.bound == LOWER_BOUND and entry.value >= beta)
        or (entry.bound == UPPER_BOUND and entry.value <= alpha)
    )
    # The root is always searched, because it must name a move.
    if settles_window and entry.depth >= depth and depth != search.root_depth:
        search.exact_hits += 1
        return True, entry.value, entry.move
    search.partial_hits += 1
    return False, 0, entry.move


@helper
def remember(table: Table, key: int, depth: int, alpha: int, beta: int, value: int, move: int) -> None:
    """A value outside the window is only a bound, and must not be stored as exact."""
    entry = table[key & _SLOT_MASK]
    entry.key = key
    entry.value = value
    entry.depth = depth
    if value <= alpha:
        bound = UPPER_BOUND
    elif value >= beta:
        bound = LOWER_BOUND
    else:
        bound = EXACT
    entry.bound = bound
    entry.move = move
