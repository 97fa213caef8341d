"""Opening an executor for an event, and finding out which agents can start at it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from msgspec import structs

from outflank.agents.loading import check_plays
from outflank.event.entrants import active, is_any_timed, is_graded, note_whether_it_starts, spec_of
from outflank.event.public import public_names
from outflank.event.settings import Settings, cores
from outflank.event.submissions.file_store import FileStore
from outflank.execution.console import Console
from outflank.execution.executor import Executor
from outflank.execution.local import open_local_executor
from outflank.execution.preflight import sort_out
from outflank.execution.processes.logs import log_folder
from outflank.games.rules import Rules
from outflank.store.rows import Entrant, Opening
from outflank.support.errors import OutflankError
from outflank.support.extras import require
from outflank.support.text import counted


@contextmanager
def ready_executor(
    entrants: list[Entrant],
    newcomers: set[int],
    settings: Settings,
    rules: Rules,
    openings: list[Opening],
    path: Path,
    key: str,
    console: Console,
    store: FileStore | None,
) -> Iterator[Executor]:
    """An executor at which every active entrant has shown that it can start."""
    # Opponents and monitors are told each seat's name.
    names = public_names(entrants, rules.spec.name)
    specs = {e.number: structs.replace(spec_of(e), name=names[e.number]) for e in active(entrants)}
    for spec in specs.values():
        check_plays(spec, rules.spec.name)
    if is_any_timed(specs.values(), settings):
        if settings.batch > 1:
            raise OutflankError("--batch is for untimed games, and an agent has a clock of its own")
        if settings.tables > cores() and not settings.cluster:
            console.warn(
                f"{settings.tables} timed games at once on {counted(cores(), 'core')} will slow each other, "
                f"and may lose on time. Use -j {cores()}."
            )
    set_up, logs = any(start for start, _ in openings), log_folder(path, key)
    opened: AbstractContextManager[Executor]
    if settings.cluster:
        require("cluster", "--cluster")
        from outflank.execution.cluster.coordinator import open_cluster_executor

        opened = open_cluster_executor(settings, rules, specs, logs, console, set_up=set_up, store=store)
    else:
        opened = open_local_executor(
            settings, rules, specs, logs, console, set_up=set_up, hidden=[path], store=store
        )
    with opened as executor:
        executor.server.lobby.is_private = is_graded(entrants, settings, rules.player_count)
        absent = sort_out(entrants, executor.try_agents(), newcomers, settings)
        executor.absent = set(absent)
        for entrant in active(entrants):
            note_whether_it_starts(entrant, starts=entrant.number not in absent)
        for number, failure in absent.items():
            console.warn(
                f"{entrants[number].name} cannot start now, so its games wait for `outflank resume` or "
                f"`outflank withdraw`: {failure.reason}"
            )
        name_left_out(entrants, newcomers, console)
        yield executor


def name_left_out(entrants: list[Entrant], newcomers: set[int], console: Console) -> None:
    for entrant in entrants:
        if entrant.number in newcomers and entrant.status == "left_out":
            console.warn(f"{entrant.name} is left out, because it cannot start: {entrant.note}")
