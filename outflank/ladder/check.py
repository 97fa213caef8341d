"""Trying an agent in real games, for its author."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from outflank.agents.agent_files import named_files
from outflank.agents.harness import BUILT_IN, recognised
from outflank.agents.loading import check_plays
from outflank.agents.python_files import is_test_or_script
from outflank.agents.spec import Spec
from outflank.event.settings import Settings, changed
from outflank.event.submissions.file_store import FileStore
from outflank.event.submissions.finding import files_under
from outflank.event.submissions.programs import CODE_SUFFIXES, makefiles, text_of
from outflank.execution.console import Console
from outflank.execution.preflight import CannotStartError
from outflank.execution.processes.logs import log_folder, logs_in
from outflank.games.finding import Finding
from outflank.games.hidden import view_of
from outflank.games.registry import open_rules
from outflank.games.rules import Rules
from outflank.games.terms import COLORS, last_seat
from outflank.ladder import advice
from outflank.ladder.events import start_event
from outflank.reports.games import piece_of
from outflank.results.game import PlayedGame
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.store.rows import Incident
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.text import counted, duration, listed, plain, shorten

_SIDES = "sides"
_MOVE_TIME = 1.0
_HANG_SECONDS = 10.0
_MOST_FILES_SEARCHED = 500
_MOST_DEALS, _SECONDS_FOR_DEALS, _SECONDS_TO_REFEREE = 30, 10.0, 0.0005
_LINES_OF_A_FAILURE, _LINES_OF_A_PASS = 15, 3


class _Trial(NamedTuple):
    """An agent's games against `random`, each with its seat, its failures between games, and what it printed."""

    games: list[tuple[int, PlayedGame]]
    incidents: list[Incident]
    log: str


def check_submission(spec: Spec, given: Mapping[str, Any], store: FileStore) -> Iterator[Finding]:
    """`store` has its files."""
    assert spec.submission
    if spec.problem:
        yield Finding("files", False, spec.problem, "Fix this first: without an agent it plays no games.")
        return
    how = f"it is built with `{shorten(spec.submission.build, 200)}`" if spec.submission.build else ""
    if not spec.submission.finds_program:
        runs = (
            f"the agent is {spec.submission.source or spec.target}"
            if spec.file
            else f"it runs as `{spec.target}`"
        )
        how = f"{how}, and {runs}" if how else runs
    if spec.adapter:
        how += f", through the adapter {spec.adapter}"
    if others := spec.submission.passed_over:
        how += f"; passed over as helpers, samples, tests or training scripts: {listed(others)}"
    yield Finding("files", True, how, "\n".join(spec.submission.notes))
    yield from check_agent(structs.replace(spec, from_folder=False), given, store)


def check_agent(spec: Spec, given: Mapping[str, Any], store: FileStore | None = None) -> Iterator[Finding]:
    """Stops at the first failure, which the later trials would mostly repeat."""
    if spec.kind == "remote":
        raise OutflankError(f"{spec} is started by someone else, so it cannot be checked here")
    usual = changed(Settings(jobs=2, port=0, hang_timeout=_HANG_SECONDS), given)
    rules = open_rules(usual.rules)
    check_plays(spec, rules)
    has_printed = False
    for number, (trial, (settings, openings)) in enumerate(_trials(spec, usual, rules).items()):
        if has_printed or not number:  # two processes would mix their lines in the log
            settings = structs.replace(settings, jobs=1)
        try:
            played = _play(spec, settings, rules, openings, store)
        except CannotStartError as error:
            yield Finding(
                "start-up", False, error.cause, "Fix this first: an agent that cannot start plays no games."
            )
            return
        if not number:
            note = advice.on_silent_mistakes(_source_of(spec, store), rules)
            yield Finding("start-up", True, "it loads", note, warns=bool(note))
            if not spec.takes_openings and (skipped := list(rules.trial_openings())):
                yield Finding(" and ".join(skipped), True, "skipped, because it keeps its own board")
        if failure := _failure(trial, spec, rules, played, _source_of(spec, store)):
            yield failure
            return
        if trial == _SIDES:
            yield _choice_of_sides(rules, played)
            continue
        own = [game.seats[seat] for seat, game in played.games]
        seconds, moves = sum(seat.seconds for seat in own), sum(seat.moves for seat in own)
        remark = f"{counted(len(own), 'game')}, {duration(seconds / max(1, moves))} a move"
        yield Finding(trial, True, remark, "" if has_printed else _printed(played.log, _LINES_OF_A_PASS))
        has_printed |= bool(played.log.strip())
    if not (rules.traits.has_colors or usual.debug or spec.waits):
        yield from _on_more_deals(spec, usual, rules, played, store)


