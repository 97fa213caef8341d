"""Trying an agent in real games, for its author."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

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
from outflank.games.checked_state import TOO_LONG
from outflank.games.finding import Finding
from outflank.games.registry import open_rules
from outflank.games.rules import Rules
from outflank.games.terms import COLORS, Termination
from outflank.ladder.events import start_event
from outflank.reports.games import piece_of
from outflank.results.game import PlayedGame, last_seat
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.store.rows import Incident
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.text import counted, duration, listed, shorten

_MOVE_TIME = 1.0
_HANG_SECONDS = 10.0
_MOST_FILES_SEARCHED = 500
_ADVICE = {
    Termination.ILLEGAL: "Answer with one of the legal moves. An agent is asked only when there is one.",
    Termination.CRASH: "Fix this error: in an event it loses the game.",
    Termination.TIME: "Answer sooner: turn.time_allowed is the limit. A program must flush its output.",
}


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
    timed = usual if usual.time_control.is_timed else structs.replace(usual, move_time=_MOVE_TIME)
    rules = open_rules(usual.rules)
    check_plays(spec, rules)
    openings_by_trial = rules.trial_openings() if spec.takes_openings else {}
    trials = {trial: (usual, openings) for trial, openings in openings_by_trial.items()}
    whole_games = "both colours" if rules.player_count == 2 else "whole games"
    if not trials:  # an ordinary fault should not first show under the name of the clock
        trials[whole_games] = (usual, [])
    late_start = rules.timed_trial_opening() if spec.takes_openings else None
    trials[f"clock ({timed.time_control})"] = (timed, [late_start] if late_start else [])
    trials.setdefault(whole_games, (usual, []))
    for number, (trial, (settings, openings)) in enumerate(trials.items()):
        try:
            games, incidents = _play(spec, settings, rules, openings, store)
        except CannotStartError as error:
            yield Finding(
                "start-up", False, error.cause, "Fix this first: an agent that cannot start plays no games."
            )
            return
        if not number:
            yield Finding("start-up", True, "it loads")
            if not spec.takes_openings and (skipped := list(rules.trial_openings())):
                yield Finding(" and ".join(skipped), True, "skipped, because it keeps its own board")
        yield (finding := _judged(trial, spec, rules, games, incidents))
        if not finding.passed:
            return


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
            "`outflank agents` lists the built-in ones, and docs/adapters.md shows how to write one."
        )
    return failure.details


def _play(
    spec: Spec, settings: Settings, rules: Rules, openings: list[str], store: FileStore | None
) -> tuple[list[tuple[int, PlayedGame]], list[Incident]]:
    """Each game against `random` with the agent's seat, and its failures between games."""
    with tempfile.TemporaryDirectory(prefix="outflank-check-") as folder:
        path, file = Path(folder) / "check.db", Path(folder) / "openings.txt"
        file.write_text("\n".join(openings))
        games = 2 * max(1, len(openings))
        settings = structs.replace(settings, openings=str(file) if openings else "none", games=games)
        opponents = [Spec("sparring partner", "named", "random")] if rules.player_count == 2 else []
        start_event([spec, *opponents], settings, path, Console(quiet=True), store)
        with Database(path) as database:
            event = StoredEvent(database)
            own = len(opponents) if spec.student else 0  # students are entered last
            played = [(game.players.index(own), game.played) for game in event.games.read()]
            return played, [incident for incident in event.incidents() if incident.entrant == own]


def _judged(
    trial: str, spec: Spec, rules: Rules, games: list[tuple[int, PlayedGame]], incidents: list[Incident]
) -> Finding:
    for seat, game in games:
        if game.termination.is_forfeit and last_seat(game.places) == seat and (evidence := game.evidence):
            state, color = rules.state_after(game.set_up, game.moves), COLORS[seat]
            details = [
                evidence.traceback,
                f"It had {color}{piece_of(state, color)} in this position:"
                if rules.player_count == 2
                else "Position:",
                state.diagram(),
                f"Legal moves: {evidence.legal_moves}",
                f"The last lines to (>) and from (<) it:\n{evidence.exchanges}" if spec.command else "",
                "It must not go in circles." if evidence.reason == TOO_LONG else _ADVICE[game.termination],
            ]
            return Finding(trial, False, evidence.reason, "\n".join(filter(None, details)))
    if incidents:
        return Finding(
            trial, False, incidents[0].reason, "It failed between two games. Look at its end_game."
        )
    own = [game.seats[seat] for seat, game in games]
    seconds, moves = sum(seat.seconds for seat in own), sum(seat.moves for seat in own)
    return Finding(trial, True, f"{counted(len(games), 'game')}, {duration(seconds / max(1, moves))} a move")
