"""The order of moves at the top of the endgame tree.

A move's *lead* is how far the evaluation expects it to clear the threshold. The network is slow, so a move is first
ranked as if its lead were safe, and is evaluated only when that rank brings it to the front. Most positions in the
tree are lopsided, and there the first move that is evaluated keeps its place.
"""

from outflank.agents.reversi.board import bit, count, first, legal_moves, play, without_first
from outflank.agents.reversi.champion.evaluation import DISC, INFINITY
from outflank.agents.reversi.champion.search.evaluation import evaluate
from outflank.agents.reversi.champion.search.midgame import search_midgame
from outflank.agents.reversi.champion.search.move_order import move_rank
from outflank.agents.reversi.champion.search.ordering import frontier, odd_quadrants, weighted_mobility
from outflank.agents.reversi.champion.search.shallow_endgame import SHALLOW_EMPTIES
from outflank.agents.reversi.champion.search.state import Search
from outflank.kernels.jit import helper

# What each of these adds to a rank, where one disc of lead adds DISC.
_REPLY, _THEIR_FRONTIER, _MY_FRONTIER, _MY_MOVE = -64, -30, 6, 10
_LEARNED_SIXTEENTHS = 5
_SAFE_LEAD, _SAFE_LEAD_PER_EMPTY = 21 * DISC, 2 * DISC
_NARROW_LEAD, _NARROW_SIXTEENTHS = 4 * DISC, 12
_HOPELESS_LEAD, _HOPELESS_LEAD_PER_EMPTY = -3 * DISC, -1 * DISC
_LOOK_AHEAD_FROM, _EMPTIES_PER_PLY = 16, 3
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
def rank_moves(
    search: Search, mine: int, theirs: int, moves: int, empties: int, threshold: int, ranks: list[int]
) -> None:
    """With the network, each rank is the highest that the move can have, and `lead_and_penalty` lowers it."""
    odd = odd_quadrants(~(mine | theirs))
    while moves:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        replies, empty = legal_moves(next_mine, next_theirs), ~(next_mine | next_theirs)
        if search.has_network:
            is_odd = odd & bit(square) != 0
            learned = move_rank(search.move_order, empties, next_mine, next_theirs, replies, square, is_odd)
            ranks[square] = (
                _LEARNED_SIXTEENTHS * learned // 16
                + _REPLY * weighted_mobility(replies)
                + _THEIR_FRONTIER * frontier(next_theirs, empty)
                + _MY_FRONTIER * frontier(next_mine, empty)
                + _MY_MOVE * count(legal_moves(next_theirs, next_mine))
            )
        else:  # version 1 weights keep their order, because it decides between equally good moves
            lead = _lead(search, next_mine, next_theirs, threshold, (empties - 15) // 3, 10, 16)
            ranks[square] = (
                lead - 2 * DISC * weighted_mobility(replies) - DISC // 4 * frontier(next_theirs, empty)
            )


@helper
def needs_leads(search: Search, expected_lead: int, empties: int) -> bool:
    """If every move is expected to fail, all will be searched, and their order does not matter."""
    hopeless = _HOPELESS_LEAD + _HOPELESS_LEAD_PER_EMPTY * (empties - SHALLOW_EMPTIES)
    return bool(search.has_network) and (expected_lead > hopeless or empties == search.root_empties)


@helper
def lead_and_penalty(search: Search, mine: int, theirs: int, empties: int, threshold: int) -> tuple[int, int]:
    """Of the move that led to the position. `empties` were empty before it."""
    plies = (empties - _LOOK_AHEAD_FROM) // _EMPTIES_PER_PLY
    lead = _lead(search, mine, theirs, threshold, plies, _WINDOW_BELOW, _WINDOW_ABOVE)
    safe = _SAFE_LEAD + _SAFE_LEAD_PER_EMPTY * (empties - SHALLOW_EMPTIES)
    return lead, max(safe - lead, 0) + _NARROW_SIXTEENTHS * max(_NARROW_LEAD - lead, 0) // 16
