"""What a monitor costs an event with 256 games in flight, and how soon it answers a key."""

import time
from statistics import median

from benchmarks.measure import arguments, bots, scratch
from benchmarks.screen import Screen

options = arguments(__doc__, games=20_000, rounds=3)
event, shares = bots(options.games, "--batch", 128, "-j", 2), []
with scratch():
    for _ in range(options.rounds):
        alone = Screen(event).seconds_in_all()
        shares.append(1 - alone / Screen([*event, "--watch"]).seconds_in_all())
    screen, delays = Screen([*event, "--watch"]), []
    screen.seconds_until("page 1/")
    for _ in range(10):
        delays += [screen.seconds_until("Win rate", "2"), screen.seconds_until("W-D-L", "1")]
        time.sleep(0.1)
    screen.seconds_in_all()
print(
    f"it costs {median(shares):.1%} of the speed (each round: {', '.join(f'{share:.1%}' for share in shares)})"
)
print(f"a key is answered in {1000 * median(delays):.0f} ms, and {1000 * max(delays):.0f} ms at worst")