def _on_more_deals(
    spec: Spec, usual: Settings, rules: Rules, one_deal: _Trial, store: FileStore | None
) -> Iterator[Finding]:
    """Many faults need certain cards. A slow agent gets fewer deals."""
    seconds = sum(
        game.seats[seat].seconds + _SECONDS_TO_REFEREE * len(game.moves) for seat, game in one_deal.games
    )
    if (deals := min(_MOST_DEALS, int(_SECONDS_FOR_DEALS / max(seconds, 0.001)))) > 1:
        played = _play(spec, structs.replace(usual, jobs=1), rules, [], store, deals)
        failure = _failure("more games", spec, rules, played, _source_of(spec, store))
        yield failure or Finding("more games", True, f"{len(played.games):,} more")


def _source_of(spec: Spec, store: FileStore | None) -> str:
    """Empty unless it is a Python agent of Outflank's own interface."""
    if not spec.file or spec.adapter:
        return ""
    return text_of(
        store.path(store.listing(spec.submission.digest)[spec.target])
        if spec.submission and store
        else spec.file
    )


def _trials(spec: Spec, usual: Settings, rules: Rules) -> dict[str, tuple[Settings, list[str]]]:
    """By name, each with its settings and its openings."""
    timed = usual if usual.time_control.is_timed else structs.replace(usual, move_time=_MOVE_TIME)
    openings_by_trial = rules.trial_openings() if spec.takes_openings else {}
    trials = {trial: (usual, openings) for trial, openings in openings_by_trial.items()}
    whole_games = (
        "whole games"
        if rules.player_count == 1
        else "both colours"
        if rules.traits.has_colors
        else "every seat"
    )
    if not trials:  # an ordinary fault should not first show under the name of the clock
        trials[whole_games] = (usual, [])
    if spec.file and not spec.adapter and (choices := rules.plain_choices()):
        trials[_SIDES] = (usual, list(choices))
    if not (usual.debug or spec.waits):
        late_start = rules.timed_trial_opening() if spec.takes_openings else None
        trials[f"clock ({timed.time_control})"] = (timed, [late_start] if late_start else [])
    trials.setdefault(whole_games, (usual, []))
    return trials


def advice_on_interface(text: str, spec: Spec, failure: Finding) -> str:
    """What to tell the author of a bot that has failed without an adapter. `text` is how they named it."""
    what = spec.target if spec.command and not spec.submission else text
    path, is_folder = Path(text), os.path.isdir(text)  # noqa: PTH112 - it survives a name that is too long
    inside = files_under(path) if is_folder else []
    code = [
        path / file for file in inside if file.suffix.lower() in CODE_SUFFIXES and not is_test_or_script(file)
    ]
    files = code[:_MOST_FILES_SEARCHED] or named_files(spec) or list(filter(os.path.isfile, [path]))
    if found := {file: adapter for file in files if (adapter := recognised(text_of(file)))}:
        file, adapter = next(iter(found.items()))
        interface = BUILT_IN[adapter.partition(",")[0]]
        if usual := next((file for file in found if interface.entry and file.match(interface.entry)), None):
            file, adapter = usual, found[usual]
        elif len(found) > 1 and is_folder and not makefiles(inside):
            what = str(file)
        named = system.quoted(f"{adapter}:{what}")
        return (
            f"{file.name} looks like one of the {interface.summary}. To check it and play it as such:\n"
            f"  outflank check {named}\n  outflank match {named} random"
        )
    if failure.trial == "files" or spec.command or "defines neither" in failure.remark:
        return (
            f"{failure.details}\nIf it was written for another referee, an adapter lets it play unchanged: "
            "`outflank agents` lists the built-in ones, and docs/guides/adapters.md shows how to write one."
        )
    return failure.details


