"""Starting an event, and taking it up again: to finish it, or with agents added or withdrawn."""

import copy
import secrets
import time
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any

import msgspec

from outflank.agents.loading import with_machine_default
from outflank.agents.names import with_unique_names
from outflank.agents.spec import Spec, check_encodable
from outflank.event.entrants import (
    active,
    baselines_among,
    enter,
    give_own_draws,
    has_rubric,
    is_graded,
    spec_of,
)
from outflank.event.formats import check_player_count, format_of
from outflank.event.openings import choose_openings
from outflank.event.progress import games_left, title_of, with_total
from outflank.event.settings import Settings, changed, stored_settings
from outflank.event.submissions.file_store import FileStore, temporary_store
from outflank.execution.console import Console, EventInterrupted
from outflank.execution.executor import Executor
from outflank.execution.processes.logs import log_folder
from outflank.games.checked_state import RulesError
from outflank.games.registry import open_rules
from outflank.games.rules import Rules
from outflank.games.spec import RulesSpec, rules_flag
from outflank.ladder import resubmissions, roster
from outflank.ladder.copies import (
    fetch_copies,
    keep_copies,
    stock_harness,
    stored_harness,
    with_sources_taken_in,
)
from outflank.ladder.preparation import admit, name_left_out, open_executor
from outflank.ladder.recorder import held_by_another
from outflank.ladder.relocation import follow_move
from outflank.ladder.runner import Runner
from outflank.ladder.runner_files import AnotherRunnerError, announced, sole_runner
from outflank.store.damage import DatabaseLostError
from outflank.store.database import Database, OnBusy, check_usable
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant
from outflank.store.uploads import Members
from outflank.store.writer import BLOCKED_SECONDS
from outflank.support import system
from outflank.support.errors import OutflankError, unknown
from outflank.support.text import counted

_SEEDS_WITHIN_REACH = 10**12


def new_event_key() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def rules_for_new_event(settings: Settings) -> Rules:
    rules = open_rules(settings.rules)
    check_player_count(settings, rules)
    if rules.is_plugin:
        # A built-in game needs none of its imports.
        from outflank.ladder.rules_check import check_before_an_event

        check_before_an_event(rules)
    return rules


def _note_changed_rules(rules: RulesSpec, console: Console) -> None:
    if rules.source is None:
        return
    with suppress(OSError):  # it may have moved, which does no harm
        if Path(rules.target).read_bytes() != rules.source:
            console.say(
                f"{rules.name} has changed. The event goes on with the copy that it stored at its start."
            )


def start_event(
    specs: Sequence[Spec],
    settings: Settings,
    path: Path,
    console: Console,
    store: FileStore | None = None,
    *,
    is_grading: bool = False,
    until_a_forfeit: bool = False,
) -> int:
    """Returns the event's number in the database. Nothing is stored unless the agents can start.

    `store` has the files of the submissions among `specs`.
    """
    with _own_or(store) as store:
        stock_harness(settings, store)
        specs = with_sources_taken_in(specs, settings, store)
        return _start_event(
            specs, settings, path, console, store, is_grading=is_grading, until_a_forfeit=until_a_forfeit
        )


