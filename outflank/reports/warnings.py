"""What a reader should know before trusting an event's results."""

import math
from collections import defaultdict
from itertools import combinations

from outflank.event.entrants import active, spec_of
from outflank.event.settings import Settings
from outflank.execution.incidents import described
from outflank.reports.figures import EventFigures
from outflank.results.game import Forfeit
from outflank.stats.samples import Samples, groups
from outflank.store.rows import Entrant, Incident, IncidentKind
from outflank.support.text import counted, listed, shorten

_MANY_REPEATS = 0.1
_BUSY_CORES = 0.25
_ENOUGH_GROUPS = 10


def are_many(repeats: int, results: EventFigures) -> bool:
    """Where moves are hidden, players must mix them by chance, and a short game soon comes again."""
    return not results.hidden_information and repeats > _MANY_REPEATS * results.games


def about_identical(names: list[str]) -> str:
    return f"The submissions of {listed(names, 30)} are identical."


def about_openings(entrants: list[Entrant], settings: Settings) -> list[str]:
    names = [e.name for e in active(entrants) if not spec_of(e).takes_openings]
    if not names or settings.openings == "none":
        return []
    return [
        f"The games of {listed(names, 30)} start from the first position, because a bot that keeps its own board "
        "cannot take an opening."
    ]


def about(results: EventFigures, entrants: list[Entrant], samples: list[Samples], repeats: int) -> list[str]:
    """`repeats` is how many games repeat an earlier one of the same agents."""
    warnings = list(map(about_identical, results.identical))
    if results.format.pairs_by_rating and not results.is_by_score:
        warnings.append(
            "Adaptive pairing matches agents of similar strength, so win rates do not rank them. Use the Elo ratings."
        )
    if are_many(repeats, results) and not results.format.is_self_play:
        factor = math.sqrt(results.games / (results.games - repeats))
        warnings.append(
            f"{repeats:,} of {results.games:,} games repeat an earlier game of the same agents, so the "
            f"intervals may be {factor:.1f} times too narrow. Use more openings."
        )
    warnings += _about_partners(results) if results.is_by_score else _about_mean_scores(results)
    if len(apart := groups(samples)) > 1:
        names = (", ".join(entrants[number].name for number in sorted(group)) for group in apart)
        listed = shorten("; ".join(shorten(group, 80) for group in names), 400)
        warnings.append(f"{len(apart)} groups never met, so ratings compare only within each: {listed}.")
    warnings += [
        f"{standing.name} used {standing.cpu_off_turn:.0%} of a CPU core on its opponents' turns, "
        "which may have slowed them."
        for standing in results.standings
        if (standing.cpu_off_turn or 0) > _BUSY_CORES
    ]
    warnings += [
        f"{standing.name} never made a legal move. It has {counted(standing.wins, 'win')} only because an opponent "
        "forfeited first."
        for standing in results.standings
        if standing.wins and standing.forfeits and standing.seconds_per_move is None
    ]
    warnings += [f"{e.name}: {e.note}." for e in entrants if e.status == "active" and e.note]
    return warnings


def _about_partners(results: EventFigures) -> list[str]:
    if len(results.standings) < 2 or not results.games or results.players != len(results.standings):
        return []
    if any(standing.games != results.games for standing in results.standings):
        return []
    return ["These agents were partners in every game, so their scores cannot differ. Add another agent."]


def _about_mean_scores(results: EventFigures) -> list[str]:
    """In poker, say, an agent can win most hands and still lose money."""
    means = [
        (standing.name, standing.mean_score, standing.mean_score_error)
        for standing in results.standings
        if standing.rank and standing.games >= _ENOUGH_GROUPS * results.players
        if standing.mean_score is not None and standing.mean_score_error is not None
    ]
    for (above, mean, error), (below, higher, its_error) in combinations(means, 2):
        if higher - its_error > mean + error:
            return [
                f"{above} ranks above {below} by finishing order, but {below} has the higher mean score. "
                "Go by that if scores are what counts in this game."
            ]
    return []


def about_incidents(incidents: list[Incident], losses: list[Forfeit], entrants: list[Entrant]) -> list[str]:
    """A failure that came again when its game was replayed is in the results already."""
    lost = {(loss.game, loss.loser) for loss in losses}
    alike: dict[tuple[int, IncidentKind], list[Incident]] = defaultdict(list)
    for incident in incidents:
        if (incident.game, incident.entrant) not in lost:
            alike[incident.entrant, incident.kind].append(incident)
    return [described(entrants[entrant].name, same[0], len(same)) for (entrant, _), same in alike.items()]
