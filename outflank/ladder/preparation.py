"""Opening an executor for an event, and finding out which agents can start at it."""

from collections.abc import Callable, Set
from contextlib import AbstractContextManager, chdir
from pathlib import Path
from typing import Any

from msgspec import structs

from outflank.agents.loading import check_plays, load
from outflank.agents.spec import Spec
from outflank.event.entrants import active, is_any_timed, is_graded, note_whether_it_starts, spec_of
from outflank.event.public import public_names
from outflank.event.settings import Settings, cores
from outflank.event.submissions.file_store import FileStore
from outflank.execution.console import Console
from outflank.execution.executor import Executor, starting_status
from outflank.execution.local import open_local_executor
from outflank.execution.preflight import CannotStartError, sort_out
from outflank.execution.processes.launcher import Launcher
from outflank.execution.processes.logs import log_folder
from outflank.execution.processes.pool import Failure
from outflank.games.rules import Rules
from outflank.protocol.messages import Status
from outflank.store.rows import Entrant, Opening
from outflank.support.errors import OutflankError, require
from outflank.support.text import counted


def open_executor(
    settings: Settings,
    rules: Rules,
    openings: list[Opening],
    path: Path,
    key: str,
    console: Console,
    store: FileStore | None,
) -> AbstractContextManager[Executor]:
    """For the event with this key in the database at `path`. It has no agents until `admit` gives it some."""
    set_up, logs = any(start for start, _ in openings), log_folder(path, key)
    if settings.debug:
        from outflank.execution.debugging import open_debug_executor  # other events start sooner without it

        return open_debug_executor(settings, rules, logs, console, set_up=set_up, store=store)
    if not settings.cluster:
        return open_local_executor(settings, rules, logs, console, set_up=set_up, hidden=[path], store=store)
    require("cluster", "--cluster")
    from outflank.execution.cluster.coordinator import open_cluster_executor

    return open_cluster_executor(settings, rules, logs, console, set_up=set_up, store=store)


def admit(
    executor: Executor,
    entrants: list[Entrant],
    newcomers: Set[int],
    settings: Settings,
    status: Callable[[], Status] = starting_status,
    *,
    only_newcomers: bool = False,
) -> None:
    """Gives the executor the active entrants, and notes in `entrants` which of them cannot start.

    Such a newcomer is left out if it may be. The games of such an earlier entrant wait.
    """
    rules, console = executor.server.referee.rules, executor.console
    playing = [e for e in active(entrants) if e.number in newcomers or not only_newcomers]
    # Opponents and monitors are told each seat's name.
    names = public_names(entrants, rules.kind)
    specs = {e.number: structs.replace(spec_of(e), name=names[e.number]) for e in playing}
    for spec in specs.values():
        check_plays(spec, rules)
    if is_any_timed(specs.values(), settings) and not settings.debug:
        if settings.batch > 1:
            raise OutflankError("--batch is for untimed games, and an agent has a clock of its own")
        if settings.tables > cores() and not settings.cluster:
            console.warn(
                f"{settings.tables} timed games at once on {counted(cores(), 'core')} will slow each other, "
                f"and may lose on time. Use -j {cores()}."
            )
    executor.server.lobby.is_private = is_graded(entrants, settings, rules.player_count)
    executor.enter(specs, status)
    for number, spec in specs.items():
        if spec.waits and number not in executor.reachable:
            _try_the_service(spec, rules)
            executor.reachable.add(number)
    absent = sort_out(entrants, executor.try_agents(status), newcomers, settings)
    executor.absent = set(absent)
    for entrant in active(playing):
        note_whether_it_starts(entrant, starts=entrant.number not in absent)
    for number, failure in absent.items():
        console.warn(
            f"{entrants[number].name} cannot start now, so its games wait for `outflank resume` or "
            f"`outflank withdraw`: {failure.reason}"
        )
    name_left_out(entrants, newcomers, console)


def _try_the_service(spec: Spec, rules: Rules) -> None:
    """Once, and here: a process that is started in the middle of an event must not fail for an outage."""
    try:
        with chdir(Launcher.folder_of(spec)):
            agent: Any = load(spec, rules=rules)()
        agent.try_the_service()
    except OutflankError as error:
        raise CannotStartError({spec.name: Failure(str(error))}) from None


def name_left_out(entrants: list[Entrant], newcomers: Set[int], console: Console) -> None:
    for entrant in entrants:
        if entrant.number in newcomers and entrant.status == "left_out":
            console.warn(f"{entrant.name} is left out, because it cannot start: {entrant.note}")
