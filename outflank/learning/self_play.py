"""The course of a training by self-play: stretches of games, a learning curve, and checkpoints."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.agents.loading import NewAgent
from outflank.agents.random_agent import RandomAgent
from outflank.agents.reversi.classic.alphabeta import AlphaBeta
from outflank.learning import trials
from outflank.learning.checkpoints import Checkpoint
from outflank.learning.findings import Chart, Column, Findings, Table
from outflank.learning.reporting import Reporter
from outflank.support.errors import OutflankError

_CURVE_POINTS = 10
_GAMES_IN_A_STRETCH = 250
_COLUMNS = (
    Column("games", "Games", ","),
    Column("error", "TD error", ".4f"),
    Column("start_chance", "Black's chance at the start", ".3f"),
    Column("against_random", "Against random", ".1%"),
    Column("against_alphabeta", "Against AlphaBeta", ".1%"),
)


@dataclass
class SelfPlay:
    games: int
    seed: int
    arrays: dict[str, NDArray[Any]]
    """The weights, which `learn` changes in place."""
    learn: Callable[[int, NDArray[np.float64]], float]
    """Plays the game of this number with these dice, and returns its mean squared TD error."""
    one_ply: NewAgent
    start_chance: Callable[[], float]

    def run(self, checkpoint: Checkpoint, report: Reporter) -> list[dict[str, Any]]:
        """Returns the learning curve."""
        done, errors = checkpoint.state.get("games", 0), checkpoint.state.get("errors", 0.0)
        curve = checkpoint.state.get("curve") or [self._measure(0, None)]
        if done:
            report.say(f"Going on after {done:,} games, from {checkpoint.path}.")
        with report.bar("Training", self.games) as progress:
            while done < self.games:
                next_point = -(-self.games * (done * _CURVE_POINTS // self.games + 1) // _CURVE_POINTS)
                stretch = range(done, min(done + _GAMES_IN_A_STRETCH, next_point))
                dice = np.random.default_rng([self.seed, 1, done]).random((len(stretch), 60, 2))
                errors, done = errors + sum(map(self.learn, stretch, dice)), stretch.stop
                if not all(np.isfinite(array).all() for array in self.arrays.values()):
                    raise OutflankError(f"the weights ran away after {done:,} games; lower --alpha")
                if done == next_point:
                    curve.append(self._measure(done, (errors / (done - curve[-1]["games"])) ** 0.5))
                    errors = 0.0
                if done == next_point or checkpoint.is_due:
                    checkpoint.save(self.arrays, games=done, errors=errors, curve=curve)
                progress(done)
        return curve

    def _measure(self, done: int, error: float | None) -> dict[str, Any]:
        games = (
            2 * min(200, self.games // 250 + 1) if done < self.games else 2 * min(1000, self.games // 25 + 1)
        )
        score = partial(trials.score, self.one_ply, games=games, seed=self.seed)
        return {
            "games": done,
            "error": error,
            "start_chance": self.start_chance(),
            "against_random": score(RandomAgent),
            "against_alphabeta": score(lambda: AlphaBeta(depth=2), noise=trials.LITERATURE_NOISE),
        }


def findings_of(curve: list[dict[str, Any]]) -> Findings:
    scores = {"against random": "against_random", "against AlphaBeta": "against_alphabeta"}
    charts = [
        Chart.of("Score at one ply", curve, "games", scores),
        Chart.of("Black's chance at the start", curve, "games", {"chance": "start_chance"}),
        Chart.of("Root mean square TD error", curve, "games", {"error": "error"}),
    ]
    remark = (
        "It looks one ply ahead. AlphaBeta looks two, and in those games each side's moves are 10% random."
    )
    return Findings([Table("curve", "Learning curve", _COLUMNS, curve)], charts, remark=remark)
