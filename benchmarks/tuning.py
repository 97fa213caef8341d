"""`tune` with its defaults: on bots with a known optimum, and on a real agent, which an SPRT then tests."""

import shlex
from pathlib import Path
from random import Random

from benchmarks.measure import ROOT, arguments, outflank, run, scratch

# It takes corners and avoids the squares beside them, except that it moves at random the more often, the further its
# parameters are from the optimum.
BOT = """
import math

def worth(move):
    row, column = (min(line, 7 - line) for line in divmod(move, 8))
    return [[9, -3, 2, 1], [-3, -6, -1, -1], [2, -1, 1, 0], [1, -1, 0, 0]][row][column]

def choose(turn, x=0.0, y=0.0, best_x=0.0, best_y=0.0):
    distance = math.hypot(x - best_x, (y - best_y) / 100)
    if turn.rng.random() > math.exp(-4 * distance**2):
        return turn.rng.choice(turn.legal_moves)
    return max(turn.legal_moves, key=lambda move: worth(move) + turn.rng.random())
"""
REAL_PARAMETERS = ["corner=0,-20,40", "x_square=0,-20,20", "mobility=0,-4,4", "discs=1,-2,2"]


def tune(spec, parameters, games, seed):
    options = [f"--parameter={text}" for text in parameters]
    return run(outflank("tune", spec, *options, "--games", games, "--seed", seed, "--port", 0, "--json")).json


def known_optimum(seeds, games):
    """Each seed has a start and an optimum of its own."""
    Path("bot.py").write_text(BOT, "utf-8")
    found = 0
    for seed in range(1, seeds + 1):
        rng = Random(seed)
        best_x, best_y, x, y = (rng.uniform(0.1, 0.9) * scale for scale in (1, 100, 1, 100))
        best = tune(f"bot.py:best_x={best_x},best_y={best_y}", [f"x={x},0,1", f"y={y},0,100"], games, seed)[
            "best"
        ]
        before = max(abs(x - best_x), abs(y - best_y) / 100)
        after = max(abs(best["x"] - best_x), abs(best["y"] - best_y) / 100)
        found += after <= 0.1
        print(f"Seed {seed}: the larger error went from {before:.1%} of the range to {after:.1%}", flush=True)
    print(f"Both parameters ended within a tenth of their range on {found} of {seeds} seeds")


def real_agent(games):
    results = tune(ROOT / "examples" / "weighted.py", REAL_PARAMETERS, games, 1)
    _, *command = shlex.split(results["tuning"]["command"])
    test = run(outflank(*command, "--seed", 2, "--port", 0, "--json")).json
    print(
        f"{results['best']}: the SPRT {test['sprt']['result']} after {test['games']} games, "
        f"with {test['match']['elo']:+.0f} +/- {test['match']['elo_error']:.0f} Elo"
    )


if __name__ == "__main__":
    given = arguments(__doc__, seeds=10, games=4000)
    with scratch():
        known_optimum(given.seeds, given.games)
        real_agent(given.games)
