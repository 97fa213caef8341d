"""The order of moves at the top of the endgame tree.

A move's *lead* is how far the evaluation expects it to clear the threshold. The network is slow, so a move is first
ranked as if its lead were safe, and is evaluated only when that rank brings it to the front. Most positions in the
tree are lopsided, and there the first move that is evaluated keeps its place.
"""

from outflank.agents.reversi.board import bit, count, first, legal_moves, play, without_first
from outflank.agents.reversi.champion.evaluation import DISC, INFINITY
from outflank.agents.reversi.champion.search.evaluation import evaluate
from outflank.agents.reversi.champion.search.midgame import search_midgame
from outflank.agents.reversi.champion.search.move_order import before_move, move_rank
from outflank.agents.reversi.champion.search.ordering import (
    frontier,
    highest_ranked,
    odd_quadrants,
    weighted_mobility,
)
from outflank.agents.reversi.champion.search.shallow_endgame import SHALLOW_EMPTIES
from outflank.agents.reversi.champion.search.state import Search, empties_of
from outflank.kernels.jit import helper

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
