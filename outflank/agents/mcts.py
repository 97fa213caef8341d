"""Monte Carlo tree search (UCT, after Kocsis and Szepesvari), for any game.

Each playout has four steps. It *selects* a path down the tree, *expands* the tree by one node, *simulates* the rest
of the game with random moves, and *backs up* the result along the path. The move that was tried most is played.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from time import perf_counter
from typing import Any

from outflank.agents.guided_search import Evaluate, GuidedSearch, function_in
from outflank.agents.interface import Agent, AnyTurn, Choice, rules_of_turn
from outflank.agents.timing import checked_time, fair_share, hard_limit
from outflank.games.random_play import random_move, sensible_moves
from outflank.games.state import State
from outflank.support.errors import OutflankError
from outflank.support.options import in_range

DEFAULT_PLAYOUTS = 200
_LONGEST_SIMULATION = 2000
# Nothing says how long a game will last, so a clock is always shared out over this many more moves.
_MOVES_TO_PLAN_FOR = 25


@dataclass(slots=True)
class Node:
    """A state in the tree, and the results of the playouts that went through it, for the `player` who moved to it."""

    state: State
    untried: list[int]
    player: int = 0
    children: dict[int, "Node"] = field(default_factory=dict)
    visits: int = 0
    total: float = 0.0

    @property
    def mean(self) -> float:
        return self.total / self.visits


class Search:
    """The tree for one move. Call `playout` as often as there is time for, and then `best_line`."""

    def __init__(
        self, state: State, rng: Random, exploration: float, deadline: float, *, has_own_scores: bool = False
    ) -> None:
        self._has_own_scores = has_own_scores
        self.root = Node(state, sensible_moves(state))
        self._rng, self._exploration, self._deadline = rng, exploration, deadline
        # The range of the results. Where they are scores, it is learned on the way.
        is_win_or_loss = state.player_count == 2 and not has_own_scores
        self._lowest, self._highest = (-1.0, 1.0) if is_win_or_loss else (math.inf, -math.inf)

    def playout(self) -> None:
        path = self._select_and_expand()
        results = self._simulate(path[-1].state)
        self._lowest, self._highest = min(self._lowest, *results), max(self._highest, *results)
        for node in path:
            node.visits += 1
            node.total += results[node.player]

    def _select_and_expand(self) -> list[Node]:
        path = [node := self.root]
        while node.untried or node.children:
            if node.state.player == State.CHANCE:
                move = random_move(node.state, self._rng)
            elif node.untried:
                move = node.untried.pop(self._rng.randrange(len(node.untried)))
            else:
                move = self._most_promising(node)
            if move not in node.children:
                after = node.state.play(move)
                node.children[move] = Node(after, sensible_moves(after), max(0, node.state.player))
                return [*path, node.children[move]]
            node = node.children[move]
            path.append(node)
        return path

    def _most_promising(self, node: Node) -> int:
        """By UCB1: a good mean, or too few tries to tell."""
        weight = self._exploration * (self._highest - self._lowest or 1)
        log_visits = math.log(node.visits)

        def upper_bound(move: int) -> float:
            child = node.children[move]
            return child.mean + weight * math.sqrt(log_visits / child.visits)

        return max(node.children, key=upper_bound)

    def _simulate(self, state: Any) -> Sequence[float]:
        """Each player's own score, or else 1 for a win and -1 for a loss. A game that was cut short is a draw."""
        for _ in range(_LONGEST_SIMULATION):
            moves = sensible_moves(state)
            if not moves or perf_counter() > self._deadline:
                break
            is_chance = state.player == State.CHANCE
            state = state.play(random_move(state, self._rng) if is_chance else self._rng.choice(moves))
        if state.player_count > 1 and list(state.legal_moves):
            return [0] * int(state.player_count)
        if self._has_own_scores:
            return list(state.scores)
        if state.player_count == 1:
            return [state.score]
        return (0, 0) if state.score == 0 else (1, -1) if state.score > 0 else (-1, 1)

    def best_line(self) -> list[int]:
        node, line = self.root, []
        while node.children and node.state.player != State.CHANCE:
            ranks = {move: (child.visits, child.mean) for move, child in node.children.items()}
            line.append(max(ranks, key=ranks.__getitem__))
            node = node.children[line[-1]]
        return line


class MCTS(Agent):
    """Makes `playouts` playouts a move, or searches for `time` seconds. With neither it follows the game's clock."""

    def __init__(
        self,
        playouts: int | None = None,
        time: float | None = None,
        exploration: float | None = None,
        evaluate: Path | Evaluate | None = None,
        batch: int = 8,
    ) -> None:
        """`evaluate`, or the function of that name in a file, stands in for random games. See `guided_search`."""
        self._evaluate = function_in(evaluate) if isinstance(evaluate, Path) else evaluate
        self._batch = in_range("batch", batch, 1, 4096)
        exploration = (1.5 if evaluate else 0.7) if exploration is None else exploration
        self._playouts = in_range("playouts", playouts, 1, 10**9)
        self._time = checked_time(time)
        self._exploration = in_range("exploration", exploration, 0, 100)

    def choose(self, turn: AnyTurn) -> Choice:
        playouts, seconds = self._budget(turn)
        deadline = perf_counter() + seconds
        has_own_scores = rules_of_turn(turn).traits.has_own_scores
        if self._evaluate:
            if has_own_scores:
                raise OutflankError("its option evaluate is for games that have a `score`, and not `scores`")
            guided = GuidedSearch(turn, self._evaluate, self._exploration)
            return guided.run(playouts, deadline, self._batch)
        search = Search(turn.state, turn.rng, self._exploration, deadline, has_own_scores=has_own_scores)
        search.playout()
        while len(turn.legal_moves) > 1 and search.root.visits < playouts and perf_counter() < deadline:
            search.playout()
        line = search.best_line()
        score = search.root.children[line[0]].mean
        return Choice(line[0], score, depth=len(line), nodes=search.root.visits, line=line)

    def _budget(self, turn: AnyTurn) -> tuple[float, float]:
        """The most playouts and the most seconds. Either may be infinite."""
        if self._playouts is None and self._time is None:
            share = fair_share(turn, _MOVES_TO_PLAN_FOR)
            return (DEFAULT_PLAYOUTS, math.inf) if share is None else (math.inf, share)
        limits = [limit for limit in (self._time, hard_limit(turn)) if limit is not None]
        return self._playouts or math.inf, min(limits, default=math.inf)
