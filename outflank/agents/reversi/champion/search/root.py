"""Whole searches of one position, whose mover has a legal move. Each leaves its best move in the record."""

from numba import int64, uint64

from outflank.agents.reversi.champion.evaluation import DISC, INFINITY
from outflank.agents.reversi.champion.search import table
from outflank.agents.reversi.champion.search.deep_endgame import solve_deep
from outflank.agents.reversi.champion.search.last_empties import BELOW_ALL
from outflank.agents.reversi.champion.search.midgame import search_midgame
from outflank.agents.reversi.champion.search.state import SEARCH, Search, empties_of
from outflank.kernels.jit import kernel

_FIRST_DEPTH_WITH_WINDOW = 5


@kernel(int64(SEARCH, uint64, uint64, int64, int64))
def search_root(search: Search, mine: int, theirs: int, depth: int, guess: int) -> int:
    """A window around the guess, widened until the score falls inside."""
    search.root_empties = empties_of(mine, theirs)
    width = 2 * DISC if depth >= _FIRST_DEPTH_WITH_WINDOW else 2 * INFINITY
    alpha, beta = max(guess - width, -INFINITY), min(guess + width, INFINITY)
    while True:
        score = search_midgame(search, mine, theirs, depth, alpha, beta)
        if search.unwinding_to or alpha < score < beta:
            return score
        width *= 2
        if score <= alpha:
            alpha = max(score - width, -INFINITY)
        else:
            beta = min(score + width, INFINITY)


@kernel(int64(SEARCH, uint64, uint64, int64))
def solve_root(search: Search, mine: int, theirs: int, guess: int) -> int:
    """Asks yes-or-no questions, stepping from the guess, until the bounds meet (Plaat's MTD)."""
    search.root_empties = empties_of(mine, theirs)
    lower, upper = BELOW_ALL, 64
    score = min(max(2 * ((guess + DISC) // (2 * DISC)), -64), 64)
    while lower < upper and not search.unwinding_to:
        threshold = score + 1 if score == lower else score - 1
        search.expected_lead = 0
        score = min(max(solve_deep(search, mine, theirs, threshold), lower), upper)
        if score > threshold:
            lower = score
        else:
            upper = score
    return DISC * score


@kernel(int64(SEARCH, uint64, uint64))
def remembered_move(search: Search, mine: int, theirs: int) -> int:
    return table.move_of(table.look_up(search, table.key_of(mine, theirs)))
