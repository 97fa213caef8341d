"""The results that a cluster's coordinator takes in for each second of its own CPU, and the cores that could feed."""

from distributed import LocalCluster

from benchmarks.measure import arguments, bots, run, scratch

if __name__ == "__main__":
    options = arguments(__doc__, games=30_000)
    with (
        scratch(),
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster,
    ):
        flags = ("--cluster", cluster.scheduler_address, "--batch", 256)
        fixed, whole = run(bots(2, *flags)), run(bots(options.games, *flags))
    rate = options.games / (whole.cpu_seconds - fixed.cpu_seconds)
    per_core = options.games / whole.seconds / 2
    print(f"{rate:,.0f} results a second; one worker core played {per_core:,.0f} instant games a second")
    print(f"enough for {rate / per_core:.0f} such cores, or {rate * 0.52:,.0f} that play at 10 ms a move")
