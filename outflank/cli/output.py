"""What commands print. Results go to standard output, and everything else to standard error."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from textwrap import indent

from outflank.games.finding import Finding
from outflank.support import system
from outflank.support.text import plain


def say(text: str) -> None:
    with reader_may_leave():
        print(plain(text, multiline=True), file=sys.stderr, flush=True)


@contextmanager
def reader_may_leave() -> Iterator[None]:
    """For output that `head` may cut short, in a command whose exit code must still give its verdict."""
    try:
        yield
    except OSError as error:
        if not system.is_closed_pipe(error):
            raise


def flush_output() -> None:
    """Python would complain at exit of whatever a closed pipe left unwritten, and change the exit code."""
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        try:
            stream.flush()
        except OSError as error:
            if not system.is_closed_pipe(error):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))


@contextmanager
def progress_bar(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Call what it yields with the number done. Without a terminal it prints a line now and then."""
    if not system.prepare_terminal():
        began = time.monotonic()
        due = began + 5

        def report(done: int) -> None:
            nonlocal due
            if (now := time.monotonic()) > due:
                due = now + min(60, max(5, (now - began) / 4))
                say(f"{description}: {done:,}/{total:,}")

        yield report
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)


def print_findings(findings: Iterable[Finding], *, is_quiet: bool) -> list[Finding]:
    """Each as it comes. Returns them all."""
    seen = []
    for finding in findings:
        seen.append(finding)
        if not is_quiet:
            label = "WARN" if finding.warns else "ok" if finding.passed else "FAIL"
            line = f"{label:4}  {finding.trial}: {finding.remark}"
            with reader_may_leave():
                print(
                    plain(f"{line}\n{indent(finding.details, ' ' * 6)}".rstrip(), multiline=True), flush=True
                )
    return seen
