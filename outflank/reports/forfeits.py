"""Forfeits grouped by agent and cause, so that one broken agent does not hide the others'."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from outflank.reports.figures import Forfeit
from outflank.store.database import DEFAULT_DATABASE
from outflank.support.system import quoted

CAUSES_SHOWN = 10
"""For each agent."""
GAMES_LINKED = 5
"""For each cause."""


@dataclass(slots=True)
class Cause:
    """The games that one agent forfeited for one kind of reason. `reason` is that of the first."""

    agent: str
    termination: str
    reason: str
    games: list[int]
    reasons_differ: bool = False


def causes_by_agent(forfeits: Iterable[Forfeit]) -> dict[str, list[Cause]]:
    """The agent with the most forfeits first, and its commonest cause first."""
    causes: dict[tuple[str, str, str], Cause] = {}
    for forfeit in forfeits:
        # The same fault has other squares and times in its reason from game to game.
        key = forfeit.agent, forfeit.termination, re.sub(r"(?<!line )\b[a-zA-Z]?\d[\d.]*", "", forfeit.reason)
        cause = causes.setdefault(key, Cause(forfeit.agent, forfeit.termination, forfeit.reason, []))
        cause.games.append(forfeit.game)
        cause.reasons_differ |= forfeit.reason != cause.reason
    by_agent = defaultdict(list)
    for cause in sorted(causes.values(), key=lambda cause: -len(cause.games)):
        by_agent[cause.agent].append(cause)
    return dict(sorted(by_agent.items(), key=lambda item: -games_of(item[1])))


def command_for(verb: str, database: Path, event: int, game: int) -> str:
    """A command about one game, which goes on working after later events."""
    flag = "" if database == DEFAULT_DATABASE else f" --db {quoted(str(database))}"
    return f"outflank {verb}{flag} --event {event} --game {game}"


def games_of(causes: list[Cause]) -> int:
    return sum(len(cause.games) for cause in causes)
