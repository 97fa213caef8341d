"""Hash: AlphaBeta that remembers positions, to answer them at once or to try their best move first."""

from numba import int64, uint64

from outflank.agents.reversi.board import bit, first, play
from outflank.agents.reversi.classic.evaluation import INFINITY, evaluate, final_value
from outflank.agents.reversi.classic.search import (
    NO_MOVE,
    SEARCH,
    Search,
    SearchAgent,
    color_number,
    note_best,
)
from outflank.agents.reversi.classic.table import (
    TABLE,
    TURN_KEY,
    Table,
    key_after,
    key_of,
    look_up,
    new_table,
    remember,
)
from outflank.agents.reversi.variants import discs_of, moves_in
from outflank.games.reversi import Position
from outflank.kernels.jit import kernel


@kernel(int64(SEARCH, TABLE, uint64, uint64, int64, uint64, int64, int64, int64))
def hashed(
    search: Search,
    table: Table,
    mine: int,
    theirs: int,
    color: int,
    key: int,
    depth: int,
    alpha: int,
    beta: int,
) -> int:
    """As `alphabeta`. `key` is the position's Zobrist key, and `color` the mover's number."""
    search.nodes += 1
    if depth == 0 or search.stopped:
        return evaluate(search.variant, mine, theirs)
    moves = moves_in(search.variant, mine, theirs)
    if not moves:
        if not moves_in(search.variant, theirs, mine):
            return final_value(search.variant, mine, theirs)
        return -hashed(search, table, theirs, mine, 1 - color, key ^ TURN_KEY, depth, -beta, -alpha)
    answered, value, hint = look_up(search, table, key, depth, alpha, beta)
    if answered:
        return value

    best, best_move = -INFINITY, NO_MOVE
    while moves and best < beta:
        square = hint if hint != NO_MOVE and moves & bit(hint) else first(moves)
        moves ^= bit(square)
        next_mine, next_theirs = play(mine, theirs, square)
        next_key = key_after(key, color, square, theirs ^ next_mine)
        value = -hashed(
            search, table, next_mine, next_theirs, 1 - color, next_key, depth - 1, -beta, -max(alpha, best)
        )
        if value > best:
            best, best_move = value, square
            note_best(search, depth, square)
    if not search.stopped:
        remember(table, key, depth, alpha, beta, best, best_move)
    return best


class Hash(SearchAgent):
    """The agent that searches with `hashed`. It keeps its transposition table for the whole game."""

    default_depth = 6

    def __init__(self, depth: int | None = None, time: float | None = None) -> None:
        super().__init__(depth, time)
        self.table = new_table()

    def value(self, search: Search, position: Position, depth: int) -> int:
        (mine, theirs), color = discs_of(position), color_number(position)
        return hashed(search, self.table, mine, theirs, color, key_of(position), depth, -INFINITY, INFINITY)