def _start_event(
    specs: Sequence[Spec],
    settings: Settings,
    path: Path,
    console: Console,
    store: FileStore,
    *,
    is_grading: bool,
    until_a_forfeit: bool,
) -> int:
    pairing_format = format_of(settings.format)
    if not (is_grading or pairing_format.has_baselines):
        specs = roster.without_marks(specs)
    specs = with_unique_names(roster.with_implied_baselines(specs, settings))
    rules = rules_for_new_event(settings)
    specs = [with_machine_default(spec, rules.kind, console.say) for spec in specs]
    entrants = [enter(number, spec) for number, spec in enumerate(specs)]
    for entrant, spec in zip(entrants, specs, strict=True):
        if spec.kind == "remote" and not settings.same_draws:  # it can watch the others' games
            give_own_draws(entrant, settings)
    _check_field(entrants, settings, rules)
    has_strangers = any(spec.student or spec.kind == "remote" for spec in specs)
    if rules.traits.is_hidden and has_strangers and abs(settings.seed) < _SEEDS_WITHIN_REACH:
        console.warn(
            "an agent could find so short a seed by trial, and with it every deal. Leave the seed out"
        )
    roster.note_revisions(entrants, range(len(entrants)), rules.kind, console.warn)
    most_games = max((mark.games or 0 for mark in baselines_among(entrants).values()), default=0)
    openings = choose_openings(settings, rules, console.warn, most_games)
    check_usable(path)
    key = new_event_key()
    with (
        sole_runner(path, key),
        open_executor(settings, rules, openings, path, key, console, store) as executor,
    ):
        admit(executor, entrants, set(range(len(entrants))), settings)
        _check_field(entrants, settings, rules)
        settings = pairing_format.with_total(settings, entrants, [])
        with Database(path, create=True, on_busy=waiting_for(path, executor)) as database:
            with database.transaction():
                event = StoredEvent(
                    database, database.add_event(key, msgspec.to_builtins(settings), openings, rules)
                )
                event.save_entrants(entrants)
                keep_copies(event, entrants, store, settings.harness.provided if settings.harness else "")
            play(event, entrants, settings, executor, store, until_a_forfeit=until_a_forfeit)
            return event.id


def _own_or(store: FileStore | None) -> AbstractContextManager[FileStore]:
    """Submissions may be added to any event while it is played."""
    return nullcontext(store) if store else temporary_store()


def settings_to_go_on_with(event: StoredEvent, overrides: Mapping[str, Any]) -> Settings:
    """The stored ones, without those that were meant for one run only."""
    stored = msgspec.structs.replace(stored_settings(event.settings), cluster=None, trace=False)
    return changed(with_total(event, stored), overrides)


def resume_event(
    path: Path,
    number: int | None,
    console: Console,
    overrides: Mapping[str, Any],
    *,
    added: Sequence[Spec] = (),
    store: FileStore | None = None,
    allow_changed: bool = False,
    may_hand_over: bool = False,
) -> int:
    """Enters `added`, whose submissions' files are in `store`, and plays what the event lacks. Returns its number.

    With `may_hand_over`, an event that another runner is playing is no error, and that runner gets the newcomers.
    """
    with Database(path) as database, ExitStack() as stack:
        event, is_ours = StoredEvent(database, number), True
        try:
            stack.enter_context(sole_runner(path, event.key))
        except AnotherRunnerError:
            if not may_hand_over or any(spec.kind == "remote" for spec in added):
                raise
            is_ours, overrides = False, {**overrides, "port": 0}
        settings, before = settings_to_go_on_with(event, overrides), event.entrants()
        entrants = copy.deepcopy(before)
        settings = follow_move(entrants, settings, path, console.say)
        store = stack.enter_context(_own_or(store))
        if added:
            stored_harness(event, store)
            added = with_sources_taken_in(added, settings, store)
        newcomers = _enter(event, entrants, added, settings, console)

        def save(store: FileStore | None) -> Settings:
            has_grades = is_graded(entrants, settings, event.player_count)
            resubmissions.retire_replaced(entrants, newcomers, console.say, is_graded=has_grades)
            entered = sum(entrants[number].status == "active" for number in newcomers)
            with database.transaction():
                event.save_changes(before, entrants)
                keep_copies(event, [entrants[number] for number in newcomers], store)
                return grow(event, settings, entered, is_total_given=bool(overrides.get("total_games")))

        if not any(entrants[n].status == "active" for n in newcomers) and not games_left(event, settings):
            name_left_out(entrants, newcomers, console)
            if added:
                save(store)
            console.say(f"Event {event.id} has no games left to play.")
            return event.id
        prepare_to_play(event, entrants, newcomers, settings, console, store, allow_changed=allow_changed)
        executor = stack.enter_context(
            open_executor(settings, event.rules, event.openings(), path, event.key, console, store)
        )
        admit(executor, entrants, newcomers, settings, only_newcomers=not is_ours)
        database.on_busy = waiting_for(path, executor)
        grown = save(store)
        if is_ours:
            play(event, entrants, grown, executor, store)
        else:
            console.say(f"Another runner is playing event {event.id}, and will play any new games too.")
        return event.id


