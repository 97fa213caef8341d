"""The top of the endgame tree: the shared table, ProbCut and threads."""

from numba import int64, uint64

from outflank.agents.reversi.board import bit, final_margin, first, legal_moves, play, without_first
from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.search import parallel, table
from outflank.agents.reversi.champion.search.deep_ordering import (
    LOOK_AHEAD_FROM,
    front_move,
    needs_leads,
    rank_by_proofs,
    rank_moves,
)
from outflank.agents.reversi.champion.search.evaluation import evaluate, margins, probe_depth
from outflank.agents.reversi.champion.search.last_empties import BELOW_ALL
from outflank.agents.reversi.champion.search.midgame import search_midgame
from outflank.agents.reversi.champion.search.ordering import DEFERRED, NO_SQUARES, as_bit, highest_ranked
from outflank.agents.reversi.champion.search.shallow_endgame import SHALLOW_EMPTIES, solve_shallow
from outflank.agents.reversi.champion.search.stability import highest_possible
from outflank.agents.reversi.champion.search.state import NO_MOVE, SEARCH, Search, empties_of, must_stop
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import number_for_each_square, prefetch

_SHARED_EMPTIES = 15
_UNKNOWN = 99


@helper
def _known(search: Search, entry: int, threshold: int) -> int:
    """The entry's answer, if it has one that is certain enough. One that is not exact counts as a ProbCut."""
    if table.lower_draft(entry) >= search.solved_draft and table.lower_bound(entry) > DISC * threshold:
        search.probcuts += table.lower_draft(entry) != table.EXACT
        return table.lower_bound(entry) // DISC
    if table.upper_draft(entry) >= search.solved_draft and table.upper_bound(entry) < DISC * threshold:
        search.probcuts += table.upper_draft(entry) != table.EXACT
        return table.upper_bound(entry) // DISC
    return _UNKNOWN


@helper
def _refutation_in_table(
    search: Search, mine: int, theirs: int, moves: int, threshold: int
) -> tuple[int, int]:
    """A move whose result is known to clear the threshold, with its score: the enhanced transposition cutoff."""
    keys, unasked = number_for_each_square(), moves
    while unasked:
        square, unasked = first(unasked), without_first(unasked)
        next_mine, next_theirs = play(mine, theirs, square)
        keys[square] = table.key_of(next_mine, next_theirs)
        prefetch(table.bucket_of(search, keys[square]))
    while moves:
        square, moves = first(moves), without_first(moves)
        probcuts = search.probcuts
        score = -_known(search, table.look_up(search, keys[square]), -threshold)
        if score > threshold:
            return square, score
        search.probcuts = probcuts
    return NO_MOVE, BELOW_ALL


@helper
def _likely_result(search: Search, mine: int, theirs: int, empties: int, threshold: int) -> int:
    """ProbCut: the side of the threshold that a shallow search is sure enough of."""
    _, margin = margins(search, empties, empties, search.endgame_confidence)
    static, probe = evaluate(search, mine, theirs), probe_depth(empties, empties)
    side = 1 if static > DISC * threshold else -1
    target = DISC * threshold + side * margin
    if abs(target) < 64 * DISC:
        score = search_midgame(search, mine, theirs, probe, target - 1, target)
        if (score >= target) == (side > 0):
            search.probcuts += 1
            return threshold + side
    return _UNKNOWN


@kernel(int64(SEARCH, uint64, uint64, int64))
def solve_deep(search: Search, mine: int, theirs: int, threshold: int) -> int:
    """At the root it notes a move that clears the threshold in `search`."""
    empties = empties_of(mine, theirs)
    is_root = empties == search.root_empties
    if empties <= SHALLOW_EMPTIES and not is_root:
        return solve_shallow(search, mine, theirs, threshold, search.expected_lead < 0)
    key = table.key_of(mine, theirs)
    prefetch(table.bucket_of(search, key))
    if search.threads > 1:
        parallel.check_for_abort(search, empties)
    if must_stop(search):
        return 0
    nodes_before, probcuts_before, expected_lead = search.nodes, search.probcuts, search.expected_lead
    search.nodes += 1
    moves = legal_moves(mine, theirs)
    if not moves:
        if not legal_moves(theirs, mine):
            return final_margin(mine, theirs)
        search.expected_lead = -expected_lead
        return -solve_deep(search, theirs, mine, -threshold)

    best, best_move = BELOW_ALL, NO_MOVE
    cap = highest_possible(mine, theirs, empties, threshold)
    if cap < threshold and not is_root:
        return cap
    entry = table.look_up(search, key)
    if not is_root:
        known = _known(search, entry, threshold)
        if known != _UNKNOWN:
            return known
        if empties > SHALLOW_EMPTIES + 1:
            best_move, best = _refutation_in_table(search, mine, theirs, moves, threshold)
        if search.endgame_confidence and best < threshold:
            known = _likely_result(search, mine, theirs, empties, threshold)
            if known != _UNKNOWN:
                return known

    is_shared = search.threads > 1 and empties >= _SHARED_EMPTIES - 1
    if is_shared:
        parallel.post(search, parallel.ENDGAME + empties, key)
    # A midgame search's move is the best one, which is often not the quickest to prove.
    is_proven = table.lower_draft(entry) >= table.SOLVED or is_root
    hint = as_bit(table.move_of(entry) if is_proven else NO_MOVE)
    ranks, is_ranked = number_for_each_square(), False
    leads, with_leads = number_for_each_square(), NO_SQUARES
    uses_leads = needs_leads(search, expected_lead, empties)
    while moves and best < threshold:
        if moves & hint:
            square = first(hint)
        elif best_move == NO_MOVE and not without_first(moves):
            square = first(moves)
        else:
            if not is_ranked:
                rank_moves(search, mine, theirs, moves, empties, ranks)
                is_ranked = True
                if uses_leads and expected_lead >= 0 and empties >= LOOK_AHEAD_FROM:
                    with_leads = rank_by_proofs(search, mine, theirs, moves, threshold, ranks, leads)
            if uses_leads:
                square, with_leads = front_move(
                    search, mine, theirs, moves, threshold, ranks, leads, with_leads
                )
            else:
                square = highest_ranked(moves, ranks)
        next_mine, next_theirs = play(mine, theirs, square)
        if (
            is_shared
            and best_move != NO_MOVE
            and ranks[square] > -DEFERRED // 2
            and parallel.is_busy(search, parallel.ENDGAME + empties - 1, table.key_of(next_mine, next_theirs))
        ):
            ranks[square] -= DEFERRED
            continue
        search.expected_lead = -leads[square] if with_leads & bit(square) else 0
        score = -solve_deep(search, next_mine, next_theirs, -threshold)
        if search.unwinding_to:
            if search.unwinding_to > empties:
                parallel.post(search, parallel.ENDGAME + empties, 0)
                return 0
            search.unwinding_to, search.expected_lead = 0, expected_lead
            return solve_deep(search, mine, theirs, threshold)
        moves ^= bit(square)
        if score > best:
            best, best_move = score, square

    if is_root and best > threshold:
        search.best_move, search.best_score = best_move, DISC * best
    draft = table.EXACT if search.probcuts == probcuts_before else search.solved_draft
    nodes = search.nodes - nodes_before
    table.remember(search, key, draft, DISC * threshold, DISC * threshold, DISC * best, best_move, nodes)
    if is_shared:
        parallel.post(search, parallel.ENDGAME + empties, 0)
        parallel.abort_others(search, empties, key)
    return best
