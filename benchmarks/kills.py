"""SIGKILL at seeded random moments: the resumed event must have the games of an unbroken one."""

import subprocess
import time
from pathlib import Path
from random import Random

from benchmarks.measure import arguments, bots, outflank, run, scratch

options = arguments(__doc__, kills=100, games=10_000)
rng, command, kills = Random(1), bots(options.games), 0
with scratch():
    while kills < options.kills:
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as runner:
            if kills == 0 or rng.random() < 0.8:  # the rest fall while it starts
                runner.stderr.readline()
            time.sleep(rng.uniform(0, 0.4))
            assert runner.poll() is None, f"the event ended after {kills} kills; give it more --games"
            runner.kill()
        command, kills = outflank("resume", "--port", 0), kills + 1
    before = run(outflank("report", "--json")).json["games"]
    run(outflank("resume", "--batch", 256, "--port", 0))
    run(bots(options.games, "--batch", 256, "--db", "unbroken.db"))
    for name in ("outflank", "unbroken"):
        run(outflank("export", "--db", f"{name}.db", "-o", f"{name}.jsonl"))
    assert Path("outflank.jsonl").read_text() == Path("unbroken.jsonl").read_text()
print(
    f"{kills} kills during the first {before:,} games; all {options.games:,} are those of an unbroken event"
)
