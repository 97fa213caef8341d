"""Training the TD network by self-play."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from outflank.agents.reversi.classic.td import TD
from outflank.agents.reversi.classic.td_network import INPUTS
from outflank.learning.checkpoints import Checkpoint, command_of
from outflank.learning.findings import Findings
from outflank.learning.reporting import Reporter
from outflank.learning.self_play import SelfPlay, findings_of
from outflank.learning.td_kernels import learn_from_game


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


def train(settings: Settings, path: Path, report: Reporter) -> Findings:
    checkpoint = Checkpoint(path, "td", command_of("train td", [], asdict(settings)))
    rng = np.random.default_rng(settings.seed)
    hidden = checkpoint.array(
        "hidden", rng.uniform(-0.5, 0.5, (INPUTS + 1, settings.hidden)).astype(np.float32)
    )
    output = checkpoint.array("output", rng.uniform(-0.1, 0.1, settings.hidden + 1).astype(np.float32))
    rates = (settings.alpha, settings.trace_decay, settings.gamma)
    training = SelfPlay(
        settings.games,
        settings.seed,
        arrays={"hidden": hidden, "output": output},
        learn=lambda number, dice: learn_from_game(hidden, output, dice, *rates, settings.exploration),
        agent=TD(depth=1, weights=(hidden, output)),
    )
    curve = training.run(checkpoint, report)
    checkpoint.finish(training.arrays, **asdict(settings), curve=curve)
    return findings_of(curve)
