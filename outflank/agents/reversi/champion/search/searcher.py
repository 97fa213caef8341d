"""The champion's search as Python calls it: deepening, threads, deadlines and Ctrl-C."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from outflank.agents.reversi.champion.evaluation import DISC
from outflank.agents.reversi.champion.search import table
from outflank.agents.reversi.champion.search.model import Model
from outflank.agents.reversi.champion.search.root import remembered_move, search_root, solve_root
from outflank.agents.reversi.champion.search.state import NO_MOVE, Search
from outflank.agents.reversi.champion.search.workspace import Workspace
from outflank.games.reversi import SQUARES, Position, Square
from outflank.games.reversi.game import after_forced_pass

MOST_THREADS = 64
# Shallower iterations end within a millisecond, so they need no thread to keep the caller responsive.
_QUICK_DEPTH = 6


# A confidence is ProbCut's margin, in sixteenths of a deviation.
_MIDGAME_CONFIDENCE = 20
_SOLVING_LEAD = 13
"""A search to the end of the game costs about as much as one that stops this far short of it."""
_SELECTIVE_PASSES = ((12, 17), (24, 19), (36, 22), (48, 25))
"""Each has its confidence, and the fewest empty squares at which it saves more than it costs."""


@dataclass(frozen=True)
class Limits:
    """When a search must end. With no limit, it ends at the exact score."""

    depth: int | None = None
    nodes: int | None = None
    seconds: float = math.inf
    """The search is cut off here."""
    last_start: float = math.inf
    """No iteration begins after this many seconds."""


@dataclass(frozen=True)
class Finding:
    """The result of a search: the best move and its score, at the deepest iteration that gave one."""

    move: Square | None
    """None when the mover must pass, or the game is over."""
    score: float
    """The mover's final margin, in discs."""
    depth: int
    is_exact: bool
    nodes: int = 0


class _Iteration(NamedTuple):
    """One step of iterative deepening. With a `solved_draft` it searches to the end of the game."""

    depth: int
    solved_draft: int = 0
    confidence: int = 0


def _iterations(empties: int, deepest: int | None) -> Iterator[_Iteration]:
    if deepest is not None and deepest < empties:
        for depth in range(2 - deepest % 2, deepest + 1, 2):
            yield _Iteration(depth)
        return
    last = empties - _SOLVING_LEAD
    for depth in range(1, max(last, 1) + 1):
        if depth > 7 or (last - depth) % 2 == 0:
            yield _Iteration(depth)
    for level, (confidence, fewest_empties) in enumerate(_SELECTIVE_PASSES):
        if empties >= fewest_empties:
            yield _Iteration(empties, table.SOLVED + level, confidence)
    yield _Iteration(empties, table.EXACT)


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MOST_THREADS, thread_name_prefix="search")


class Searcher:
    """Searches positions by iterative deepening, and keeps its table from one search to the next.

    Call it from one thread at a time. It starts the search threads itself.
    """

    def __init__(self, model: Model, megabytes: float, threads: int = 1) -> None:
        self._space = Workspace(model, int(megabytes * 2**20), threads)
        self._space.set(midgame_confidence=_MIDGAME_CONFIDENCE)

    def warm_up(self) -> None:
        """Have the system hand over the table's memory now, and not in the middle of a timed search."""
        self._space.clear()

    def search(self, position: Position, limits: Limits) -> Finding:
        if position.is_over:
            return Finding(None, position.margin(position.to_move), 0, is_exact=True)
        if not position.legal_moves:
            reply = self.search(position.pass_turn(), limits)
            return replace(reply, move=None, score=0.0 - reply.score)
        began = time.perf_counter()
        self._space.begin_search()
        found = Finding(position.legal_moves[0], 0, 0, is_exact=False)
        for step in _iterations(position.empties, limits.depth):
            found, is_whole = self._run_iteration(position, step, found, began + limits.seconds)
            if not is_whole or time.perf_counter() - began > min(limits.last_start, limits.seconds):
                break
            if limits.nodes:  # the first iteration is exempt, so that there is always a move with a score
                self._space.set(node_limit=limits.nodes // len(self._space.searches))
        return replace(found, nodes=self._space.nodes)

    def score_move(self, position: Position, move: Square, limits: Limits) -> Finding:
        """The depth counts the move itself."""
        if limits.depth:
            limits = replace(limits, depth=max(1, limits.depth - 1))
        reply = self.search(position.play(move), limits)
        return replace(reply, move=move, score=0.0 - reply.score, depth=reply.depth + 1)

    def line(self, position: Position, found: Finding) -> list[Square]:
        """The expected moves, as far as the table remembers them."""
        moves: list[Square] = []
        move = NO_MOVE if found.move is None else int(found.move)
        while move in position.legal_moves and len(moves) < max(found.depth, 1):
            moves.append(SQUARES[move])
            position = after_forced_pass(position.play(move))
            move = remembered_move(self._space.searches[0], position.mine, position.theirs)
        return moves

    def _run_iteration(
        self, position: Position, step: _Iteration, before: Finding, deadline: float
    ) -> tuple[Finding, bool]:
        """What is known after the iteration, and whether it ran to its end."""
        mine, theirs, guess = position.mine, position.theirs, int(before.score * DISC)
        space, main = self._space, self._space.searches[0]
        space.begin_iteration()
        space.set(endgame_confidence=step.confidence, solved_draft=step.solved_draft or table.EXACT)

        def run(search: Search) -> tuple[Search, int]:
            if step.solved_draft:
                return search, solve_root(search, mine, theirs, guess)
            return search, search_root(search, mine, theirs, step.depth, guess)

        is_quick = step.depth <= (2 * _QUICK_DEPTH if step.solved_draft else _QUICK_DEPTH)
        results = [run(main)] if is_quick else self._run_in_threads(run, deadline)
        for search, score in results:
            if not search["unwinding_to"]:
                move = SQUARES[search["best_move"]]
                is_exact = step.solved_draft == table.EXACT
                return Finding(move, score / DISC, step.depth, is_exact), True
        if main["best_move"] not in (NO_MOVE, before.move):  # it beat the move that was tried first
            move, score = SQUARES[main["best_move"]], int(main["best_score"])
            return replace(before, move=move, score=score / DISC), False
        return before, False

    def _run_in_threads(
        self, run: Callable[[Search], tuple[Search, int]], deadline: float
    ) -> list[tuple[Search, int]]:
        """Compiled code has no clock and defers Ctrl-C, so the caller's thread waits and tells it to stop."""
        running = []
        try:
            for search in self._space.searches:
                running.append(_threads().submit(run, search))
            while (left := deadline - time.perf_counter()) > 0:
                # In short waits, since on Windows Ctrl-C cannot end one.
                if wait(running, min(left, 0.2), FIRST_COMPLETED).done:
                    break
        finally:
            self._space.set(stopped=1)
            wait(running)
        return [future.result() for future in running]
