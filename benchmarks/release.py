"""The referee and the solver beside an earlier release, in alternating rounds. Above 1 means faster than it."""

from pathlib import Path
from statistics import median

from benchmarks.measure import DATA, arguments, bots, outflank, run, scratch

options = arguments(
    __doc__,
    "the Python of an environment in which that release is installed",
    rounds=5,
    games=10_000,
    single=2000,
    file=DATA / "ffo" / "fforum-40-59.obf",
    positions=6,
)
lines = options.file.read_text().splitlines()[: options.positions]
commands = {
    "--batch 256": bots(options.games, "--batch", 256),
    "-j 2": bots(options.single, "-j", 2),
    "solve": outflank("solve", "positions.obf", "--json"),
}
with scratch():
    Path("positions.obf").write_text("".join(f"{line[:66]}\n" for line in lines))
    Path("first.obf").write_text("XO" + "-" * 62 + " X;")
    ours, *warm_up = outflank("solve", "first.obf")
    for python in (ours, options.peer):
        run([python, *warm_up])  # compiles the kernels before the timed runs
    for name, (_, *words) in commands.items():
        ratios = []
        for number in range(options.rounds):
            seconds = {}
            for python in (
                (ours, options.peer) if number % 2 else (options.peer, ours)
            ):  # the machine's speed drifts
                Path("outflank.db").unlink(missing_ok=True)
                seconds[python] = run([python, *words]).seconds
            ratios.append(seconds[options.peer] / seconds[ours])
        print(f"{name}: {median(ratios):.2f}x (each round: {', '.join(f'{ratio:.2f}' for ratio in ratios)})")