def _enter(
    event: StoredEvent, entrants: list[Entrant], added: Sequence[Spec], settings: Settings, console: Console
) -> set[int]:
    """Returns the numbers of those that are new."""
    for entrant in active(entrants):
        check_encodable(spec := spec_of(entrant))
        if (complete := with_machine_default(spec, event.rules.kind, console.say)) != spec:
            entrant.spec = msgspec.to_builtins(complete)
    added = [with_machine_default(spec, event.rules.kind, console.say) for spec in added]
    if not has_rubric(entrants, settings, event.player_count):
        added = roster.without_marks(added)
    newcomers = roster.add(entrants, added, settings, console.say) if added else set()
    roster.settle_draws(entrants, newcomers, settings, event.rules)
    return newcomers


def prepare_to_play(
    event: StoredEvent,
    entrants: list[Entrant],
    newcomers: Container[int],
    settings: Settings,
    console: Console,
    store: FileStore,
    *,
    allow_changed: bool = False,
) -> None:
    """Checks that the agents are still those that were entered, and puts their submissions in `store`."""
    event.trust_rules()
    _note_changed_rules(event.rules.spec, console)
    roster.check_unchanged(entrants, settings, event.database.path, allow_changed=allow_changed)
    roster.note_revisions(entrants, newcomers, event.rules.kind, console.warn)
    fetch_copies(event, active(entrants), store)


def grow(event: StoredEvent, settings: Settings, newcomers: int, *, is_total_given: bool = False) -> Settings:
    """Stores the event's new total, if it has one. `settings` have the total from before the newcomers."""
    if not settings.total_games:
        return settings
    grown = format_of(settings.format).with_newcomers(settings, newcomers)
    if is_total_given:
        grown = msgspec.structs.replace(grown, total_games=settings.total_games)
    event.change_settings({"total_games": grown.total_games, "total_shares": grown.total_shares})
    return grown


def delete_event(path: Path, number: int) -> None:
    """With its games, its submissions and its logs."""
    with Database(path) as database:
        event = StoredEvent(database, number)
        with sole_runner(path, event.key):
            database.delete_event(event.id)
            for log in log_folder(path, event.key).glob("*.log*"):
                log.unlink()


def withdraw_from_event(path: Path, number: int | None, names: Sequence[str], *, undo: bool = False) -> int:
    with Database(path) as database:
        event = StoredEvent(database, number)
        with database.transaction():
            entrants = event.entrants()
            if undo:
                roster.readmit(entrants, names, stored_settings(event.settings))
            else:
                roster.withdraw(entrants, names, Members(database).all())
            event.save_entrants(entrants)
        return event.id


