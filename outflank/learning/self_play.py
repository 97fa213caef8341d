"""The course of a training by self-play: batches of games, a learning curve, and checkpoints."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.agents.random_agent import RandomAgent
from outflank.agents.reversi.classic.alphabeta import AlphaBeta
from outflank.agents.reversi.classic.search import SearchAgent, new_search
from outflank.games.reversi import START, Position
from outflank.learning import trials
from outflank.learning.checkpoints import Checkpoint
from outflank.learning.findings import Chart, Column, Findings, Reporter, Table
from outflank.support.errors import OutflankError

_CURVE_POINTS = 10
_GAMES_IN_A_BATCH = 250
_COLUMNS = (
    Column("games", "Games", ","),
    Column("error", "TD error", ".4f"),
    Column("start_chance", "Black's chance at the start", ".3f"),
    Column("against_random", "Against random", ".1%"),
    Column("against_alphabeta", "Against AlphaBeta", ".1%"),
)


@dataclass
class SelfPlay:
    """The training loop that the TD and n-tuple networks share. Fill in the fields, and call `run`."""

    games: int
    seed: int
    arrays: dict[str, NDArray[Any]]
    """The weights, which `learn` changes in place."""
    learn: Callable[[int, NDArray[np.float64]], float]
    """Plays the game of this number with two uniform random numbers a ply, and returns its mean squared TD error."""
    agent: SearchAgent
    """Looks one ply ahead with those same weights, for the learning curve."""
    start: Position = START

    def run(self, checkpoint: Checkpoint, report: Reporter) -> list[dict[str, Any]]:
        """Returns the learning curve."""
        done, errors = checkpoint.state.get("games", 0), checkpoint.state.get("errors", 0.0)
        curve = checkpoint.state.get("curve") or [self._measure(0, None)]
        if done:
            report.say(f"Going on after {done:,} games, from {checkpoint.path}.")
        with report.bar("Training", self.games) as progress:
            while done < self.games:
                points_passed = done * _CURVE_POINTS // self.games
                next_point = math.ceil(self.games * (points_passed + 1) / _CURVE_POINTS)
                batch = range(done, min(done + _GAMES_IN_A_BATCH, next_point))
                dice = np.random.default_rng([self.seed, 1, done]).random((len(batch), 60, 2))
                errors += sum(map(self.learn, batch, dice))
                done = batch.stop
                if not all(np.isfinite(array).all() for array in self.arrays.values()):
                    raise OutflankError(f"the weights ran away after {done:,} games; lower --alpha")
                if done == next_point:
                    mean_squared_error = errors / (done - curve[-1]["games"])
                    curve.append(self._measure(done, mean_squared_error**0.5))
                    errors = 0.0
                if done == next_point or checkpoint.is_due:
                    checkpoint.save(self.arrays, games=done, errors=errors, curve=curve)
                progress(done)
        return curve

    def _measure(self, done: int, error: float | None) -> dict[str, Any]:
        is_last = done >= self.games  # the last point is the result, so it is measured more precisely
        pairs = min(1000, self.games // 25 + 1) if is_last else min(200, self.games // 250 + 1)
        score = partial(trials.score, lambda: self.agent, games=2 * pairs, seed=self.seed, start=self.start)
        start_value = self.agent.search_once(new_search(), self.start, 0).score or 0.0  # from -1 to 1
        return {
            "games": done,
            "error": error,
            "start_chance": (start_value + 1) / 2,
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
