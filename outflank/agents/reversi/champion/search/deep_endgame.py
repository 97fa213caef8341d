"""The top of the endgame tree: the shared table, ordering by shallow search, ProbCut and threads."""

from numba import int64, uint64

from outflank.agents.reversi.board import bit, final_margin, first, legal_moves, play, without_first
from outflank.agents.reversi.champion.search import table, team
from outflank.agents.reversi.champion.search.evaluation import INFINITY
from outflank.agents.reversi.champion.search.last_empties import BELOW_ALL
from outflank.agents.reversi.champion.search.leaves import static_score
from outflank.agents.reversi.champion.search.margins import margins, probe_depth
from outflank.agents.reversi.champion.search.midgame import search_midgame
from outflank.agents.reversi.champion.search.model import DISC
from outflank.agents.reversi.champion.search.ordering import (
    PUT_OFF,
    as_bit,
    freedom,
    frontier,
    highest_ranked,
)
from outflank.agents.reversi.champion.search.shallow_endgame import SHALLOW_EMPTIES, solve_shallow
from outflank.agents.reversi.champion.search.stability import highest_possible
from outflank.agents.reversi.champion.search.state import NO_MOVE, SEARCH, Search, empties_of, must_stop
from outflank.kernels.jit import helper, kernel
from outflank.kernels.memory import number_for_each_square, prefetch

_SHARED_EMPTIES = 15
_UNKNOWN = 99


@helper
def _known(search: Search, entry: int, bar: int) -> int:
    """The entry's answer, if it has one that is certain enough."""
    if table.lower_draft(entry) >= search.solved_draft and table.lower_bound(entry) > DISC * bar:
        search.guesses += table.lower_draft(entry) != table.EXACT
        return table.lower_bound(entry) // DISC
    if table.upper_draft(entry) >= search.solved_draft and table.upper_bound(entry) < DISC * bar:
        search.guesses += table.upper_draft(entry) != table.EXACT
        return table.upper_bound(entry) // DISC
    return _UNKNOWN


@helper
def _refutation_in_table(search: Search, mine: int, theirs: int, moves: int, bar: int) -> tuple[int, int]:
    """A move whose result is known to clear the bar, with its score: the enhanced transposition cutoff."""
    keys, unasked = number_for_each_square(), moves
    while unasked:
        square, unasked = first(unasked), without_first(unasked)
        next_mine, next_theirs = play(mine, theirs, square)
        keys[square] = table.key_of(next_mine, next_theirs)
        prefetch(table.bucket_of(search, keys[square]))
    while moves:
        square, moves = first(moves), without_first(moves)
        guesses = search.guesses
        score = -_known(search, table.look_up(search, keys[square]), -bar)
        if score > bar:
            return square, score
        search.guesses = guesses
    return NO_MOVE, BELOW_ALL


@helper
def _likely_result(search: Search, mine: int, theirs: int, empties: int, bar: int) -> int:
    """ProbCut: the side of the bar that a shallow search is sure enough of."""
    _, margin = margins(search, empties, empties, search.endgame_caution)
    static, probe = static_score(search, mine, theirs), probe_depth(empties, empties)
    side = 1 if static > DISC * bar else -1
    target = DISC * bar + side * margin
    if abs(target) < 64 * DISC:
        score = search_midgame(search, mine, theirs, probe, target - 1, target)
        if (score >= target) == (side > 0):
            search.guesses += 1
            return bar + side
    return _UNKNOWN


@helper
def _rank(
    search: Search, mine: int, theirs: int, moves: int, empties: int, bar: int, ranks: list[int]
) -> None:
    look_ahead = max(0, (empties - 15) // 3 - (search.endgame_caution != 0))
    alpha, beta = max(DISC * (bar - 10), -INFINITY), min(DISC * (bar + 16), INFINITY)
    while moves:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        if look_ahead:
            score = -search_midgame(search, next_mine, next_theirs, look_ahead, -beta, -alpha)
        else:
            score = -static_score(search, next_mine, next_theirs)
        ranks[square] = (
            score
            - 2 * DISC * freedom(legal_moves(next_mine, next_theirs))
            - DISC // 4 * frontier(next_theirs, ~(next_mine | next_theirs))
        )


@kernel(int64(SEARCH, uint64, uint64, int64))
def solve_deep(search: Search, mine: int, theirs: int, bar: int) -> int:
    """At the root it notes a move that clears the bar in `search`."""
    empties = empties_of(mine, theirs)
    is_root = empties == search.root_empties
    if empties <= SHALLOW_EMPTIES and not is_root:
        return solve_shallow(search, mine, theirs, bar)
    key = table.key_of(mine, theirs)
    prefetch(table.bucket_of(search, key))
    if search.threads > 1:
        team.heed_call(search, empties)
    if must_stop(search):
        return 0
    nodes_before, guesses_before = search.nodes, search.guesses
    search.nodes += 1
    moves = legal_moves(mine, theirs)
    if not moves:
        if not legal_moves(theirs, mine):
            return final_margin(mine, theirs)
        return -solve_deep(search, theirs, mine, -bar)

    best, best_move = BELOW_ALL, NO_MOVE
    cap = highest_possible(mine, theirs, empties, bar)
    if cap < bar and not is_root:
        return cap
    entry = table.look_up(search, key)
    if not is_root:
        known = _known(search, entry, bar)
        if known != _UNKNOWN:
            return known
        if empties > SHALLOW_EMPTIES + 1:
            best_move, best = _refutation_in_table(search, mine, theirs, moves, bar)
        if search.endgame_caution and best < bar:
            known = _likely_result(search, mine, theirs, empties, bar)
            if known != _UNKNOWN:
                return known

    is_shared = search.threads > 1 and empties >= _SHARED_EMPTIES - 1
    if is_shared:
        team.post(search, team.ENDGAME + empties, key)
    # A midgame search's move is the best one, which is often not the quickest to prove.
    is_proven = table.lower_draft(entry) >= table.SOLVED or is_root
    hint = as_bit(table.move_of(entry) if is_proven else NO_MOVE)
    ranks, is_ranked = number_for_each_square(), False
    while moves and best < bar:
        if moves & hint:
            square = first(hint)
        elif best_move == NO_MOVE and not without_first(moves):
            square = first(moves)
        else:
            if not is_ranked:
                _rank(search, mine, theirs, moves, empties, bar, ranks)
                is_ranked = True
            square = highest_ranked(moves, ranks)
        next_mine, next_theirs = play(mine, theirs, square)
        if (
            is_shared
            and best_move != NO_MOVE
            and ranks[square] > -PUT_OFF // 2
            and team.is_taken(search, team.ENDGAME + empties - 1, table.key_of(next_mine, next_theirs))
        ):
            ranks[square] -= PUT_OFF
            continue
        score = -solve_deep(search, next_mine, next_theirs, -bar)
        if search.unwinding_to:
            if search.unwinding_to > empties:
                team.post(search, team.ENDGAME + empties, 0)
                return 0
            search.unwinding_to = 0
            return solve_deep(search, mine, theirs, bar)
        moves ^= bit(square)
        if score > best:
            best, best_move = score, square

    if is_root and best > bar:
        search.best_move, search.best_score = best_move, DISC * best
    draft = table.EXACT if search.guesses == guesses_before else search.solved_draft
    nodes = search.nodes - nodes_before
    table.remember(search, key, draft, DISC * bar, DISC * bar, DISC * best, best_move, nodes)
    if is_shared:
        team.post(search, team.ENDGAME + empties, 0)
        team.call_others_out(search, empties, key)
    return best