def _check_field(entrants: list[Entrant], settings: Settings, rules: Rules) -> None:
    names = [entrant.name for entrant in active(entrants)]
    is_gauntlet = format_of(settings.format).has_baselines
    baselines = baselines_among(entrants) if is_gauntlet else {}
    if len(baselines) == len(entrants) > 0:
        raise OutflankError("a gauntlet needs an agent to play against its baselines")
    has_local = any(spec_of(entrant).kind != "remote" for entrant in active(entrants))
    # In a game without colours, a local agent can have several seats.
    fewest = rules.player_count if rules.traits.has_colors or not has_local else 1
    if len(names) < fewest and not baselines:  # students who cannot play still get their grades
        failures = "".join(f"\n  {e.name} cannot start: {e.note}" for e in entrants if e.status == "left_out")
        needed = {1: "one agent", 2: "two agents"}.get(fewest if names or rules.traits.has_colors else 1)
        if not needed:
            raise OutflankError(f"{rules.spec.name} has {fewest} seats, and a remote agent can take only one")
        flag = rules_flag(rules.spec)
        example = (
            f"random {'bot.py' if rules.traits.is_hidden else 'mcts'}{flag}" if flag else "greedy alphabeta"
        )
        raise OutflankError(f"an event needs at least {needed}, as in: outflank ladder {example}{failures}")
    if is_gauntlet and rules.player_count > 2:
        _check_can_fill_seats([entrants[number] for number in baselines] or active(entrants)[1:], rules)
    if is_gauntlet and entrants[0].status != "active":
        raise OutflankError(
            f"{entrants[0].name} is to run the gauntlet, but cannot start: {entrants[0].note}"
        )
    if settings.sprt and len(entrants) != 2:
        raise OutflankError(f"an SPRT is a match between two agents, not {len(entrants)}")
    if settings.anchor is not None and settings.anchor not in names:
        raise unknown("anchor", settings.anchor, names)


def _check_can_fill_seats(opponents: list[Entrant], rules: Rules) -> None:
    if remotes := [entrant.name for entrant in opponents if spec_of(entrant).kind == "remote"]:
        raise OutflankError(
            f"in a gauntlet of {rules.spec.name}, {remotes[0]} would take {rules.player_count - 1} seats, and a remote "
            "agent can take only one"
        )


def waiting_for(path: Path, executor: Executor) -> OnBusy:
    """Keeps the executor's agents and monitors connected while another program holds the database."""

    def wait(waited: float) -> None:
        if waited > BLOCKED_SECONDS:
            executor.console.warn(held_by_another(path))
        executor.wait()

    return wait


def play(
    event: StoredEvent,
    entrants: list[Entrant],
    settings: Settings,
    executor: Executor,
    store: FileStore,
    take_in: Callable[[StoredEvent], None] | None = None,
    *,
    until_a_forfeit: bool = False,
) -> None:
    """Runs a `Runner`. If that stops early, the error says how to go on."""
    path = event.database.path
    title = title_of(settings, len(active(event.entrants())), event.player_count)
    executor.console.say(f"Event {event.id} in {path}: {title}, seed {settings.seed}.")
    if not (executor.server.lobby.is_private or settings.debug):
        executor.console.say(f"Watch it with: outflank monitor --connect {executor.server.address}")
    runner = Runner(event, entrants, settings, executor, store, take_in)
    runner.stops_at_a_forfeit = until_a_forfeit
    try:
        with announced(path, event.key, executor.server):
            runner.run()
    except KeyboardInterrupt:
        raise EventInterrupted(_how_to_resume(event, settings, runner.unsaved_games), event.id) from None
    except DatabaseLostError:
        raise
    except RulesError as error:
        raise RulesError(
            f"{error}\nNo agent is charged with this, and the finished games are kept. An event keeps the rules that "
            "it began with, so fix them and start a new one."
        ) from None
    except OutflankError as error:
        raise OutflankError(f"{error}\n{_how_to_resume(event, settings, runner.unsaved_games)}") from None


def _how_to_resume(event: StoredEvent, settings: Settings, unsaved_games: int) -> str:
    kept = "Finished games are kept."
    if unsaved_games:
        kept = f"{counted(unsaved_games, 'game')} could not be stored, and will be played again. The others are kept."
    verb = "grade" if is_graded(event.entrants(), settings, event.player_count) else "resume"
    command = f"outflank {verb} --db {system.quoted(str(event.database.path))} --event {event.id}"
    if settings.cluster:
        command += f" --cluster {system.quoted(settings.cluster)}"
    if stored_settings(event.settings).sandbox_submissions and not settings.sandbox_submissions:
        command += " --no-sandbox"
    return f"{kept} To go on: {command}"
