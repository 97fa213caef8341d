"""Printing what a check finds."""

from collections.abc import Iterable
from textwrap import indent

from outflank.cli.output import reader_may_leave
from outflank.games.finding import Finding
from outflank.support.text import plain


def print_findings(findings: Iterable[Finding], *, is_quiet: bool) -> list[Finding]:
    """Each as it comes. Returns them all."""
    seen = []
    for finding in findings:
        seen.append(finding)
        if not is_quiet:
            line = f"{'ok  ' if finding.passed else 'FAIL'}  {finding.trial}: {finding.remark}"
            with reader_may_leave():
                print(
                    plain(f"{line}\n{indent(finding.details, ' ' * 6)}".rstrip(), multiline=True), flush=True
                )
    return seen
