"""Perft 12 on one thread, beside a peer."""

from benchmarks.measure import arguments, outflank, peer, run

LEAVES = "1939886636"

options = arguments(__doc__, "a command that is given `perft 12` on standard input")
run(outflank("perft", 1))
ours, theirs = run(outflank("perft", 12)), run(peer(options.peer), "perft 12\n")
assert ours.output.split()[-1] == LEAVES
print(theirs.output.strip())
print(
    f"Outflank {ours.seconds:.2f} s, peer {theirs.seconds:.2f} s: {theirs.seconds / ours.seconds:.2f}x its speed"
)
