"""The 2048 champion's mean score and tile rates, each with its 95% interval."""

from benchmarks.measure import arguments, outflank, run
from outflank.stats.elo import score_interval

options = arguments(__doc__, tables="small", depth=3, games=500, seed=1)
study = ("study", "depth", f"champion:tables={options.tables}", "--rules", 2048, "--json")
played = run(outflank(*study, "--depths", options.depth, "--games", options.games, "--seed", options.seed))
(row,) = played.json["depths"]
print(
    f"{options.tables} tables, depth {options.depth}, {row['games']} games in {played.seconds / 60:.1f} minutes"
)
print(f"Mean score {row['mean_score']:,.0f} +/- {row['mean_score_error']:,.0f}")
for tile in ("8192", "16384", "32768", "65536"):
    low, high = score_interval(row["tile_rates"][tile], row["games"], [])
    print(f"{tile}: {row['tile_rates'][tile]:.1%} ({low:.1%} to {high:.1%})")
print(f"{row['moves_per_second']:,.0f} moves a second on each thread")
