"""Monte Carlo tree search as AlphaZero does it (PUCT), with a user's function in place of random games.

The function gets a list of positions. It returns their priors, each of which is indexed by move, and their values,
import sys
from -1 to 1 for the side to move.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any, TypeAlias

from outflank.agents.interface import AnyTurn, Choice, rules_of_turn
from outflank.games.random_play import random_move, sensible_moves
from outflank.games.state import State
from outflank.support.errors import OutflankError
from outflank.support.file_module import run_module
from outflank.support.files import open_binary

Evaluate: TypeAlias = Callable[[list[Any]], tuple[Any, Any]]


@cache
def function_in(file: Path) -> Evaluate:
    """The file is run once, so that a network is loaded once."""
    sys.path.append(str(file.absolute().parent))
    with open_binary(file) as stream:
        module = run_module(f"outflank_evaluate_{file.stem}", str(file.absolute()), stream.read())
    if not callable(function := getattr(module, "evaluate", None)):
        raise OutflankError(
            f"{file} must define a function evaluate(positions) that returns priors and values"
        )
    return function  # type: ignore[no-any-return]


@dataclass(slots=True, eq=False)
class _Node:
    """A state in the tree. `total` sums the values that were backed up through it, as the first player sees them."""

    state: State
    priors: dict[int, float] | None = None
    """None until it has been evaluated."""
    children: dict[int, "_Node"] = field(default_factory=dict)
    visits: int = 0
    total: float = 0.0
    waiting: int = 0
    """Paths through it whose leaves are still to be evaluated. Each counts as a loss, so that a batch spreads out."""


class GuidedSearch:
    """Holds the tree for one move."""

    def __init__(self, turn: AnyTurn, evaluate: Evaluate, exploration: float) -> None:
        self._root, self._rng = _Node(turn.state), turn.rng
        self._evaluate, self._exploration = evaluate, exploration
        # An agent's position is the state itself, except in Reversi.
        self._position_of: Callable[[Any], Any] = (
            (lambda state: state) if turn.position is self._root.state else rules_of_turn(turn).position_of
        )

    def run(self, playouts: float, deadline: float, batch: int) -> Choice:
        root, longest = self._root, 0.0
        self._playouts(1)
        assert root.priors
        while (
            len(root.priors) > 1 and root.visits < playouts and (began := perf_counter()) + longest < deadline
        ):
            self._playouts(int(min(batch, playouts - root.visits)))
            longest = max(longest, perf_counter() - began)
        visits = {move: child.visits for move, child in root.children.items()}
        move = max(root.priors.items(), key=lambda entry: (visits.get(entry[0], 0), entry[1]))[0]
        judged = root.children.get(move, root)
        return Choice(move, _sign(root.state) * judged.total / judged.visits, nodes=root.visits)

    def _playouts(self, count: int) -> None:
        """Up to `count`, with one call of the function."""
        paths: dict[_Node, list[_Node]] = {}
        for _ in range(count):
            path = self._select()
            if not list(path[-1].state.legal_moves):
                _back_up(path, _result(path[-1].state))
            elif path[-1] in paths:
                break
            else:
                paths[path[-1]] = path
                for node in path:
                    node.waiting += 1
        if not paths:
            return
        priors, values = self._evaluate([self._position_of(leaf.state) for leaf in paths])
        if not len(priors) == len(values) == len(paths):
            raise OutflankError(
                f"evaluate gave {len(priors)} priors and {len(values)} values for {len(paths)} positions"
            )
        for (leaf, path), prior, value in zip(paths.items(), priors, values, strict=True):
            leaf.priors = _over_legal_moves(prior, leaf.state)
            for node in path:
                node.waiting -= 1
            _back_up(path, _sign(leaf.state) * _finite(value))

    def _select(self) -> list[_Node]:
        """The path to the end of the game, or to a position that has not been evaluated."""
        path = [node := self._root]
        while list(node.state.legal_moves) and (node.priors or node.state.player == State.CHANCE):
            move = (
                self._most_promising(node, node.priors) if node.priors else random_move(node.state, self._rng)
            )
            if move not in node.children:
                node.children[move] = _Node(node.state.play(move))
            path.append(node := node.children[move])
        return path

    def _most_promising(self, node: _Node, priors: dict[int, float]) -> int:
        sign, weight = _sign(node.state), self._exploration * math.sqrt(node.visits + node.waiting)

        def upper_bound(move: int) -> float:
            child = node.children.get(move)
            tries = child.visits + child.waiting if child else 0
            mean = (
                (sign * child.total - child.waiting) / tries
                if child and tries
                else sign * node.total / node.visits
            )
            return mean + weight * priors[move] / (1 + tries)

        return max(priors, key=upper_bound)


def _sign(state: State) -> int:
    return 1 if state.player == 0 else -1


def _result(state: State) -> float:
    return state.score if state.player_count == 1 else (state.score > 0) - (state.score < 0)


def _back_up(path: list[_Node], value: float) -> None:
    for node in path:
        node.visits += 1
        node.total += value


def _finite(number: Any) -> float:
    """A network often gives each value as an array of one."""
    if not math.isfinite(value := float(number.item() if hasattr(number, "item") else number)):
        raise OutflankError(f"evaluate gave {value}, which is no finite number")
    return value


def _over_legal_moves(prior: Any, state: State) -> dict[int, float]:
    """They are scaled to sum to 1."""
    shares = {
        move: _finite(prior.get(move, 0) if isinstance(prior, dict) else prior[move])
        for move in sensible_moves(state)
    }
    if min(shares.values()) < 0:
        raise OutflankError("evaluate gave a negative prior; give probabilities, not their logarithms")
    total = sum(shares.values())
    return {move: share / total if total else 1 / len(shares) for move, share in shares.items()}
