"""Which of several good moves has the smallest proof, judged by looking a few moves ahead.

To prove a move, the solver must find one answer to every reply. A rank falls with the logarithm of the nodes that a
move takes, so the ranks of those answers add up to a rank for the whole proof.
"""

from numba import int64, uint64

from outflank.agents.reversi.board import bit, first, legal_moves, play, without_first
from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.search import table
from outflank.agents.reversi.champion.search.deep_ordering import front_move, penalty, rank_moves
from outflank.agents.reversi.champion.search.evaluation import evaluate
from outflank.agents.reversi.champion.search.ordering import NO_SQUARES, highest_ranked
from outflank.agents.reversi.champion.search.state import SEARCH, Search, empties_of, must_stop
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import number_for_each_square, prefetch

LOOK_AHEAD_FROM, _EMPTIES_PER_ROUND, _MOST_ROUNDS = 16, 5, 4
_MOST_CANDIDATES, _WIDEST_GAP = 3, 240
_OWN_RANK_EIGHTHS = 3
_TWICE_THE_NODES = 175
"""What that takes from a rank."""
_PROVEN, _PASS, _REFUTED = 3000, -1000, -6000
_IN_FRONT = 1 << 16


@helper
def _of_both(one: int, other: int) -> int:
    """The rank of two proofs together. A parabola stands for the logarithm, so that every machine agrees."""
    reach = 4 * _TWICE_THE_NODES
    closeness = max(reach - abs(one - other), 0)
    return min(one, other) - closeness * closeness // (4 * reach)


@kernel(int64(SEARCH, uint64, uint64, int64, int64, int64))
def _proof_rank(search: Search, theirs: int, mine: int, threshold: int, rounds: int, floor: int) -> int:
    """After my move. A round is a reply and its answer. It gives up once the rank is under `floor`."""
    if must_stop(search):
        return 0
    search.nodes += 1
    replies = unasked = legal_moves(theirs, mine)
    while unasked:
        own, other = play(theirs, mine, first(unasked))
        prefetch(table.bucket_of(search, table.key_of(own, other)))
        unasked = without_first(unasked)
    total, ranks, leads = _PROVEN, number_for_each_square(), number_for_each_square()
    while True:
        search.nodes += 1
        own, other = play(theirs, mine, first(replies)) if replies else (mine, theirs)
        answers, empties = legal_moves(own, other), empties_of(own, other)
        rank_moves(search, own, other, answers, empties, ranks)
        entry = table.look_up(search, table.key_of(own, other))
        if table.lower_draft(entry) >= search.solved_draft and table.lower_bound(entry) > DISC * threshold:
            rank = _PROVEN
        elif table.upper_draft(entry) >= table.SOLVED and table.upper_bound(entry) < DISC * threshold:
            rank = _REFUTED
        elif not answers:
            rank = _PASS - penalty(evaluate(search, own, other) - DISC * threshold, empties)
        else:
            square, _ = front_move(search, own, other, answers, threshold, ranks, leads, NO_SQUARES)
            rank = ranks[square]
            if rounds > 1:
                next_theirs, next_mine = play(own, other, square)
                rank = _proof_rank(search, next_theirs, next_mine, threshold, rounds - 1, floor)
        total, replies = _of_both(total, rank), without_first(replies)
        if not replies or total < floor:
            return total


@helper
def rank_by_proofs(
    search: Search, mine: int, theirs: int, moves: int, threshold: int, ranks: list[int], leads: list[int]
) -> int:
    """Reorders the first few moves, if their ranks are close. Returns the moves whose leads it has worked out."""
    square, with_leads = front_move(search, mine, theirs, moves, threshold, ranks, leads, NO_SQUARES)
    candidates, lowest = bit(square), ranks[square] - _WIDEST_GAP
    for _ in range(_MOST_CANDIDATES - 1):
        others = moves & ~candidates
        if others and ranks[highest_ranked(others, ranks)] >= lowest:
            square, with_leads = front_move(search, mine, theirs, others, threshold, ranks, leads, with_leads)
            candidates |= bit(square) if ranks[square] >= lowest else NO_SQUARES
    if not without_first(candidates):
        return with_leads

    # The limit is for wipe-outs early in a game, whose whole proof may be shorter than the look-ahead.
    rounds = min((empties_of(mine, theirs) - LOOK_AHEAD_FROM) // _EMPTIES_PER_ROUND + 1, _MOST_ROUNDS)
    best = -_IN_FRONT
    while candidates:
        square = highest_ranked(candidates, ranks)
        candidates ^= bit(square)
        next_theirs, next_mine = play(mine, theirs, square)
        own_share = ranks[square] * _OWN_RANK_EIGHTHS // 8
        rank = own_share + _proof_rank(search, next_theirs, next_mine, threshold, rounds, best - own_share)
        best, ranks[square] = max(best, rank), _IN_FRONT + rank
    return with_leads
