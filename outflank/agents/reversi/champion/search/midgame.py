"""The midgame: principal variation search with the table and ProbCut. A pass costs no depth."""

from numba import int64, uint64

from outflank.agents.reversi.board import bit, final_margin, first, legal_moves, play, without_first
from outflank.agents.reversi.champion.evaluation import DISC, INFINITY
from outflank.agents.reversi.champion.search import parallel, table
from outflank.agents.reversi.champion.search.evaluation import evaluate, margins, probe_depth
from outflank.agents.reversi.champion.search.ordering import (
    DEFERRED,
    as_bit,
    highest_ranked,
    likeliest,
    weighted_mobility,
)
from outflank.agents.reversi.champion.search.state import NO_MOVE, SEARCH, Search, empties_of, must_stop
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import number_for_each_square, prefetch

LEAF_DEPTH = 2
_SHARED_DEPTH = 6


@kernel(int64(SEARCH, uint64, uint64, int64, int64, int64))
def search_leaves(search: Search, mine: int, theirs: int, depth: int, alpha: int, beta: int) -> int:
    """The last few plies, without the table or move ordering beyond a killer. Scores are the mover's."""
    if depth == 0:
        return evaluate(search, mine, theirs)
    search.nodes += 1
    moves = legal_moves(mine, theirs)
    if not moves:
        if not legal_moves(theirs, mine):
            return DISC * final_margin(mine, theirs)
        return -search_leaves(search, theirs, mine, depth, -beta, -alpha)

    empties = empties_of(mine, theirs)
    if depth == LEAF_DEPTH and search.midgame_confidence and beta == alpha + 1 and empties > depth:
        margin, _ = margins(search, empties, depth, search.midgame_confidence)
        static = evaluate(search, mine, theirs)
        if static - margin >= beta or static + margin <= alpha:
            return beta if static >= beta else alpha

    best = -INFINITY
    while moves:
        square = likeliest(moves, search.killers[uint64(empties)])
        moves ^= bit(square)
        next_mine, next_theirs = play(mine, theirs, square)
        if depth == 1:
            score = -evaluate(search, next_mine, next_theirs)
        else:
            score = -search_leaves(search, next_mine, next_theirs, depth - 1, -beta, -max(alpha, best))
        best = max(best, score)
        if best >= beta:
            search.killers[uint64(empties)] = square
            break
    return best


@helper
def _rank(
    search: Search, mine: int, theirs: int, moves: int, depth: int, alpha: int, ranks: list[int]
) -> None:
    """Moves that look good and leave few replies come first: they refute soonest and cost least."""
    if depth < 8:
        look_ahead = 0
    elif depth < 11:
        look_ahead = 1
    else:
        look_ahead = 2
    while moves:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        prefetch(table.bucket_of(search, table.key_of(next_mine, next_theirs)))
        score = -search_leaves(search, next_mine, next_theirs, look_ahead, -INFINITY, 8 * DISC - alpha)
        ranks[square] = score - DISC // 2 * weighted_mobility(legal_moves(next_mine, next_theirs))


@kernel(int64(SEARCH, uint64, uint64, int64, int64, int64))
def search_midgame(search: Search, mine: int, theirs: int, depth: int, alpha: int, beta: int) -> int:
    """Fail-soft. At the root it notes each better move in `search`."""
    empties = empties_of(mine, theirs)
    is_root = empties == search.root_empties
    if depth <= LEAF_DEPTH and not is_root:
        return search_leaves(search, mine, theirs, depth, alpha, beta)
    if must_stop(search):
        return 0
    nodes_before = search.nodes
    search.nodes += 1
    moves = legal_moves(mine, theirs)
    if not moves:
        if not legal_moves(theirs, mine):
            return DISC * final_margin(mine, theirs)
        return -search_midgame(search, theirs, mine, depth, -beta, -alpha)

    key = table.key_of(mine, theirs)
    entry = table.look_up(search, key)
    if beta == alpha + 1 and not is_root:
        if table.lower_draft(entry) >= depth and table.lower_bound(entry) >= beta:
            return table.lower_bound(entry)
        if table.upper_draft(entry) >= depth and table.upper_bound(entry) <= alpha:
            return table.upper_bound(entry)
        if search.midgame_confidence and depth < empties:
            static_margin, margin = margins(search, empties, depth, search.midgame_confidence)
            static, probe = evaluate(search, mine, theirs), probe_depth(empties, depth)
            high, low = beta + margin, alpha - margin
            # ProbCut: the static score cuts if it is far enough outside the window, and else a shallow probe may.
            # Where there is a probe, the static score must clear both margins.
            if static >= beta + static_margin + margin * (probe > 0) or (
                probe
                and static >= beta
                and search_midgame(search, mine, theirs, probe, high - 1, high) >= high
            ):
                return beta
            if static <= alpha - static_margin - margin * (probe > 0) or (
                probe and static <= alpha and search_midgame(search, mine, theirs, probe, low, low + 1) <= low
            ):
                return alpha
            if search.unwinding_to:
                return 0

    is_shared = search.threads > 1 and depth >= _SHARED_DEPTH
    if is_shared:
        parallel.post(search, parallel.MIDGAME + empties, key)
    hint, ranks, is_ranked = as_bit(table.move_of(entry)), number_for_each_square(), False
    best, best_move = -INFINITY, NO_MOVE
    while moves and best < beta:
        floor = max(alpha, best)
        if moves & hint:
            square = first(hint)
        else:
            if not is_ranked:
                _rank(search, mine, theirs, moves, depth, floor, ranks)
                is_ranked = True
            square = highest_ranked(moves, ranks)
        next_mine, next_theirs = play(mine, theirs, square)
        if best_move == NO_MOVE:
            score = -search_midgame(search, next_mine, next_theirs, depth - 1, -beta, -floor)
        elif (
            is_shared
            and ranks[square] > -DEFERRED // 2
            and parallel.is_busy(search, parallel.MIDGAME + empties - 1, table.key_of(next_mine, next_theirs))
        ):
            ranks[square] -= DEFERRED
            continue
        else:
            score = -search_midgame(search, next_mine, next_theirs, depth - 1, -floor - 1, -floor)
            if floor < score < beta:
                score = -search_midgame(search, next_mine, next_theirs, depth - 1, -beta, -floor)
        if search.unwinding_to:
            return 0
        moves ^= bit(square)
        if score > best:
            best, best_move = score, square
            if is_root and score > alpha:
                search.best_move, search.best_score = square, score
    table.remember(search, key, depth, alpha, beta, best, best_move, search.nodes - nodes_before)
    if is_shared:
        parallel.post(search, parallel.MIDGAME + empties, 0)
    return best
