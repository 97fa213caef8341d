"""FForum 40-59, solved exactly on one thread and on two, and by any earlier release. A peer solves 40-49."""

import sys
from pathlib import Path

from benchmarks.measure import DATA, arguments, outflank, peer, run, scratch

options = arguments(
    __doc__,
    "a command that solves the positions in {file}",
    release="optional",
    file=DATA / "ffo" / "fforum-40-59.obf",
    positions=20,
)
lines = options.file.read_text().splitlines()[: options.positions]
solvers = {"one thread": (sys.executable, 1), "two threads": (sys.executable, 2)}
if options.release:
    solvers["release"] = options.release, 1
results = {name: [] for name in solvers}


def solve(board, python, threads):
    Path("position.obf").write_text(f"{board}\n")
    return run(outflank("solve", "position.obf", "--threads", threads, "--json", python=python))


with scratch():
    for solver in solvers.values():
        solve("XO" + "-" * 62 + " X;", *solver)  # compiles the kernels before the timed runs
    for number, line in enumerate(lines):
        # They take turns on each position, as the machine's speed drifts.
        for name in list(solvers)[:: -1 if number % 2 else 1]:
            done = solve(line[:66], *solvers[name])
            (solution,) = done.json
            assert solution["score"] == int(line.split(";")[1].split(":")[1])
            results[name].append(solution | {"megabytes": max(done.megabytes)})
            print(
                f"{number + 1}, {name}: {solution['nodes']:,} nodes, {solution['seconds']:.1f} s", flush=True
            )
    Path("ten.obf").write_text("".join(f"{line[:66]}\n" for line in lines[:10]))
    theirs = run(peer(options.peer, file=Path("ten.obf").absolute())).seconds
    ours = run(outflank("solve", "ten.obf")).seconds

seconds = {name: sum(solution["seconds"] for solution in found) for name, found in results.items()}
for name, found in results.items():
    print(
        f"{name}: {sum(solution['nodes'] for solution in found) / 1e9:.2f} G nodes, {seconds[name]:.0f} s, "
        f"{max(s['megabytes'] for s in found):.0f} MB"
    )
print(f"Two threads give {seconds['one thread'] / seconds['two threads']:.2f}x")
print(
    f"The first ten, as whole processes: {ours:.1f} s against the peer's {theirs:.1f} s, {theirs / ours:.2f}x"
)
