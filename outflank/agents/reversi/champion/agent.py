"""The champion: a pattern evaluation, a selective search and an exact endgame."""

import math
import time as clock
from functools import cached_property
from pathlib import Path

from outflank.agents.interface import Agent, Choice, GameStart, Turn
from outflank.agents.reversi.champion.book import SHIPPED_BOOK, load_book
from outflank.agents.reversi.champion.search.model import SHIPPED_WEIGHTS, load_model
from outflank.agents.reversi.champion.search.searcher import MOST_THREADS, Limits, Searcher
from outflank.agents.timing import checked_time, hard_limit
from outflank.support.options import in_range

# An iteration costs about as much as all before it, so the last one starts early and may run over.
_LAST_START = 0.6
_OVERRUN = 2.5
# This much of the first clock is never planned with, so that a busy machine's delays cannot use up the rest.
_RESERVE_SHARE, _LARGEST_RESERVE = 0.2, 1.0
DEFAULT_DEPTH = 10
DEFAULT_MEGABYTES = 64
MOST_MEGABYTES = 65536


class Champion(Agent):
    """The strongest built-in agent. It plays from its book, if it has one, and otherwise searches.

    `depth`, `time` and `nodes` limit each search. With none of them it follows the game's clock, or in an untimed
    game searches to `DEFAULT_DEPTH`. `hash` is the size of its table in megabytes.
    """

    def __init__(
        self,
        depth: int | None = None,
        time: float | None = None,
        nodes: int | None = None,
        threads: int = 1,
        hash: int | None = None,
        book: bool | Path = False,
        weights: Path = SHIPPED_WEIGHTS,
    ) -> None:
        self._depth = in_range("depth", depth, 1, 60)
        self._nodes = in_range("nodes", nodes, 1, 10**15)
        self._threads = in_range("threads", threads, 1, MOST_THREADS)
        self._megabytes = in_range("hash", hash, 1, MOST_MEGABYTES) or _megabytes_for(depth, time, nodes)
        self._follows_clock = depth is None and time is None and nodes is None
        self._budget = Budget(checked_time(time))
        if book is True:
            book = SHIPPED_BOOK
        self._book = load_book(book) if book else None
        self._model = load_model(weights)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self._model, self._megabytes, self._threads)

    def start_game(self, game: GameStart) -> None:
        self._searcher.warm_up()

    def choose(self, turn: Turn) -> Choice:
        began = clock.perf_counter()
        choice = self._from_book(turn) or self._search(turn)
        self._budget.spend(clock.perf_counter() - began)
        return choice

    def _from_book(self, turn: Turn) -> Choice | None:
        entry = self._book.find(turn.position) if self._book else None
        if entry is None:
            return None
        return Choice(entry.move, entry.score, entry.depth, 0, [entry.move])

    def _search(self, turn: Turn) -> Choice:
        last_start, seconds = self._budget.allowance(turn, follows_clock=self._follows_clock)
        depth = DEFAULT_DEPTH if self._follows_clock and turn.time_allowed is None else self._depth
        if len(turn.legal_moves) == 1 and depth is None and self._nodes is None:
            last_start /= 20  # only the score is at stake
        found = self._searcher.search(turn.position, Limits(depth, self._nodes, seconds, last_start))
        assert found.move is not None
        return Choice(
            found.move, found.score, found.depth, found.nodes, self._searcher.line(turn.position, found)
        )


def _megabytes_for(depth: int | None, time: float | None, nodes: int | None) -> int:
    """A short search fills only a small table, and a batch of games has a table for each."""
    megabytes: float = DEFAULT_MEGABYTES
    if depth:
        megabytes = min(megabytes, 2 ** max(depth - 9, 0))
    if time:
        megabytes = min(megabytes, time * 400)
    if nodes:
        megabytes = min(megabytes, nodes / 50_000)
    return max(1, int(megabytes))


def _moves_to_think_about(empties: int, seconds_a_move: float) -> float:
    """Once the game is solved the rest is free, and three times the time solves it about one move earlier."""
    solved_at = 21 + math.log(max(seconds_a_move, 1e-4) / 0.1, 2.6)
    return max(empties - solved_at, 0) / 2 + 1.5


class Budget:
    """The thinking time of one game. Ask for an `allowance` before each search, and `spend` what the move took.

    `average` is a mean over the game's moves, so time that the endgame will not need is spent early.
    """

    def __init__(self, average: float | None) -> None:
        self._average, self._saved = average, 0.0
        self._reserve: float | None = None

    def spend(self, seconds: float) -> None:
        self._saved += (self._average or 0) - seconds

    def allowance(self, turn: Turn, *, follows_clock: bool) -> tuple[float, float]:
        """When to begin the last iteration at the latest, and when to stop."""
        empties, limit = turn.position.empties, hard_limit(turn)
        limit = math.inf if limit is None else limit
        if turn.clock is not None:
            self._reserve = self._reserve or min(_RESERVE_SHARE * turn.clock, _LARGEST_RESERVE)
            limit = min(limit, max(turn.clock - self._reserve, 0) / 2 + turn.increment / 4)
        if self._average is not None:
            left = max(self._saved + self._average * (empties // 2), self._average / 4)
            share = left / _moves_to_think_about(empties, self._average)
        elif follows_clock and turn.clock is not None:
            moves = _moves_to_think_about(empties, turn.clock / 20 + turn.increment)
            share = max(turn.clock - (self._reserve or 0), 0) / (moves + 1) + 0.9 * turn.increment
        else:
            return limit, limit
        return min(_LAST_START * share, limit), min(_OVERRUN * share, limit)
