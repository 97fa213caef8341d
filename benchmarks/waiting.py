"""How long people wait: for help, the demo, the champion and training, with and without compiling."""

import os
from pathlib import Path

from benchmarks.measure import arguments, outflank, run, scratch
from benchmarks.screen import Screen

arguments(__doc__)
with scratch():
    os.environ["OUTFLANK_CACHE"] = str(Path("cache").absolute())
    print(f"--help: {min(run(outflank('--help')).seconds for _ in range(5)):.2f} s")
    for when in ("first", "later"):
        demo = Screen(outflank("demo", "--port", 0))
        moving = demo.seconds_until("move 1")
        print(f"demo, {when}: boards move at {moving:.1f} s, and it ends at {demo.seconds_in_all():.0f} s")
        moves = "".join(f"genmove {color}\n" for color in "bw" * 3)
        start = run(outflank("engine", "champion"), moves)
        timed = run(outflank("engine", "champion:time=0.3"), moves)
        print(
            f"champion, {when}: {start.seconds:.1f} s for six moves; {max(timed.megabytes):.0f} MB with its full table"
        )
        print(f"train td, {when}: {run(outflank('train', 'td')).seconds:.1f} s")
    trained = run(outflank("train", "patterns"))
    print(f"train patterns, first: {trained.seconds:.0f} s and {max(trained.megabytes):.0f} MB")
