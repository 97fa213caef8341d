"""What a monitor costs an event with 256 games in flight, and how soon it answers a key."""

import time
from pathlib import Path
from statistics import median

from benchmarks.measure import arguments, bots, scratch
from benchmarks.screen import Screen

options = arguments(__doc__, games=30_000, rounds=5)
event, shares = bots(options.games, "--batch", 128, "-j", 2), []
with scratch():
    for number in range(options.rounds):
        Path("outflank.db").unlink(missing_ok=True)
        order = (False, True) if number % 2 else (True, False)  # the machine's speed drifts
        seconds = {}
        for watched in order:
            command = [*event, "--watch"] if watched else event
            seconds[watched] = Screen(command).seconds_in_all()
        shares.append(1 - seconds[False] / seconds[True])
    screen, delays = Screen([*event, "--watch"]), []
    screen.seconds_until("page 1/")
    for _ in range(10):
        delays += [screen.seconds_until("Win rate", "2"), screen.seconds_until("page 1/", "1")]
        time.sleep(0.1)
    screen.seconds_in_all()
each_round = ", ".join(f"{share:.1%}" for share in shares)
print(f"it costs {median(shares):.1%} of the speed (each round: {each_round})")
print(f"a key is answered in {1000 * median(delays):.0f} ms, and {1000 * max(delays):.0f} ms at worst")
