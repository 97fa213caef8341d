"""The 2048 champion's moves a second on one thread, beside macroxue/2048-ai. Both use their small tables."""

import re
from pathlib import Path
from statistics import median

from benchmarks.measure import arguments, outflank, peer, run

options = arguments(
    __doc__,
    "its command, as in './2048 -d{depth} -i{games} {seed}'. It must have written its tables in --folder",
    folder=Path(),
    depth=3,
    games=8,
    rounds=3,
)
study = (
    "study",
    "depth",
    "champion:tables=small",
    "--rules",
    2048,
    "--depths",
    options.depth,
    "-j",
    1,
    "--json",
)
ratios = []
for seed in range(2001, 2001 + options.rounds * options.games, options.games):
    (row,) = run(outflank(*study, "--games", options.games, "--seed", seed)).json["depths"]
    command = peer(options.peer, depth=options.depth, games=options.games, seed=seed)
    games = re.findall(r"moves (\d+) seconds ([\d.]+)", run(command, cwd=options.folder).output)
    assert len(games) == options.games
    theirs = sum(int(moves) for moves, _ in games) / sum(float(seconds) for _, seconds in games)
    ratios.append(row["moves_per_second"] / theirs)
    print(
        f"Outflank {row['moves_per_second']:,.0f} moves/s, peer {theirs:,.0f}: {ratios[-1]:.2f}x", flush=True
    )
print(f"Depth {options.depth}: the median is {median(ratios):.2f}x")
