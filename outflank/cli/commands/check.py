"""It plays real games under the event's rules: start-up, the clock, passes, endgames and both colours.
Give your event's time control and limits, or its --config, to be tested under them. A folder or an archive is read as a
student's submission. With --rules and no agent, it tests the game itself.
The exit code is 1 if something needs fixing."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec import structs, to_builtins

from outflank.agents import registry
from outflank.agents.spec import Spec, adapted, parse_one
from outflank.cli.events import with_flags
from outflank.cli.options import CLOCKS, Config, Json, with_settings
from outflank.cli.output import print_findings, print_json, reader_may_leave
from outflank.event.config import read_config
from outflank.event.harness_keys import HARNESS_KEYS
from outflank.event.settings import Settings, changed
from outflank.event.submissions.file_store import FileStore, temporary_store
from outflank.execution.console import Console
from outflank.games.finding import Finding
from outflank.games.spec import parse_rules
from outflank.ladder.check import advice_on_interface, check_agent, check_submission
from outflank.ladder.copies import submissions_in, with_sources_taken_in
from outflank.ladder.rules_check import check_game
from outflank.support.errors import OutflankError
from outflank.support.text import plain


@with_settings("rules", *CLOCKS, "build_timeout", "memory", "sandbox", "debug", *HARNESS_KEYS)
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
    if spec is not None:
        with ExitStack() as stack:
            agent, store = _agent_named(spec, changed(Settings(), settings), stack)
            given = {key: value for key, value in settings.items() if key not in HARNESS_KEYS}
            findings = (
                check_submission(agent, given, store) if agent.submission else check_agent(agent, given)
            )
            _show("agent", agent.name, _with_advice(findings, spec, agent), as_json=json)
    elif settings["rules"] is not None:
        _show("rules", parse_rules(settings["rules"]).title, check_game(settings["rules"]), as_json=json)
    else:
        raise OutflankError("name an agent to check, as in `outflank check bot.py`, or a game with --rules")


def _agent_named(text: str, settings: Settings, stack: ExitStack) -> tuple[Spec, FileStore]:
    """Any folder or file is a submission, but a Python file only under a harness. A built-in agent keeps its name."""
    is_a_file = os.path.isfile(text) and (settings.harness is not None or not text.lower().endswith(".py"))  # noqa: PTH113
    if (is_a_file or os.path.isdir(text)) and not registry.find(text):  # noqa: PTH112
        (spec,), store = stack.enter_context(submissions_in(Path(text), Console(), settings, is_one=True))
        assert store
        return spec, store
    store, spec = stack.enter_context(temporary_store()), parse_one(text)
    if spec.command and settings.harness and not spec.harness:
        spec = adapted(spec.target, settings.harness, Path())
    (spec,) = with_sources_taken_in([spec], structs.replace(settings, leave_out_broken=True), store)
    return spec, store


def _with_advice(findings: Iterable[Finding], text: str, agent: Spec) -> Iterator[Finding]:
    """A bot that fails without an adapter may need one."""
    for finding in findings:
        needs_none = finding.passed or agent.adapter
        yield finding if needs_none else replace(finding, details=advice_on_interface(text, agent, finding))


def _show(kind: str, name: str, findings: Iterable[Finding], *, as_json: bool) -> None:
    seen = print_findings(findings, is_quiet=as_json)
    passed = all(finding.passed for finding in seen)
    with reader_may_leave():
        if as_json:
            print_json({kind: name, "passed": passed, "checks": to_builtins(seen)})
        else:
            doubt = ", but see the warning" * any(finding.warns for finding in seen)
            print(plain(f"{name} is ready to play{doubt}." if passed else f"{name} needs fixing."))
    raise typer.Exit(0 if passed else 1)
