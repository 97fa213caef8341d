"""Games a second between two random Python bots, beside another referee."""

from benchmarks.measure import arguments, bots, peer, run, scratch

options = arguments(__doc__, "a command that plays {games} games", games=20_000, single=4000)
with scratch():
    theirs = options.single / run(peer(options.peer, games=options.single)).seconds
    print(f"peer: {theirs:,.0f} games a second")
    for games, flags in ((options.games, ["--batch", 256]), (options.single, ["-j", 2])):
        ours = run(bots(games, *flags))
        assert (ours.json["games"], ours.json["forfeits"]) == (games, [])
        rate = games / ours.seconds
        print(f"{flags[0]} {flags[1]}: {rate:,.0f} games a second, {rate / theirs:.2f}x")
