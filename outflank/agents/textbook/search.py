"""What the textbook agents share: the value of a leaf, and iterative deepening against the clock.

Every value is the first player's. That player is Max, and the second is Min.
"""

import math
from random import Random
from time import perf_counter
from typing import ClassVar, NamedTuple

from outflank.agents.interface import Agent, AnyTurn, Choice
from outflank.agents.timing import checked_time, fair_share, hard_limit
from outflank.games.random_play import sensible_moves
from outflank.games.state import State
from outflank.support.options import in_range

MAX = 0
WIN = 1e6
"""Above every estimate."""
DEEPEST = 200
# Without a depth or a time, this keeps a game with very many moves from hanging.
_MOST_NODES_BY_DEFAULT = 50_000
# Nothing says how long a game will last, so a clock is always shared out over this many more moves.
_MOVES_TO_PLAN_FOR = 25


class Result(NamedTuple):
    """What a search of one position finds. A leaf has no move."""

    value: float
    move: int | None = None


class _OutOfTimeError(Exception):
    pass


def evaluate(state: State) -> float:
    """The result if the game is over, and otherwise the game's own estimate, if it has one."""
    is_over = not list(state.legal_moves)
    estimate = None if is_over else getattr(state, "estimate", None)
    estimate = estimate() if callable(estimate) else estimate
    if state.player_count == 1:
        return state.score if estimate is None else float(estimate)
    if is_over:
        return state.score + math.copysign(WIN, state.score) if state.score else 0
    return max(1 - WIN, min(float(estimate or 0), WIN - 1))


class Searcher(Agent):
    """The base of the textbook agents. A subclass gives `search`, which it builds from `is_leaf` and `moves`.

    It searches to `depth`, or for `time` seconds, or by the game's clock, or else to the default depth.
    """

    default_depth: ClassVar[int] = 4

    def __init__(self, depth: int | None = None, time: float | None = None) -> None:
        self._depth, self._time = in_range("depth", depth, 1, DEEPEST), checked_time(time)
        self.nodes = 0
        self.has_seen_everything = False
        self._root: State | None = None
        self._root_moves: list[int] = []
        self._deadline = self._most_nodes = math.inf

    def search(self, state: State, depth: int) -> Result:
        raise NotImplementedError

    def is_leaf(self, state: State, depth: int) -> bool:
        """Call it once for each position. It also ends the search when the time is up."""
        self.nodes += 1
        if self.nodes > self._most_nodes or perf_counter() > self._deadline:
            raise _OutOfTimeError
        if not list(state.legal_moves):
            return True
        if depth <= 0:
            self.has_seen_everything = False
        return depth <= 0

    def moves(self, state: State) -> list[int]:
        return list(self._root_moves) if state is self._root else sensible_moves(state)

    def choose(self, turn: AnyTurn) -> Choice:
        """Searches one move deeper each time, and plays the best move of the last search that it finished."""
        state, deepest = turn.state, self._set_limits(turn)
        self._begin(state, turn.rng)
        best, sign = Choice(self._root_moves[0]), 1 if state.player == MAX else -1
        for depth in range(1, deepest + 1):
            self.has_seen_everything = True
            try:
                value, move = self.search(state, depth)
            except _OutOfTimeError:
                break
            is_decided = state.player_count == 2 and abs(value) >= WIN
            # Once every move loses, the one that looked best before holds out longest.
            is_lost = is_decided and sign * value < 0 and depth > 1
            best = Choice(best.move if is_lost else move, sign * value, depth)
            if is_decided or self.has_seen_everything:
                break
        return Choice(best.move, best.score, best.depth, self.nodes)

    def _begin(self, state: State, rng: Random) -> None:
        """Among moves of equal value the first is played, so their order is left to chance."""
        moves = sensible_moves(state)
        self.nodes, self._root, self._root_moves = 0, state, rng.sample(moves, len(moves))

    def _set_limits(self, turn: AnyTurn) -> int:
        """Returns the greatest depth."""
        if self._depth is None and self._time is None:
            seconds = fair_share(turn, _MOVES_TO_PLAN_FOR)
        else:
            seconds = min(
                (limit for limit in (self._time, hard_limit(turn)) if limit is not None), default=None
            )
        self._deadline = math.inf if seconds is None else perf_counter() + seconds
        has_no_limit = seconds is None and self._depth is None
        self._most_nodes = _MOST_NODES_BY_DEFAULT if has_no_limit else math.inf
        return self.default_depth if has_no_limit else self._depth or DEEPEST
