"""Testing a game: in full for its author, and briefly before an event."""

from collections.abc import Iterator

from outflank.execution.processes.rules_trial import check_in_a_new_process
from outflank.games import conformance
from outflank.games.checked_state import RulesError
from outflank.games.finding import Finding
from outflank.games.registry import open_rules
from outflank.games.rules import Rules
from outflank.games.spec import rules_flag


def check_game(text: str) -> Iterator[Finding]:
    """`text` is the value of `--rules`. It stops at the first failure."""
    try:
        rules = open_rules(text)
    except RulesError as error:
        yield Finding("start-up", False, str(error))
        return
    for finding in conformance.check_rules(rules):
        yield finding
        if not finding.passed:
            return
    try:
        check_in_a_new_process(rules)
    except RulesError as error:
        yield Finding("other processes", False, str(error))
    else:
        yield Finding("other processes", True, "agents load the same game")


def check_before_an_event(rules: Rules) -> None:
    try:
        conformance.check_briefly(rules)
        check_in_a_new_process(rules)
    except RulesError as error:
        advice = f"No game was played. To test the rules: outflank check{rules_flag(rules.spec)}"
        raise RulesError(f"{error}\n{advice}") from None
