"""`--rules` in the commands that only read an event. It names a game file whose stored copy may then run."""

from pathlib import Path

from outflank.cli.output import say
from outflank.games.registry import open_rules
from outflank.games.spec import DEFAULT_RULES, parse_rules
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError


def allow(rules: str | None, command: str) -> None:
    if rules is None or rules == DEFAULT_RULES:
        return
    if not parse_rules(rules).is_file:
        raise OutflankError(f"{command} needs no --rules, because an event stores its rules")
    open_rules(rules)


def open_event(database: Database, number: int | None, rules: str | None, command: str) -> StoredEvent:
    allow(rules, command)
    event = StoredEvent(database, number)
    if rules and event.rules.why_no_positions:
        name = event.rules.spec.name
        raise OutflankError(
            f"{Path(parse_rules(rules).target)} differs from the event's copy of {name}. To read that copy, write it "
            f"with `outflank export -o stored-{name}`; then give that file to --rules"
        )
    return event


def note_missing_positions(event: StoredEvent) -> None:
    if event.rules.why_no_positions:
        say(f"Note: {event.rules.why_no_positions}")
