"""A game of 2048 with over 30,000 moves under the referee: the time for each part of it, and its size when stored."""

import sqlite3
from contextlib import closing
from itertools import count, pairwise
from pathlib import Path
from threading import Event

from benchmarks.measure import arguments, outflank, run, scratch
from outflank.agents.twenty48.champion import Champion
from outflank.agents.twenty48.self_play import Player
from outflank.event.schedule import chance_seed

PART = 5000
# The game's moves are found once and then played back, so that only the platform's work is timed.
PLAYBACK = """\
import json, time, outflank

MOVES = iter([move for move in json.load(open("game.jsonl"))["moves"] if move < 4])
made = 0

def choose(turn):
    global made
    if made % {part} == 0:
        print(time.perf_counter(), file=open("times.txt", "a"))
    made += 1
    return next(MOVES)
"""

options = arguments(__doc__, seed=1)
agent, game = "champion:depth=3,tables=large", ("--rules", 2048, "--games", 1)
player = Player(Champion(depth=3, tables="large"), Event())
seed = next(seed for seed in count(options.seed) if player.play(chance_seed(seed, 0)).moves > 30_000)
with scratch():
    run(outflank("ladder", agent, *game, "--seed", seed, "--port", 0))
    run(outflank("export", "-o", "game.jsonl"))
    with closing(sqlite3.connect("outflank.db")) as database:
        sizes = "length(moves) + length(times) + length(thinking)"
        moves, stored = database.execute(
            f"SELECT json_extract(chosen_moves, '$[0]'), {sizes} FROM games"
        ).fetchone()
    Path("playback.py").write_text(PLAYBACK.format(part=PART))
    run(outflank("ladder", "playback.py", *game, "--seed", seed, "--port", 0, "--db", "playback.db"))
    times = [float(line) for line in Path("times.txt").read_text().split()]
print(
    f"Seed {seed}: {moves:,} moves in {stored / 1000:.0f} KB, which is {stored / moves * 30:.0f} KB for 30,000"
)
print(
    f"Microseconds a move, for each {PART:,}:", *(f"{(b - a) / PART * 1e6:.0f}" for a, b in pairwise(times))
)
