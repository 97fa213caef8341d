"""What a stored event is, and how far it has come."""

from itertools import takewhile
from typing import Any

from outflank.event.entrants import active
from outflank.event.formats import format_of
from outflank.event.settings import Settings, stored_settings
from outflank.games.spec import DEFAULT_RULES, parse_rules
from outflank.stats.sprt import SequentialTest
from outflank.store.event import StoredEvent
from outflank.support.text import counted


def title_of(settings: Settings, agents: int, player_count: int) -> str:
    if settings.title:
        return settings.title
    kind = format_of(settings.format, player_count).title(agents)
    if settings.sprt:
        kind = f"SPRT [{settings.sprt[0]:g}, {settings.sprt[1]:g}]"
    if settings.rules != DEFAULT_RULES:
        kind += f" of {parse_rules(settings.rules).title}"
    time = "debugging without a clock" if settings.debug else settings.time_control
    return f"{kind[0].upper()}{kind[1:]}, {counted(agents, 'agent')}, {time}"


def sequential_test(event: StoredEvent, settings: Settings) -> SequentialTest | None:
    """Games that were still in play when the verdict fell are no part of it."""
    if settings.test is None:
        return None
    test, decided = SequentialTest(settings.test), event.decided_after()
    results = takewhile(lambda game: decided is None or game[0] <= 2 * decided, event.games.results())
    test.restore(results)
    return test


def games_left(event: StoredEvent, settings: Settings) -> int:
    if event.decided_after() is not None:
        return 0
    return format_of(settings.format, event.player_count).games_left(event, settings)


def with_total(event: StoredEvent, settings: Settings) -> Settings:
    """The settings with the total of games that the event's format works out, if it has one."""
    return format_of(settings.format).with_total(settings, event.entrants(), event.pairings())


def summary_of(event: StoredEvent) -> dict[str, Any]:
    """Its row in a list of events."""
    settings = stored_settings(event.settings)
    return {
        "event": event.id,
        "title": title_of(settings, len(active(event.entrants())), event.player_count),
        "rules": event.rules.spec.title,
        "games": event.games.count(),
        "games_left": games_left(event, settings),
        "created": event.created,
    }
