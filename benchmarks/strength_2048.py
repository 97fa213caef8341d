"""The 2048 champion's mean score and tile rates, each with its 95% interval.

It plays --games whole games, and then --stopped more that end at 32768, which measure that rate in less time.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from benchmarks.measure import arguments
from outflank.agents.twenty48.champion import Champion
from outflank.agents.twenty48.self_play import Player
from outflank.event.schedule import chance_seed
from outflank.learning.studies.depth_2048 import figures_of
from outflank.stats.elo import score_interval

options = arguments(__doc__, tables="small", depth=3, games=500, stopped=0, seed=3001, jobs=2)
player, began = Player(Champion(options.depth, tables=options.tables), Event()), time.perf_counter()
seeds = [chance_seed(options.seed, place) for place in range(options.games + options.stopped)]


def print_rate(tile, games):
    rate = sum(game.largest_tile >= tile for game in games) / len(games)
    low, high = score_interval(rate, len(games), [])
    print(f"{tile}: {rate:.1%} ({low:.1%} to {high:.1%}) of {len(games):,} games", flush=True)


with ThreadPoolExecutor(options.jobs) as threads:
    whole = list(threads.map(player.play, seeds[: options.games]))
    figures = figures_of(whole)
    print(f"Mean score {figures['mean_score']:,.0f} +/- {figures['mean_score_error']:,.0f}")
    print_rate(65536, whole)
    stopped = list(threads.map(lambda seed: player.play(seed, until=32768), seeds[options.games :]))
for tile in (32768, 16384, 8192):
    print_rate(tile, whole + stopped)
print(f"{options.tables} tables, depth {options.depth}: {(time.perf_counter() - began) / 60:.1f} minutes")
