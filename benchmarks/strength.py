"""The champion against a peer from XOT openings, with each side's mean time a move."""

from benchmarks.measure import DATA, arguments, outflank, run, scratch

options = arguments(
    __doc__, "an agent spec", time=0.04, games=400, jobs=2, openings=DATA / "xot" / "openingslarge.txt"
)
match = (
    "match",
    f"champion=champion:time={options.time}",
    f"peer={options.peer}",
    "--openings",
    options.openings.absolute(),
)
with scratch():
    results = run(
        outflank(*match, "--games", options.games, "-j", options.jobs, "--seed", 1, "--port", 0, "--json")
    ).json
for side in results["standings"]:
    low, high = side["score_interval"]
    print(
        f"{side['name']}: {side['score']:.1%} ({low:.1%} to {high:.1%}) over {side['games']} games, margin "
        f"{side['mean_margin']:+.1f}, {1000 * side['seconds_per_move']:.1f} ms a move, {side['forfeits']} forfeits"
    )
