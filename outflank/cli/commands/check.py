"""It plays real games under the event's rules: start-up, the clock, passes, endgames and both colours. Give
your event's time control and limits to be tested under them. The exit code is 1 if something needs fixing."""

from textwrap import indent
from typing import Any

import typer
from msgspec import to_builtins

from outflank.agents.spec import parse_one
from outflank.cli.options import CLOCKS, Json, OneSpec, with_settings
from outflank.cli.output import print_json, reader_may_leave
from outflank.ladder.check import check_agent
from outflank.support.text import plain


@with_settings(*CLOCKS, "memory", "sandbox")
def run(spec: OneSpec, json: Json = False, **settings: Any) -> None:
    agent, findings = parse_one(spec), []
    for finding in check_agent(agent, settings):
        findings.append(finding)
        if not json:
            line = f"{'ok  ' if finding.passed else 'FAIL'}  {finding.trial}: {finding.remark}"
            with reader_may_leave():
                print(
                    plain(f"{line}\n{indent(finding.details, ' ' * 6)}".rstrip(), multiline=True), flush=True
                )
    passed = all(finding.passed for finding in findings)
    with reader_may_leave():
        if json:
            print_json({"agent": agent.name, "passed": passed, "checks": to_builtins(findings)})
        else:
            print(f"{agent.name} is ready to play." if passed else f"{agent.name} needs fixing.")
    raise typer.Exit(0 if passed else 1)
