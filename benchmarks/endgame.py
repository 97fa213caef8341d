"""FForum 40-49, solved exactly on one thread and on two, beside a peer."""

from pathlib import Path

from benchmarks.measure import DATA, arguments, outflank, peer, run, scratch

options = arguments(
    __doc__, "a command that solves the positions in {file}", file=DATA / "ffo" / "fforum-40-59.obf"
)
lines = options.file.read_text().splitlines()[:10]
published = [int(line.split(";")[1].split(":")[1]) for line in lines]
with scratch():
    Path("first.obf").write_text("XO" + "-" * 62 + " X;")
    positions = Path("positions.obf").absolute()
    positions.write_text("".join(f"{line[:66]}\n" for line in lines))
    run(outflank("solve", "first.obf"))  # compiles the kernels before the timed runs
    runs = [run(outflank("solve", positions, "--threads", threads, "--json")) for threads in (1, 2)]
    theirs = run(peer(options.peer, file=positions))
for threads, ours in enumerate(runs, 1):
    assert [solution["score"] for solution in ours.json] == published
    nodes = sum(solution["nodes"] for solution in ours.json)
    ratio = theirs.seconds / ours.seconds
    print(f"--threads {threads}: {ours.seconds:.1f} s, {nodes / 1e9:.2f} G nodes, {ratio:.2f}x the peer")
print(f"peer: {theirs.seconds:.1f} s. Two threads give {runs[0].seconds / runs[1].seconds:.2f}x")
