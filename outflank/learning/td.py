"""Training the TD network by self-play."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np

from outflank.agents.weights import Weights
from outflank.engine.network import INPUTS
from outflank.learning.td_kernels import learn_from_game

_GAMES_BETWEEN_REPORTS = 500


@dataclass(frozen=True)
class Training:
    games: int
    seed: int
    alpha: float
    trace_decay: float
    hidden: int
    exploration: float

    @property
    def command(self) -> str:
        return (
            f"outflank train td --games {self.games} --seed {self.seed} --alpha {self.alpha:g} "
            f"--lambda {self.trace_decay:g} --hidden {self.hidden} --exploration {self.exploration:g}"
        )


def train(training: Training, progress: Callable[[int], None] = lambda games: None) -> Weights:
    rng = np.random.default_rng(training.seed)
    hidden = rng.uniform(-0.5, 0.5, (INPUTS + 1, training.hidden)).astype(np.float32)
    output = rng.uniform(-0.1, 0.1, training.hidden + 1).astype(np.float32)
    for game in range(1, training.games + 1):
        dice = rng.random((60, 2))
        learn_from_game(hidden, output, dice, training.alpha, training.trace_decay, training.exploration)
        if game % _GAMES_BETWEEN_REPORTS == 0 or game == training.games:
            progress(game)
    recipe = {"command": training.command, **asdict(training)}
    return Weights("td", {"hidden": hidden, "output": output}, recipe)
