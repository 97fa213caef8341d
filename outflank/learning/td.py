"""Training the TD network by self-play, with TD(lambda) updates."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numba import float32, float64, int64
from numpy.typing import NDArray

from outflank.agents.reversi.board import any_of, first, play, without_first
from outflank.agents.reversi.classic.td import INPUTS, TD, Floats, input_value, win_chance
from outflank.agents.reversi.variants import BOARDS, margin_in, moves_in, widened
from outflank.games.registry import open_rules
from outflank.games.reversi import Position
from outflank.kernels.jit import float_helper, helper, kernel
from outflank.learning.checkpoints import Checkpoint, command_of
from outflank.learning.findings import Findings, Reporter
from outflank.learning.self_play import SelfPlay, findings_of

Doubles: TypeAlias = NDArray[np.float64]

_STARTS = np.array([[widened(discs, board) for discs in board.first_discs] for board in BOARDS], np.uint64)


# One game of self-play with TD(lambda) updates. The network gives the mover's chance P. Errors and traces are kept
# from Black's side, where a position with White to move is worth 1 - P, so one trace serves the whole game.


@helper
def _successor(variant: int, mine: int, theirs: int, black: bool, square: int) -> tuple[int, int, bool]:
    """After the move and any forced pass."""
    mine, theirs = play(mine, theirs, square)
    return (mine, theirs, not black) if moves_in(variant, mine, theirs) else (theirs, mine, black)


@float_helper
def _blacks_chance(
    variant: int, hidden: Floats, output: Floats, scratch: Floats, mine: int, theirs: int, black: bool
) -> float:
    if moves_in(variant, mine, theirs):
        chance = win_chance(hidden, output, scratch, mine, theirs, black)
    else:
        chance = 0.5 + 0.5 * np.sign(margin_in(variant, mine, theirs))
    return chance if black else 1 - chance


@float_helper
def _best_move(
    variant: int, hidden: Floats, output: Floats, scratch: Floats, mine: int, theirs: int, black: bool
) -> int:
    moves = moves_in(variant, mine, theirs)
    best, best_move = -2.0, 0
    while moves:
        square, moves = first(moves), without_first(moves)
        next_mine, next_theirs, next_black = _successor(variant, mine, theirs, black, square)
        chance = _blacks_chance(variant, hidden, output, scratch, next_mine, next_theirs, next_black)
        value = chance if black else -chance
        if value > best:
            best, best_move = value, square
    return best_move


@float_helper
def add_gradient(
    hidden: Floats,
    output: Floats,
    hidden_trace: Floats,
    output_trace: Floats,
    scratch: Floats,
    mine: int,
    theirs: int,
    black: bool,
) -> float:
    """Add the gradient of Black's chance to the traces, and return that chance."""
    chance = win_chance(hidden, output, scratch, mine, theirs, black)
    slope = chance * (1 - chance) * (1 if black else -1)
    units = len(scratch)
    output_trace[units] += slope
    for unit in range(units):
        activation = scratch[unit]
        output_trace[unit] += slope * activation
        scratch[unit] = slope * output[unit] * activation * (1 - activation)
    for index in range(INPUTS + 1):
        value = np.float32(input_value(index, mine, theirs, black))
        for unit in range(units):
            hidden_trace[index, unit] += value * scratch[unit]
    return chance if black else 1 - chance


@float_helper
def _follow_trace(weights: Floats, trace: Floats, step: np.float32, decay: np.float32) -> None:
    for index in range(len(weights)):
        weights[index] += step * trace[index]
        trace[index] *= decay


@kernel(
    float64(int64, float32[:, ::1], float32[::1], float64[:, ::1], float64, float64, float64, float64),
    allocates=True,
)
def learn_from_game(
    variant: int,
    hidden: Floats,
    output: Floats,
    dice: Doubles,
    alpha: float,
    trace_decay: float,
    gamma: float,
    exploration: float,
) -> float:
    """Returns the mean squared TD error. `dice` has two uniform numbers a ply: whether to explore, and where."""
    hidden_trace, output_trace = np.zeros_like(hidden), np.zeros_like(output)
    scratch = np.zeros(len(output) - 1, np.float32)
    mine, theirs, black = _STARTS[variant, 0], _STARTS[variant, 1], True
    ply, squared_errors = 0, 0.0
    while moves_in(variant, mine, theirs):
        before = add_gradient(hidden, output, hidden_trace, output_trace, scratch, mine, theirs, black)
        if dice[ply, 0] < exploration:
            square = any_of(moves_in(variant, mine, theirs), dice[ply, 1])
        else:
            square = _best_move(variant, hidden, output, scratch, mine, theirs, black)
        mine, theirs, black = _successor(variant, mine, theirs, black, square)
        after = _blacks_chance(variant, hidden, output, scratch, mine, theirs, black)
        if moves_in(variant, mine, theirs):  # towards an even chance, or the discount would favour White
            after = 0.5 + gamma * (after - 0.5)
        step, decay = np.float32(alpha * (after - before)), np.float32(gamma * trace_decay)
        _follow_trace(hidden.ravel(), hidden_trace.ravel(), step, decay)
        _follow_trace(output, output_trace, step, decay)
        ply, squared_errors = ply + 1, squared_errors + (after - before) ** 2
    return squared_errors / ply


@dataclass(frozen=True)
class Settings:
    """The options of `train td`. `alpha` is the learning rate, `trace_decay` is lambda, and `gamma` the discount."""

    games: int
    seed: int
    alpha: float
    trace_decay: float
    gamma: float
    hidden: int
    exploration: float
    rules: str | None = None
    """Unless it is the usual game."""


def train(settings: Settings, path: Path, report: Reporter) -> Findings:
    """Writes the weights to `path`, going on from a checkpoint. Returns the learning curve."""
    checkpoint = Checkpoint(path, "td", command_of("train td", [], asdict(settings)))
    rng = np.random.default_rng(settings.seed)
    hidden = checkpoint.array(
        "hidden", rng.uniform(-0.5, 0.5, (INPUTS + 1, settings.hidden)).astype(np.float32)
    )
    output = checkpoint.array("output", rng.uniform(-0.1, 0.1, settings.hidden + 1).astype(np.float32))
    rules = open_rules(settings.rules)
    start: Position = rules.position_of(rules.start)
    variant = BOARDS.index(start.board)
    rates = (settings.alpha, settings.trace_decay, settings.gamma)
    training = SelfPlay(
        settings.games,
        settings.seed,
        arrays={"hidden": hidden, "output": output},
        learn=lambda number, dice: learn_from_game(
            variant, hidden, output, dice, *rates, settings.exploration
        ),
        agent=TD(depth=1, weights=(hidden, output)),
        start=start,
    )
    curve = training.run(checkpoint, report)
    checkpoint.finish(training.arrays, **asdict(settings), curve=curve)
    return findings_of(curve)
