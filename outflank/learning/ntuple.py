"""Training the n-tuple network by self-play with TD(lambda). It meets no other player while it learns."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numba import float32, float64, uint64
from numpy.typing import NDArray

from outflank.agents.reversi.board import (
    any_of,
    count,
    final_margin,
    first,
    flips,
    legal_moves,
    play,
    without_first,
)
from outflank.agents.reversi.classic.ntuple import (
    READINGS,
    WEIGHTS,
    NTuple,
    Tables,
    tuple_value,
    weight_index,
)
from outflank.games.reversi import START
from outflank.kernels.jit import helper, kernel
from outflank.learning.checkpoints import Checkpoint, command_of
from outflank.learning.findings import Findings, Reporter
from outflank.learning.self_play import SelfPlay, findings_of

# The reward leans on the margin, which says more about a game than its winner does.
_CLEAR_WIN = 10.0
_LONGEST_RANDOM_OPENING = 10
_MEAN_TASTE = 0.2  # in deviations
_LAST_SHARE_OF_ALPHA = 0.1
_DISC_COUNT_RATE_FACTOR = 20  # one weight must keep up with all the tuples together


@dataclass(frozen=True)
class Settings:
    """The options of `train ntuple`. `alpha` is the learning rate at the start, and `trace_decay` is lambda."""

    games: int
    seed: int
    alpha: float
    trace_decay: float
    exploration: float
    taste: float
    """In each game, each side has a random liking for flipping discs, of this deviation. Without it both keep
    their discs few, and the network never learns that it can be wiped out."""


@helper
def _value_of_move(tables: Tables, mine: int, theirs: int, square: int) -> float:
    theirs, mine = play(mine, theirs, square)
    if legal_moves(theirs, mine):
        return -tuple_value(tables, theirs, mine)
    if legal_moves(mine, theirs):
        return tuple_value(tables, mine, theirs)
    return math.tanh(final_margin(mine, theirs) / _CLEAR_WIN)


@helper
def _best_move(tables: Tables, mine: int, theirs: int, taste: float) -> int:
    moves, best, best_move = legal_moves(mine, theirs), -math.inf, 0
    while moves:
        square, moves = first(moves), without_first(moves)
        value = _value_of_move(tables, mine, theirs, square) + taste * count(flips(mine, theirs, square))
        if value > best:
            best, best_move = value, square
    return best_move


@kernel(
    float64(float32[::1], uint64, uint64, float64[:, ::1], float64, float64, float64, float64, float64),
    allocates=True,
)
def learn_from_game(
    tables: Tables,
    mine: int,
    theirs: int,
    dice: NDArray[np.float64],
    alpha: float,
    trace_decay: float,
    exploration: float,
    my_taste: float,
    their_taste: float,
) -> float:
    """Plays a game, then moves each position's value towards its lambda-return, last position first."""
    boards, has_passed, plies = np.zeros((60, 2), np.uint64), np.zeros(60, np.bool_), 0
    while legal_moves(mine, theirs):
        boards[plies, 0], boards[plies, 1] = mine, theirs
        if dice[plies, 0] < exploration:
            square = any_of(legal_moves(mine, theirs), dice[plies, 1])
        else:
            square = _best_move(tables, mine, theirs, my_taste)
        mine, theirs = play(mine, theirs, square)
        if legal_moves(mine, theirs):
            my_taste, their_taste = their_taste, my_taste
        else:
            mine, theirs, has_passed[plies] = theirs, mine, True
        plies += 1

    target, squared_errors = math.tanh(final_margin(mine, theirs) / _CLEAR_WIN), 0.0
    for ply in range(plies - 1, -1, -1):
        target = target if has_passed[ply] else -target
        value = tuple_value(tables, boards[ply, 0], boards[ply, 1])
        for reading in range(READINGS):
            rate = alpha * (_DISC_COUNT_RATE_FACTOR if reading == READINGS - 1 else 1)
            tables[weight_index(reading, boards[ply, 0], boards[ply, 1])] += rate * (target - value)
        squared_errors += (target - value) ** 2
        target = trace_decay * target + (1 - trace_decay) * value
    return squared_errors / plies


def train(settings: Settings, path: Path, report: Reporter) -> Findings:
    """Writes the weights to `path`, going on from a checkpoint. Returns the learning curve."""
    checkpoint = Checkpoint(path, "ntuple", command_of("train ntuple", [], asdict(settings)))
    tables = checkpoint.array("tables", np.zeros(WEIGHTS, np.float32))

    def learn(number: int, dice: NDArray[np.float64]) -> float:
        alpha = settings.alpha * _LAST_SHARE_OF_ALPHA ** (number / settings.games)
        rng = np.random.default_rng([settings.seed, 2, number])
        my_taste, their_taste = rng.normal(_MEAN_TASTE * settings.taste, settings.taste, 2)
        random_plies = rng.integers(_LONGEST_RANDOM_OPENING + 1)
        dice[:random_plies, 0] = -1  # below any rate of exploration
        return learn_from_game(
            tables,
            START.mine,
            START.theirs,
            dice,
            alpha=alpha,
            trace_decay=settings.trace_decay,
            exploration=settings.exploration,
            my_taste=my_taste,
            their_taste=their_taste,
        )

    training = SelfPlay(
        settings.games,
        settings.seed,
        arrays={"tables": tables},
        learn=learn,
        agent=NTuple(depth=1, weights=tables),
    )
    curve = training.run(checkpoint, report)
    checkpoint.finish({"tables": tables.astype(np.float16)}, **asdict(settings), curve=curve)
    return findings_of(curve)
