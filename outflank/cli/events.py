"""What the commands that play games share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import typer

from outflank.agents.agent_files import all_files
from outflank.agents.spec import Spec
from outflank.cli.output import print_json, reader_may_leave, say
from outflank.event.config import all_specs, read_config
from outflank.event.formats.fixed import Gauntlet
from outflank.event.settings import new_settings
from outflank.execution.console import Console, EventInterrupted
from outflank.execution.processes.logs import log_folder
from outflank.games.registry import open_rules
from outflank.ladder.copies import submissions_in
from outflank.ladder.events import start_event
from outflank.store.database import DEFAULT_DATABASE
from outflank.store.event import StoredEvent
from outflank.support.errors import OutflankError
from outflank.support.text import counted, listed

_EXIT_CODES = {"passed": 0, "failed": 1, "undecided": 3}


def with_flags(values: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A config file's keys, outranked by the flags that were given."""
    if given.get("move_time") is not None or given.get("clock") is not None:
        values = values | {"move_time": None, "clock": None}
    unset = {key for key, value in given.items() if value is None or (value is False and key != "sandbox")}
    return values | {key: value for key, value in given.items() if key not in unset}


def specs_and_values(
    texts: Sequence[str], baselines: Sequence[str], config: Path | None, given: dict[str, Any]
) -> tuple[list[Spec], dict[str, Any]]:
    """The agents and the other keys of a config file, with those of the command line, which outrank them."""
    specs, values = read_config(config) if config else ([], {})
    values = with_flags(values, given)
    keeps_broken = bool(values.get("leave_out_broken"))
    specs += all_specs(list(texts), list(baselines), Path(), keeps_broken=keeps_broken)
    return specs, values


def warn_of_passed_over(specs: list[Spec], database: Path) -> None:
    """Names what lies in a folder of bots and belongs to none of them."""
    folders = dict.fromkeys(spec.file.parent for spec in specs if spec.file and spec.from_folder)
    used = {path for spec in specs for path in all_files(spec)} if folders else set()
    used |= {database.resolve(), log_folder(database, "").resolve()}
    used = {path for file in map(Path.resolve, used) for path in (file, *file.parents)}
    for folder in folders:
        entries = [entry for entry in sorted(folder.iterdir()) if not entry.name.startswith((".", "__"))]
        if others := [f"{e.name}/" if e.is_dir() else e.name for e in entries if e.resolve() not in used]:
            say(
                f"Warning: in {folder.name or folder}, these are not entered: {listed(others, 12)}. "
                "For students' folders, archives and programs, use --submissions."
            )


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
    baselines: Sequence[str] = (),
) -> None:
    """`given` holds the settings, and `db`, `submissions`, `watch` and `json`."""
    specs, values = specs_and_values(texts, baselines, config, given)
    submissions = values.pop("submissions", None)
    if is_match and submissions:
        raise OutflankError("a match is between two agents; for submissions, use `outflank ladder`")
    if baselines and values.setdefault("format", Gauntlet.name) != Gauntlet.name:
        raise OutflankError(f"--baseline is for a gauntlet, not for --format {values['format']}")
    if is_match and len(specs) != 2:
        raise OutflankError(
            f"a match is between two agents, not {len(specs)}; for more, use `outflank ladder`"
        )
    path = values.pop("db", DEFAULT_DATABASE)
    warn_of_passed_over(specs, path)
    watch, as_json = values.pop("watch", False), values.pop("json", False)
    settings = new_settings(values, default_games)
    if watch and settings.debug:
        raise OutflankError("--debug needs the terminal for the agents' output, so it cannot go with --watch")
    traits = open_rules(settings.rules).traits
    if is_match and traits.player_count == 1:
        raise OutflankError("a match needs a game for two players, and this has one; use `outflank ladder`")
    if values.get("games", settings.games) != settings.games:
        say(
            f"Games come in colour-swapped pairs, so each pairing plays {settings.games}."
            if traits.has_colors
            else f"The agents go round the seats, so each table plays {settings.games} games."
        )
    console = Console(watch=watch)
    with explaining_interrupts(), submissions_in(submissions, console, settings) as (students, store):
        event = start_event([*specs, *students], settings, Path(path), console, store)
    finish(Path(path), event, as_json=as_json)


def finish(path: Path, event: int, *, as_json: bool) -> None:
    """Print the results. An SPRT's verdict is the exit code."""
    from outflank.reports.standings import results_in  # NumPy is not needed until now
    from outflank.reports.terminal import as_text

    results = results_in(path, event)
    with reader_may_leave():
        if as_json:
            print_json(results.to_dict())
        else:
            print(as_text(results, database=path))
    if as_json:
        for warning in results.warnings:
            say(f"Warning: {warning}")
    if results.sprt:
        raise typer.Exit(_EXIT_CODES[results.sprt.result])


def write_pages(event: StoredEvent, folder: Path) -> None:
    from outflank.reports.feedback import write_feedback

    console = Console()
    pages = write_feedback(event, folder, partial(console.preparing, "Writing feedback"))
    console.say(f"Wrote {counted(pages, 'page')} in {folder}.")
