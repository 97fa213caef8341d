"""Hash+History: the table's move first, then the rest in the order of the history lists."""

from numba import int64, uint64

from outflank.agents.interface import Choice
from outflank.agents.reversi.board import bit, count, play
from outflank.agents.reversi.classic.evaluation import INFINITY, evaluate, final_value
from outflank.agents.reversi.classic.move_lists import MOVE_LISTS, Squares, new_move_lists, reward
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

_SHALLOWEST_WARM_UP = 4


@kernel(int64(SEARCH, TABLE, MOVE_LISTS, uint64, uint64, int64, uint64, int64, int64, int64))
def hash_history(
    search: Search,
    table: Table,
    lists: Squares,
    mine: int,
    theirs: int,
    color: int,
    key: int,
    depth: int,
    alpha: int,
    beta: int,
) -> int:
    search.nodes += 1
    if depth == 0 or search.stopped:
        return evaluate(search.variant, mine, theirs)
    moves = moves_in(search.variant, mine, theirs)
    if not moves:
        if not moves_in(search.variant, theirs, mine):
            return final_value(search.variant, mine, theirs)
        return -hash_history(
            search, table, lists, theirs, mine, 1 - color, key ^ TURN_KEY, depth, -beta, -alpha
        )
    answered, value, hint = look_up(search, table, key, depth, alpha, beta)
    if answered:
        return value

    squares = lists[color, count(mine | theirs)]
    best, best_move = -INFINITY, NO_MOVE
    for place in range(-1, 64):  # the table's move stands before the list
        square = hint if place < 0 else squares[place]
        if square == NO_MOVE or not moves & bit(square):
            continue
        moves ^= bit(square)
        next_mine, next_theirs = play(mine, theirs, square)
        next_key = key_after(key, color, square, theirs ^ next_mine)
        value = -hash_history(
            search,
            table,
            lists,
            next_mine,
            next_theirs,
            1 - color,
            next_key,
            depth - 1,
            -beta,
            -max(alpha, best),
        )
        if value > best:
            best, best_move = value, square
            note_best(search, depth, square)
            if value > alpha and not search.stopped:
                reward(squares, square, value >= beta)
        if best >= beta or not moves:
            break
    if not search.stopped:
        remember(table, key, depth, alpha, beta, best, best_move)
    return best


class HashHistory(SearchAgent):
    """The agent that searches with `hash_history`. It keeps its table and move lists for the whole game."""

    default_depth = 7

    def __init__(self, depth: int | None = None, time: float | None = None) -> None:
        super().__init__(depth, time)
        self.table = new_table()
        self.lists = new_move_lists()

    def search_to(self, search: Search, position: Position, depth: int) -> Choice:
        """Before a deep search, shallower ones fill the table and the lists. They save more than they cost."""
        for shallower in range(_SHALLOWEST_WARM_UP + depth % 2, depth, 2):
            self.search_once(search, position, shallower)
        return self.search_once(search, position, depth)

    def value(self, search: Search, position: Position, depth: int) -> int:
        (mine, theirs), color, key = discs_of(position), color_number(position), key_of(position)
        return hash_history(
            search, self.table, self.lists, mine, theirs, color, key, depth, -INFINITY, INFINITY
        )
