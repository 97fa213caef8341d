"""The referee and start-up beside an earlier release, in alternating rounds. Above 1 means faster than it."""

import os
import sys
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.measure import alternating, arguments, bots, outflank, run, scratch

options = arguments(__doc__, release="required", rounds=5, games=10_000, single=2000)


def seconds(python, command):
    Path("outflank.db").unlink(missing_ok=True)  # an earlier release cannot open ours
    return run([python, *command[1:]]).seconds


def games_a_cpu_second(python, games, *flags):
    """The CPU time is that of the runner, the supervisor and the agents together."""
    before = os.times()
    seconds(python, bots(games, *flags))
    after = os.times()
    return games / (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def starts_a_minute(python, command):
    return 60 / median(seconds(python, command) for _ in range(5))


with scratch():
    classic = outflank("ladder", "minmax", "alphabeta", "hash", "hash-history", "--games", 2, "--port", 0)
    starts = {"--version": outflank("--version"), "A match of two games": bots(2), "Twelve games": classic}
    for name, command in starts.items():
        ours, theirs = (
            partial(starts_a_minute, python, command) for python in (sys.executable, options.release)
        )
        print(name, alternating(ours, theirs, options.rounds).replace("a second", "a minute"))
    for games, *flags in ((options.games, "--batch", 256), (options.single, "-j", 2)):
        sides = (
            partial(games_a_cpu_second, python, games, *flags) for python in (sys.executable, options.release)
        )
        print(*flags, alternating(*sides, options.rounds).replace("a second", "a CPU second"))
