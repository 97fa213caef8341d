"""How well adaptive pairing orders agents of known strengths, beside a round robin. The games are simulated, but
the pairings, the database and the report are the real ones."""

from itertools import combinations
from pathlib import Path
from random import Random
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

import msgspec

from benchmarks.measure import arguments, scratch
from outflank.agents.spec import Spec
from outflank.event.entrants import enter
from outflank.event.formats import format_of
from outflank.event.settings import Settings
from outflank.games.registry import default_rules
from outflank.games.terms import Termination
from outflank.reports.standings import results_of
from outflank.results.game import PlayedGame, SeatResult, StoredGame
from outflank.stats.elo import expected_score
from outflank.store.database import Database
from outflank.store.event import StoredEvent

AGENTS, ELO_DEVIATION, ROUND_ROBIN_GAMES = 30, 400, 8700


class Outcome(NamedTuple):
    games: int
    misordered: int
    """Of the 435 pairs of agents."""
    coverage: float
    """The share of the agents whose interval holds their true rating."""


def simulate(seed, total_games=None):
    """A round robin, or with `total_games` an adaptive event. The seed alone decides the strengths."""
    rng = Random(seed)
    elos = [rng.gauss(0, ELO_DEVIATION) for _ in range(AGENTS)]
    settings = Settings(format="adaptive", games=2, total_games=total_games) if total_games else Settings()
    with scratch(), Database(Path("event.db"), create=True) as database, database.transaction():
        number = database.add_event("key", msgspec.to_builtins(settings), [(None, "")], default_rules())
        event = StoredEvent(database, number)
        event.save_entrants([enter(n, Spec(str(n), "named", "random")) for n in range(AGENTS)])
        while unfinished := format_of(settings.format).next_pending(event, settings):
            event.games.add([game for pending in unfinished for game in _played(pending, elos, rng)])
        results = results_of(event)
    truth = [elos[int(standing.name)] for standing in results.standings]
    origin = fmean(elo for elo, s in zip(truth, results.standings, strict=True) if not s.elo_bound)
    covered = [
        abs(s.elo - (elo - origin)) <= s.elo_error for elo, s in zip(truth, results.standings, strict=True)
    ]
    return Outcome(
        results.games, sum(upper < lower for upper, lower in combinations(truth, 2)), fmean(covered)
    )


def _played(pending, elos, rng):
    while pending:
        black, white = pending.pairing.seating(number := pending.take_fresh())
        has_black_won = rng.random() < expected_score(elos[black] - elos[white])
        seats = [SeatResult(1, 2), SeatResult(2, -2)][:: 1 if has_black_won else -1]
        yield StoredGame(number, (black, white), PlayedGame(None, b"", Termination.NORMAL, seats))


def _with_error(values, form):
    return f"{fmean(values):{form}} +/- {NormalDist().inv_cdf(0.975) * stdev(values) / len(values) ** 0.5:{form}}"


if __name__ == "__main__":
    options = arguments(__doc__, seeds=200, first=1000, share=0.4)
    seeds = range(options.first, options.first + options.seeds)
    outcomes = {
        "Round robin": [simulate(seed) for seed in seeds],
        "Adaptive": [simulate(seed, int(options.share * ROUND_ROBIN_GAMES)) for seed in seeds],
    }
    for name, own in outcomes.items():
        games, misordered, coverage = zip(*own, strict=True)
        print(
            f"{name}: {fmean(games):,.0f} games, {_with_error(misordered, '.2f')} pairs in the wrong order, "
            f"intervals cover {_with_error(coverage, '.1%')}"
        )
    leads = [
        adaptive.misordered - whole.misordered for whole, adaptive in zip(*outcomes.values(), strict=True)
    ]
    print(f"Adaptive minus round robin, on the same strengths: {_with_error(leads, '+.2f')}")
