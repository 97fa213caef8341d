"""What one student's report and one feedback page cost in a class of 3,000, beside a class of 300."""

import time
from contextlib import suppress
from itertools import product
from pathlib import Path
from random import Random

import msgspec

from benchmarks.large_event import random_games
from benchmarks.measure import arguments, outflank, run, scratch
from outflank.agents.spec import Baseline, Spec, Submission
from outflank.event.entrants import enter
from outflank.event.formats.format import numbered
from outflank.event.settings import Settings
from outflank.games.registry import default_rules
from outflank.reports.feedback import write_feedback
from outflank.results.game import StoredGame
from outflank.store.database import Database
from outflank.store.event import StoredEvent

GAMES = 40


def store(database, students, played, rng):
    settings = msgspec.to_builtins(Settings(games=GAMES, format="gauntlet"))
    event = StoredEvent(database, database.add_event("benchmark", settings, [(None, "")], default_rules()))
    specs = [Spec(name, "named", name, baseline=Baseline(GAMES, 0.5, 10)) for name in ("random", "greedy")]
    specs += [
        Spec(f"s{n}", "file", "bot.py", submission=Submission(f"s{n}", str(n))) for n in range(students)
    ]
    event.save_entrants([enter(number, spec) for number, spec in enumerate(specs)])
    pairings = numbered(product(range(2, len(specs)), range(2)), [], GAMES)
    event.add_pairings(pairings)
    for pairing in pairings:
        numbers = range(pairing.first_game, pairing.first_game + GAMES)
        event.games.add([StoredGame(n, pairing.seating(n), rng.choice(played)) for n in numbers])
    return event


def seconds_for_a_page(event, pages=100):
    times = []

    def progress(done, _):
        times.append(time.perf_counter())
        if done == pages:
            raise TimeoutError

    with suppress(TimeoutError):
        write_feedback(event, Path("pages"), progress)
    return (times[-1] - times[0]) / pages


arguments(__doc__)
rng = Random(1)
played = [game for games in random_games(rng).values() for game in games]
for students in (300, 3000):
    with scratch(), Database(Path("outflank.db"), create=True) as database:
        with database.transaction():
            event = store(database, students, played, rng)
        report = run(outflank("report", "--agent", "s7"))
        seconds, megabytes = report.seconds, max(report.megabytes)
        page = seconds_for_a_page(event)
    print(
        f"{students}: report --agent takes {seconds:.2f} s and {megabytes:.0f} MB, and a page {1000 * page:.0f} ms"
    )
