"""The referee beside an earlier release, in alternating rounds. Above 1 means faster than it."""

import sys
from functools import partial
from pathlib import Path

from benchmarks.measure import alternating, arguments, bots, run, scratch

options = arguments(__doc__, with_release=True, rounds=5, games=10_000, single=2000)


def games_a_second(python, games, *flags):
    Path("outflank.db").unlink(missing_ok=True)
    return games / run([python, *bots(games, *flags)[1:]]).seconds


with scratch():
    for games, *flags in ((options.games, "--batch", 256), (options.single, "-j", 2)):
        sides = (
            partial(games_a_second, python, games, *flags) for python in (sys.executable, options.release)
        )
        print(*flags, alternating(*sides, options.rounds))
