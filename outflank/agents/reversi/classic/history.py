"""History: AlphaBeta that first tries the moves which did well at the same point of the game."""

from numba import int64, uint64

from outflank.agents.reversi.board import bit, count, play
from outflank.agents.reversi.classic.evaluation import INFINITY, evaluate, final_value
from outflank.agents.reversi.classic.move_lists import MOVE_LISTS, Squares, new_move_lists, reward
from outflank.agents.reversi.classic.search import SEARCH, Search, SearchAgent, color_number, note_best
from outflank.agents.reversi.variants import discs_of, moves_in
from outflank.games.reversi import Position
from outflank.kernels.jit import kernel


@kernel(int64(SEARCH, MOVE_LISTS, uint64, uint64, int64, int64, int64, int64))
def history(
    search: Search, lists: Squares, mine: int, theirs: int, color: int, depth: int, alpha: int, beta: int
) -> int:
    """As `alphabeta`. `color` is the mover's number, which picks its lists."""
    search.nodes += 1
    if depth == 0 or search.stopped:
        return evaluate(search.variant, mine, theirs)
    moves = moves_in(search.variant, mine, theirs)
    if not moves:
        if not moves_in(search.variant, theirs, mine):
            return final_value(search.variant, mine, theirs)
        return -history(search, lists, theirs, mine, 1 - color, depth, -beta, -alpha)

    squares = lists[color, count(mine | theirs)]
    best = -INFINITY
    for square in squares:
        if not moves & bit(square):
            continue
        moves ^= bit(square)
        next_mine, next_theirs = play(mine, theirs, square)
        value = -history(
            search, lists, next_mine, next_theirs, 1 - color, depth - 1, -beta, -max(alpha, best)
        )
        if value > best:
            best = value
            note_best(search, depth, square)
            if value > alpha and not search.stopped:
                reward(squares, square, value >= beta)
        if best >= beta or not moves:
            break
    return best


class History(SearchAgent):
    """The agent that searches with `history`. It keeps its move lists for the whole game."""

    default_depth = 6

    def __init__(self, depth: int | None = None, time: float | None = None) -> None:
        super().__init__(depth, time)
        self.lists = new_move_lists()

    def value(self, search: Search, position: Position, depth: int) -> int:
        (mine, theirs), color = discs_of(position), color_number(position)
        return history(search, self.lists, mine, theirs, color, depth, -INFINITY, INFINITY)
