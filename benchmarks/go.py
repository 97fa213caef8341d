"""Go: the time of a game between two random bots, and GNU Go's games beside its own count of them."""

import shlex
import subprocess
from pathlib import Path
from statistics import median

from benchmarks.measure import arguments, outflank, run, scratch
from tests.support import program

GNU_GO = f"{program('gnugo') or 'gnugo'} --mode gtp --level 1 --chinese-rules --positional-superko"


def match(first, second, games, size, *more):
    options = ["--rules", f"go:size={size}", "--games", games, "--seed", 1, "--port", 0, "--json", *more]
    return run(outflank("match", first, second, *options))


def random_games(games, rounds):
    """One game at a time. The time includes starting the event."""
    seconds = [match("a=random", "b=random", games, 19, "-j", 1).seconds / games for _ in range(rounds)]
    print(f"A random 19x19 game takes {median(seconds):.3f} s (each round: {[round(s, 3) for s in seconds]})")


def counted_by(engine, game):
    """The letter of the winner."""
    Path("game.sgf").write_text(game, "utf-8")
    commands = "loadsgf game.sgf\nfinal_score\n"
    done = subprocess.run(shlex.split(engine), input=commands, capture_output=True, text=True, check=True)
    return done.stdout.split()[-1][0]


def engine_games(engine, games, size):
    results = match(f"a=gtp:{engine}", f"b=gtp:{engine}", games, size).json
    run(outflank("export", "-o", "games.sgf"))
    records = Path("games.sgf").read_text("utf-8").splitlines()
    played_out = [game for game in records if "+R]" not in game]
    agreed = sum(counted_by(engine, game) == game.partition("RE[")[2][0] for game in played_out)
    print(
        f"{size}x{size}: {results['games']} games, {len(results['forfeits'])} forfeits, "
        f"{len(records) - len(played_out)} resignations. "
        f"Its count gives the same winner in {agreed} of {len(played_out)}."
    )


if __name__ == "__main__":
    given = arguments(__doc__, engine=f"{GNU_GO} --never-resign", random=100, small=100, large=4, rounds=3)
    with scratch():
        if given.random:
            random_games(given.random, given.rounds)
        for size, games in ((9, given.small), (19, given.large)):
            if games:
                engine_games(given.engine, games, size)
