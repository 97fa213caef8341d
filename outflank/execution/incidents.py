"""Failures of agents that cost them no game, and so would not show in the results."""

from outflank.execution.processes.pool import Failure
from outflank.store.rows import Incident, IncidentKind
from outflank.support.text import shorten

_WHAT_HAPPENED = {
    IncidentKind.IN_A_BATCH: "failed in a batch{times}, and those games were played again one at a time",
    IncidentKind.BETWEEN_GAMES: "failed between two games{times}, and was restarted",
    IncidentKind.END_HOOK_HUNG: "hung after a game{times}, and played on without its end_game",
    IncidentKind.END_HOOK_RAISED: "raised an exception in its end_game",
}


def between_games(entrant: int, failure: Failure) -> Incident:
    kind = IncidentKind.END_HOOK_HUNG if failure.hung_in_end_hook else IncidentKind.BETWEEN_GAMES
    return Incident(entrant, kind, None, failure.reason)


def described(name: str, first: Incident, count: int = 1) -> str:
    """One sentence for `count` incidents of one kind."""
    times = f" {count:,} times" if count > 1 else ""
    cause = f": {shorten(first.reason, 200)}" if first.reason else "."
    return f"{name} {_WHAT_HAPPENED[first.kind].format(times=times)}{cause}"
