"""Games a second between two random Python bots, beside another referee, in alternating rounds."""

from pathlib import Path

from benchmarks.measure import alternating, arguments, bots, peer, run, scratch

options = arguments(__doc__, "a command that plays {games} games", rounds=5, games=20_000, single=2000)


def theirs():
    return options.single / run(peer(options.peer, games=options.single)).seconds


def ours(games, *flags):
    Path("outflank.db").unlink(missing_ok=True)
    played = run(bots(games, *flags))
    assert (played.json["games"], played.json["forfeits"]) == (games, [])
    return games / played.seconds


with scratch():
    print("-j 2:", alternating(lambda: ours(options.single, "-j", 2), theirs, options.rounds))
    print("--batch 256:", alternating(lambda: ours(options.games, "--batch", 256), theirs, options.rounds))