def _play(
    spec: Spec,
    settings: Settings,
    rules: Rules,
    openings: list[str],
    store: FileStore | None,
    groups: int = 1,
) -> _Trial:
    with tempfile.TemporaryDirectory(prefix="outflank-check-") as folder:
        path, file = Path(folder) / "check.db", Path(folder) / "openings.txt"
        file.write_text("\n".join(openings))
        games = max(2, rules.player_count) * max(groups, len(openings))
        settings = structs.replace(settings, openings=str(file) if openings else "none", games=games)
        opponents = [Spec("sparring partner", "named", "random")] if rules.player_count > 1 else []
        start_event([spec, *opponents], settings, path, Console(quiet=True), store, until_a_forfeit=True)
        with Database(path) as database:
            event = StoredEvent(database)
            own = len(opponents) if spec.student else 0  # students are entered last
            return _Trial(
                [
                    (seat, g.played)
                    for g in event.games.read()
                    for seat, at in enumerate(g.players)
                    if at == own
                ],
                [incident for incident in event.incidents() if incident.entrant == own],
                "".join(
                    log.read_text("utf-8", "replace") for log in logs_in(log_folder(path, event.key))[own]
                ),
            )


def _printed(log: str, most_lines: int) -> str:
    lines = [shorten(line, 200) for line in plain(log, multiline=True).strip().splitlines()]
    if not lines:
        return ""
    heading = "It printed:" if len(lines) <= most_lines else f"It printed {len(lines):,} lines, which end:"
    return "\n  ".join([heading, *lines[-most_lines:]])


def _failure(trial: str, spec: Spec, rules: Rules, played: _Trial, source: str) -> Finding | None:
    for seat, game in played.games:
        if game.termination.is_forfeit and last_seat(game.places) == seat and (evidence := game.evidence):
            state = rules.state_after(game.set_up, game.moves)
            state = view_of(state, seat) if rules.traits.is_hidden else state
            side = f"{rules.traits.seat_name(seat).lower()}{piece_of(state, seat)}"
            details = [
                _printed(played.log.partition(evidence.traceback or evidence.reason)[0], _LINES_OF_A_FAILURE),
                evidence.traceback,
                f"It had {side} in this position:" if rules.player_count > 1 else "Position:",
                state.diagram(),
                f"Legal moves: {evidence.legal_moves}",
                f"The last lines to (>) and from (<) it:\n{evidence.exchanges}" if spec.command else "",
                advice.for_a_forfeit(game.termination, evidence, rules, state, source),
            ]
            return Finding(trial, False, evidence.reason, "\n".join(filter(None, details)))
    if played.incidents:
        details = [
            _printed(played.log, _LINES_OF_A_FAILURE),
            "It failed between two games. Look at its end_game.",
        ]
        return Finding(trial, False, played.incidents[0].reason, "\n".join(filter(None, details)))
    return None


def _choice_of_sides(rules: Rules, played: _Trial) -> Finding:
    """Bad play breaks no rule, so the trial passes. Chance would not miss every one of a colour's choices."""
    winning = {rules.moves_of(opening): move for opening, move in rules.plain_choices().items()}
    found: dict[int, list[bool]] = defaultdict(list)
    for seat, game in played.games:
        opening = game.moves[: game.opening]
        if rules.state_after(None, opening).player == seat and len(game.moves) > len(opening):
            found[seat].append(game.moves[len(opening)] == winning[opening])
    counts = [f"{sum(found[seat])} of {len(found[seat])} as {COLORS[seat].title()}" for seat in sorted(found)]
    is_confused = not all(map(any, found.values()))
    remark = f"it took a corner that wins the game in {listed(counts) or 'no game'}"
    return Finding(_SIDES, True, remark, advice.on_confused_sides() if is_confused else "", warns=is_confused)
