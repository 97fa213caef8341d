"""Where the 2048 champion loses its games: the chance of each stage on the way to 32768.

Each stage is tried from the boards on which the stage before was passed, with new draws. A late stage is short, so it
gets more tries in the same time. The chances multiply to the rate of 32768.
"""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, cycle, islice
from random import Random
from threading import Event

import numpy as np

from benchmarks.measure import arguments
from outflank.agents.twenty48.champion import Champion
from outflank.agents.twenty48.self_play import Player
from outflank.stats.elo import score_interval

GOALS = [8192, *accumulate([16384, 8192, 4096, 2048, 1024, 512]), 32768]
MOST_TRIES_FOR_A_GAME = 8

options = arguments(__doc__, tables="small", depth=3, games=300, seed=1, jobs=2)
player, rng = Player(Champion(options.depth, tables=options.tables), Event()), Random(options.seed)


def has_reached(goal, ranks):
    return sum({1 << int(rank) for rank in ranks if rank}) >= goal


boards, rate, relative_variance = [np.zeros(16, np.uint8) for _ in range(options.games)], 1.0, 0.0
for before, goal in zip([0, *GOALS], GOALS, strict=False):
    began, tries = time.perf_counter(), options.games * min(MOST_TRIES_FOR_A_GAME, 8192 // (goal - before))
    rng.shuffle(boards)
    tried = [board.copy() for board in islice(cycle(boards), tries)]
    with ThreadPoolExecutor(options.jobs) as threads:
        list(threads.map(player.play, [rng.getrandbits(63) for _ in tried], tried, [goal] * tries))
    boards = [board for board in tried if has_reached(goal, board)]
    if not boards:
        raise SystemExit(f"No game reached {goal}.")
    chance = len(boards) / tries
    rate, relative_variance = rate * chance, relative_variance + (1 - chance) / len(boards)
    low, high = score_interval(chance, tries, [])
    print(
        f"To {goal:>5}, a further {goal - before:>4}: {chance:6.1%} ({low:.1%} to {high:.1%}) of {tries:,} tries, "
        f"in {time.perf_counter() - began:.0f} s",
        flush=True,
    )
print(f"32768: {rate:.1%} +/- {1.96 * rate * math.sqrt(relative_variance):.1%}, if all tries are independent")
