"""What the commands that play games share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from outflank.agents.spec import Spec, parse
from outflank.cli.output import print_json, reader_may_leave, say
from outflank.event.config import read_config
from outflank.event.settings import new_settings
from outflank.execution.console import Console
from outflank.execution.interrupts import EventInterrupted
from outflank.games.registry import open_rules
from outflank.ladder.events import start_event
from outflank.store.database import DEFAULT_DATABASE
from outflank.support.errors import OutflankError
from outflank.support.text import shorten

NewDb: TypeAlias = Annotated[
    Path | None, typer.Option("--db", metavar="FILE", help="Where games are stored. [outflank.db]")
]
Config: TypeAlias = Annotated[
    Path | None, typer.Option("--config", metavar="FILE.toml", help="Agents and settings. Flags outrank it.")
]

_EXIT_CODES = {"passed": 0, "failed": 1, "undecided": 3}


def specs_from(texts: Sequence[str]) -> list[Spec]:
    specs = [spec for text in texts for spec in parse(text)]
    entered = {spec.file for spec in specs}
    for folder in dict.fromkeys(spec.file.parent for spec in specs if spec.file and spec.from_folder):
        if passed_over := sorted(
            {file.parent.name for file in folder.glob("[!.]*/*.py") if file not in entered}
        ):
            say(
                f"Note: files in subfolders of {folder.name} are not entered: {shorten(', '.join(passed_over), 300)}"
            )
    return specs


@contextmanager
def explaining_interrupts() -> Iterator[None]:
    try:
        yield
    except EventInterrupted as interrupt:
        say(f"Stopped. {interrupt}")
        raise


def play_event(
    texts: Sequence[str],
    config: Path | None,
    given: dict[str, Any],
    default_games: int,
    *,
    is_match: bool = False,
) -> None:
    """`given` holds the settings, and `db`, `watch` and `json`."""
    specs, values = read_config(config) if config else ([], {})
    specs += specs_from(texts)
    if is_match and len(specs) != 2:
        raise OutflankError(
            f"a match is between two agents, not {len(specs)}; for more, use `outflank ladder`"
        )
    if given.get("move_time") is not None or given.get("clock") is not None:
        values |= {"move_time": None, "clock": None}
    values |= {key: value for key, value in given.items() if value is not None and value is not False}
    path = values.pop("db", DEFAULT_DATABASE)
    watch, as_json = values.pop("watch", False), values.pop("json", False)
    settings = new_settings(values, default_games)
    if is_match and open_rules(settings.rules).player_count == 1:
        raise OutflankError("a match needs a game for two players, and this has one; use `outflank ladder`")
    if values.get("games", settings.games) != settings.games:
        say(f"Games come in colour-swapped pairs, so each pairing plays {settings.games}.")
    with explaining_interrupts():
        event = start_event(specs, settings, Path(path), Console(watch=watch))
    finish(Path(path), event, as_json=as_json)


def finish(path: Path, event: int, *, as_json: bool) -> None:
    """Print the results. An SPRT's verdict is the exit code."""
    from outflank.reports.standings import results_in  # NumPy is not needed until now

    results = results_in(path, event)
    with reader_may_leave():
        if as_json:
            print_json(results.to_dict())
        else:
            print(results)
    if as_json:
        for warning in results.warnings:
            say(f"Warning: {warning}")
    if results.sprt:
        raise typer.Exit(_EXIT_CODES[results.sprt.result])
