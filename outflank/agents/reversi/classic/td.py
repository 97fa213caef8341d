"""TD: the learned network judges the leaves of an AlphaBeta search.

At depth 1 it plays the move whose successor is best for it, as it did in training.
"""

import math
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numba import boolean, float32, float64, int64, uint64
from numpy.typing import NDArray

from outflank.agents.reversi.board import bit, first, play, without_first
from outflank.agents.reversi.classic.search import (
    BEYOND_OUTCOMES,
    SEARCH,
    Search,
    SearchAgent,
    note_best,
    outcome,
)
from outflank.agents.reversi.variants import discs_of, moves_in
from outflank.agents.weights import load_weights, misshapen, once_per_file
from outflank.games.reversi import Position
from outflank.games.reversi.rules import rules_on
from outflank.games.reversi.state import ReversiState
from outflank.games.spec import DEFAULT_RULES
from outflank.games.terms import Color
from outflank.kernels.jit import float_helper, helper, kernel
from outflank.support.errors import OutflankError
from outflank.support.files import DATA

Floats: TypeAlias = NDArray[np.float32]

INPUTS = 65
SHIPPED_WEIGHTS = DATA / "td.npz"
_VECTOR = float32[::1]


# The TD network: 65 inputs, one sigmoid hidden layer, and the chance that the side to move wins. Input n is square
# n: 1 for the mover's disc, 0 for the opponent's, 0.5 when empty. Input 64 is 1 when Black is to move. `hidden` has
# a row for each input and a last row of biases; `output` ends with its bias.


@helper
def input_value(index: int, mine: int, theirs: int, black_to_move: bool) -> float:
    """The index after the last input is the constant that feeds the biases."""
    if index >= 64:
        return 1.0 if index == INPUTS or black_to_move else 0.0
    if mine & bit(index):
        value = 1.0
    elif theirs & bit(index):
        value = 0.0
    else:
        value = 0.5
    return value


@helper
def sigmoid(x: float) -> float:
    return 1.0 / (1.0 + math.exp(-x))


@float_helper
def win_chance(
    hidden: Floats, output: Floats, activations: Floats, mine: int, theirs: int, black_to_move: bool
) -> float:
    """Leaves the hidden units' outputs in `activations`, where the gradient needs them."""
    units = len(activations)
    for unit in range(units):
        activations[unit] = 0.0
    for index in range(INPUTS + 1):
        value = np.float32(input_value(index, mine, theirs, black_to_move))
        for unit in range(units):
            activations[unit] += value * hidden[index, unit]
    total = output[units]
    for unit in range(units):
        activations[unit] = sigmoid(activations[unit])
        total += activations[unit] * output[unit]
    return sigmoid(total)


@kernel(float64(SEARCH, float32[:, ::1], _VECTOR, _VECTOR, uint64, uint64, boolean, int64, float64, float64))
def network_search(
    search: Search,
    hidden: Floats,
    output: Floats,
    scratch: Floats,
    mine: int,
    theirs: int,
    black: bool,
    depth: int,
    alpha: float,
    beta: float,
) -> float:
    """Estimates are 2P - 1, so that they negate."""
    search.nodes += 1
    moves = moves_in(search.variant, mine, theirs)
    if not moves:
        if not moves_in(search.variant, theirs, mine):
            return outcome(search.variant, mine, theirs)
        return -network_search(search, hidden, output, scratch, theirs, mine, not black, depth, -beta, -alpha)
    if depth == 0 or search.stopped:
        return 2 * win_chance(hidden, output, scratch, mine, theirs, black) - 1

    best = -BEYOND_OUTCOMES
    while moves and best < beta:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs = play(mine, theirs, square)
        value = -network_search(
            search,
            hidden,
            output,
            scratch,
            next_mine,
            next_theirs,
            not black,
            depth - 1,
            -beta,
            -max(alpha, best),
        )
        if value > best:
            best = value
            note_best(search, depth, square)
    return best


@once_per_file
def load_network(path: Path) -> tuple[Floats, Floats, str]:
    """The two layers, and the rules that they were trained on."""
    weights = load_weights(path, kind="td")
    arrays, rules = weights.arrays, str(weights.recipe.get("rules") or DEFAULT_RULES)
    hidden, output = arrays.get("hidden"), arrays.get("output")
    # Kernels check no index, so the shapes must be right before they run.
    if hidden is None or output is None or output.ndim != 1 or hidden.shape != (INPUTS + 1, len(output) - 1):
        raise misshapen(path, "a TD network")
    return np.ascontiguousarray(hidden, np.float32), np.ascontiguousarray(output, np.float32), rules


class TD(SearchAgent):
    """The agent that searches with `network_search`. `weights` is a file, or the layers of a training in progress."""

    default_depth = 4

    def __init__(
        self,
        depth: int | None = None,
        time: float | None = None,
        weights: Path | tuple[Floats, Floats] = SHIPPED_WEIGHTS,
    ) -> None:
        super().__init__(depth, time)
        self.hidden, self.output, self._rules = (
            load_network(weights) if isinstance(weights, Path) else (*weights, "")
        )
        self.scratch = np.zeros(len(self.output) - 1, np.float32)

    def check_start(self, start: ReversiState) -> None:
        if self._rules != (rules := rules_on(start.board).spec.title):
            learned = "the usual game on 8x8" if self._rules == DEFAULT_RULES else self._rules
            raise OutflankError(
                f"its weights are for {learned}. For {rules}, run `outflank train td --rules {rules}`, "
                "and give td:weights=td.npz"
            )

    def value(self, search: Search, position: Position, depth: int) -> float:
        (mine, theirs), black = discs_of(position), position.to_move is Color.BLACK
        return network_search(
            search,
            self.hidden,
            self.output,
            self.scratch,
            mine,
            theirs,
            black,
            depth,
            -BEYOND_OUTCOMES,
            BEYOND_OUTCOMES,
        )
