"""Looking for hidden information that a game gives away.

Nothing tells what a game means to hide. So one move of a random game is changed, and the two games are compared from
there on. Where a player's two views are equal, the change is hidden from that player, and nothing else that reaches
them may differ.
"""

import time
from collections.abc import Iterator, Sequence
from random import Random

from outflank.games.checked_state import CheckedState
from outflank.games.finding import Finding
from outflank.games.hidden import view_of
from outflank.games.random_play import RandomGame
from outflank.games.rules import Rules
from outflank.support.text import listed

_CHANGES_TRIED, _POSITIONS_COMPARED, _MOST_SECONDS = 600, 20, 3.0
_TRIAL = "secrets"
_ASK = (
    "view(player) must return only what that player may know. All may be well if it is meant so, or if\n"
    "one draw decides both something public and something secret."
)


class _Search:
    """Holds what the changed games have shown so far."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self.seats = rules, range(rules.player_count)
        self.hides_something = self.has_draws_for_one = self.views_differ = self.forgets_a_draw = False
        self.miss_a_draw: set[int] = set()
        self.leak: tuple[str, CheckedState, CheckedState] | None = None

    def compare(self, game: RandomGame, ply: int, rng: Random) -> None:
        """With the game in which another move is made at `ply`."""
        before = game.states[ply]
        changed = before.play(rng.choice([move for move in before.legal_moves if move != game.moves[ply]]))
        is_a_draw, with_other_moves = before.player == before.CHANCE, set[int]()
        have_seen_it = set[int]()
        for one, other in _in_step(game, ply + 1, changed):
            if one.player == other.player and set(one.legal_moves) != set(other.legal_moves):
                with_other_moves.add(one.player)
            views = [one.view(seat) for seat in self.seats]
            self.views_differ |= any(view != views[0] for view in views)
            for seat in self.seats:
                if views[seat] != other.view(seat):
                    have_seen_it.add(seat)
                elif seat != before.player:
                    self.hides_something = True
                    self.forgets_a_draw |= is_a_draw and seat in have_seen_it
                    self.miss_a_draw.update([seat] * is_a_draw)
                    if not self.leak and (problem := self._difference(one, other, seat)):
                        self.leak = problem, one, other
        self.has_draws_for_one |= is_a_draw and len(with_other_moves) == 1 < len(self.seats)

    def _difference(self, one: CheckedState, other: CheckedState, seat: int) -> str | None:
        if one.is_over or other.is_over:
            return None
        first, second = view_of(one, seat), view_of(other, seat)
        if one.player == other.player and first.legal_moves != second.legal_moves:
            return f"the legal moves of seat {seat}, or their order, tell it what its view does not"
        if one.player == other.player and first.names != second.names:
            return f"the names of the moves of seat {seat} tell it what its view does not"
        if one.look_for(seat) != other.look_for(seat):
            return f"look_for({seat}) shows what view({seat}) does not"
        if one.look_for(None) != other.look_for(None):
            return f"look_for(None) shows spectators what view({seat}) does not"
        return None


def _in_step(game: RandomGame, ply: int, changed: CheckedState) -> Iterator[Sequence[CheckedState]]:
    """The positions of the two games in which players move, for as long as the same moves are legal in both."""
    compared = 0
    for state, move in zip(game.states[ply:], game.moves[ply:], strict=False):
        if changed.is_over or compared == _POSITIONS_COMPARED:
            return
        if state.CHANCE not in (state.player, changed.player):
            compared += 1
            yield state, changed
        if move not in changed.legal_moves:
            if changed.player != changed.CHANCE:
                return
            # The other game has dealt this card already, so the two swap theirs.
            move = min(set(changed.legal_moves) - set(state.legal_moves) or changed.legal_moves)
        changed = changed.play(move)


def look_for_leaks(rules: Rules, games: list[RandomGame]) -> Finding:
    """It passes in any case, since it cannot be sure of what is meant to be a secret."""
    search, rng, deadline = _Search(rules), Random(0), time.process_time() + _MOST_SECONDS
    choices = [
        (game, ply) for game in games for ply, state in enumerate(game.states) if len(state.legal_moves) > 1
    ]
    for game, ply in rng.sample(choices, min(len(choices), _CHANGES_TRIED)):
        search.compare(game, ply, rng)
        if time.process_time() > deadline:
            break
    if search.leak:
        problem, *states = search.leak
        shown = "\nand\n".join(state.diagram() for state in states)
        return Finding(_TRIAL, True, problem, f"That seat has the same view of\n{shown}", warns=True)
    if not search.hides_something:
        problem = "every view shows every move and every draw of chance, so nothing is hidden"
    elif search.forgets_a_draw and not search.views_differ and len(search.seats) > 1:
        problem = (
            "all seats have the same view, in which draws come and go, as if it were that of `self.player`"
        )
    elif search.miss_a_draw and (seeing := [seat for seat in search.seats if seat not in search.miss_a_draw]):
        problem = f"seat {listed(seeing)} sees every draw of chance, though some are hidden from the others"
    elif not search.miss_a_draw and search.has_draws_for_one:
        problem = (
            "every seat sees every draw of chance, even one that decides another seat's moves, as a card does"
        )
    else:
        return Finding(_TRIAL, True, "nothing was found that gives away what a view hides")
    return Finding(_TRIAL, True, problem, _ASK, warns=True)
