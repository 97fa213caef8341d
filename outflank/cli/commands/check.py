"""It plays real games under the event's rules: start-up, the clock, passes, endgames and both colours. Give
your event's time control and limits, or its --config, to be tested under them. A folder or an archive is read as a
student's submission. With --rules and no agent, it tests the game itself.
The exit code is 1 if something needs fixing."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec import to_builtins

from outflank.agents import registry
from outflank.agents.spec import parse_one
from outflank.cli.events import with_flags
from outflank.cli.options import CLOCKS, Config, Json, with_settings
from outflank.cli.output import print_findings, print_json, reader_may_leave
from outflank.event.config import read_config
from outflank.execution.console import Console
from outflank.games.finding import Finding
from outflank.games.spec import parse_rules
from outflank.ladder.check import check_agent, check_submission
from outflank.ladder.copies import submissions_in
from outflank.ladder.rules_check import check_game
from outflank.support.errors import OutflankError
from outflank.support.text import plain


@with_settings("rules", *CLOCKS, "build_timeout", "memory", "sandbox")
def run(
    spec: Annotated[
        str | None,
        typer.Argument(metavar="[SPEC]", help="An agent, such as bot.py, or a submission's folder."),
    ] = None,
    config: Config = None,
    json: Json = False,
    **settings: Any,
) -> None:
    values = with_flags(read_config(config, wanted=())[1] if config else {}, settings)
    settings = {key: values.get(key) for key in settings}
    if spec is not None and _is_a_submission(spec):
        with submissions_in(Path(spec), Console(), is_one=True) as ((submission,), store):
            assert store
            _show("agent", submission.name, check_submission(submission, settings, store), as_json=json)
    elif spec is not None:
        agent = parse_one(spec)
        _show("agent", agent.name, check_agent(agent, settings), as_json=json)
    elif settings["rules"] is not None:
        _show("rules", parse_rules(settings["rules"]).title, check_game(settings["rules"]), as_json=json)
    else:
        raise OutflankError("name an agent to check, as in `outflank check bot.py`, or a game with --rules")


def _is_a_submission(text: str) -> bool:
    """Any folder or file but a Python file. A built-in agent keeps its name."""
    is_there = os.path.isdir(text) or (os.path.isfile(text) and not text.lower().endswith(".py"))  # noqa: PTH112, PTH113
    return is_there and not registry.find(text)


def _show(kind: str, name: str, findings: Iterable[Finding], *, as_json: bool) -> None:
    seen = print_findings(findings, is_quiet=as_json)
    passed = all(finding.passed for finding in seen)
    with reader_may_leave():
        if as_json:
            print_json({kind: name, "passed": passed, "checks": to_builtins(seen)})
        else:
            print(plain(f"{name} is ready to play." if passed else f"{name} needs fixing."))
    raise typer.Exit(0 if passed else 1)
