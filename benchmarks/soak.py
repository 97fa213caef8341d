"""Many timed games between instant agents: none may be lost or forfeited, and the runner must not grow."""

from benchmarks.measure import arguments, bots, run, scratch

options = arguments(__doc__, games=100_000)
with scratch():
    soak = run(bots(options.games, "--move-time", 0.1))
tenths = [soak.megabytes[len(soak.megabytes) * tenth // 10] for tenth in range(1, 10)]
print(f"{soak.json['games']:,} games stored in {soak.seconds:.0f} s, {len(soak.json['forfeits'])} forfeits")
sizes = ", ".join(f"{size:.0f}" for size in tenths)
print(f"runner's MB at each tenth: {sizes}; peak {max(soak.megabytes):.0f}")
