"""SIGKILL at seeded random moments: the resumed event must have the games of an unbroken one."""

import json
import subprocess
import time
from pathlib import Path
from random import Random

from benchmarks.measure import arguments, bots, outflank, run, scratch


def games_in(database):
    """Everything that is exported, except the times of the moves, which no two runs share."""
    run(outflank("export", "--db", database, "-o", f"{database}.jsonl"))
    with Path(f"{database}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line, object_hook=lambda fields: fields | {"seconds": None}) for line in lines]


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
    resumed = games_in("outflank.db")
    assert len(resumed) == options.games and resumed == games_in("unbroken.db")
print(
    f"{kills} kills during the first {before:,} games; all {options.games:,} are those of an unbroken event"
)
