"""The order of moves at the top of the endgame tree, and which of several good ones has the smallest proof.

A move's *lead* is how far the evaluation expects it to clear the threshold. The network is slow, so a move is first
ranked as if its lead were safe, and is evaluated only when that rank brings it to the front. Most positions in the
tree are lopsided, and there the first move that is evaluated keeps its place.
"""

from numba import int64, uint64

from outflank.agents.reversi.board import bit, count, first, legal_moves, play, without_first
from outflank.agents.reversi.champion.evaluation import DISC, INFINITY
from outflank.agents.reversi.champion.search import table
from outflank.agents.reversi.champion.search.evaluation import evaluate
from outflank.agents.reversi.champion.search.midgame import search_midgame
from outflank.agents.reversi.champion.search.move_order import before_move, move_rank
from outflank.agents.reversi.champion.search.ordering import (
    NO_SQUARES,
    frontier,
    highest_ranked,
    odd_quadrants,
    weighted_mobility,
)
from outflank.agents.reversi.champion.search.shallow_endgame import SHALLOW_EMPTIES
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
# What each of these adds to a rank, where one disc of lead adds DISC.
_REPLY, _THEIR_FRONTIER, _MY_FRONTIER, _MY_MOVE = -88, -30, 6, 10
_LEARNED_SIXTEENTHS = 5
_SAFE_LEAD, _SAFE_LEAD_PER_EMPTY = 24 * DISC, 2 * DISC
_NARROW_LEAD, _NARROW_SIXTEENTHS = 4 * DISC, 12
_HOPELESS_LEAD, _HOPELESS_LEAD_PER_EMPTY = -3 * DISC, -1 * DISC
_SEARCHED_FROM, _EMPTIES_PER_PLY = 18, 4
_WINDOW_BELOW, _WINDOW_ABOVE = 13, 24


@helper
def _lead(search: Search, mine: int, theirs: int, threshold: int, plies: int, below: int, above: int) -> int:
    """Of the move that led to the position. The search is one ply shallower when ProbCut is on."""
    plies -= search.endgame_confidence != 0
    if plies <= 0:
        return -evaluate(search, mine, theirs) - DISC * threshold
    alpha, beta = max(DISC * (threshold - below), -INFINITY), min(DISC * (threshold + above), INFINITY)
    return -search_midgame(search, mine, theirs, plies, -beta, -alpha) - DISC * threshold


@helper
def rank_moves(search: Search, mine: int, theirs: int, moves: int, empties: int, ranks: list[int]) -> None:
    """Each rank is the highest that the move can have, and `front_move` lowers it."""
    odd, before = odd_quadrants(~(mine | theirs)), before_move(search.move_order, mine | theirs)
    while moves:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        replies, empty = legal_moves(next_mine, next_theirs), ~(next_mine | next_theirs)
        learned = move_rank(search.move_order, before, empties, next_mine, next_theirs, replies, square, odd)
        ranks[square] = (
            _LEARNED_SIXTEENTHS * learned // 16
            + _REPLY * weighted_mobility(replies)
            + _THEIR_FRONTIER * frontier(next_theirs, empty)
            + _MY_FRONTIER * frontier(next_mine, empty)
            + _MY_MOVE * count(legal_moves(next_theirs, next_mine))
        )


@helper
def needs_leads(search: Search, expected_lead: int, empties: int) -> bool:
    """If every move is expected to fail, all will be searched, and their order does not matter."""
    hopeless = _HOPELESS_LEAD + _HOPELESS_LEAD_PER_EMPTY * (empties - SHALLOW_EMPTIES)
    return expected_lead > hopeless or empties == search.root_empties


@helper
def penalty(lead: int, empties: int) -> int:
    """What a move's rank loses for a lead that is not safe."""
    safe = _SAFE_LEAD + _SAFE_LEAD_PER_EMPTY * (empties - SHALLOW_EMPTIES)
    return max(safe - lead, 0) + _NARROW_SIXTEENTHS * max(_NARROW_LEAD - lead, 0) // 16


@helper
def front_move(
    search: Search,
    mine: int,
    theirs: int,
    moves: int,
    threshold: int,
    ranks: list[int],
    leads: list[int],
    with_leads: int,
) -> tuple[int, int]:
    """The move that ranks highest once its lead is known, and the moves whose leads are known by then."""
    square, empties = highest_ranked(moves, ranks), empties_of(mine, theirs)
    plies = (empties - _SEARCHED_FROM) // _EMPTIES_PER_PLY
    while not with_leads & bit(square):
        next_mine, next_theirs = play(mine, theirs, square)
        leads[square] = _lead(search, next_mine, next_theirs, threshold, plies, _WINDOW_BELOW, _WINDOW_ABOVE)
        ranks[square] -= penalty(leads[square], empties)
        with_leads |= bit(square)
        square = highest_ranked(moves, ranks)
    return square, with_leads


# Which of several good moves has the smallest proof, judged by looking a few moves ahead. To prove a move, the
# solver must find one answer to every reply. A rank falls with the logarithm of the nodes that a move takes, so the
# ranks of those answers add up to a rank for the whole proof.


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
