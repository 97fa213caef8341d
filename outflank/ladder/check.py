"""Trying an agent in real games, for its author."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from msgspec import structs

from outflank.agents.spec import Spec
from outflank.event.settings import Settings, changed
from outflank.execution.console import Console
from outflank.execution.preflight import CannotStartError
from outflank.games.reversi import Game, Position
from outflank.games.terms import Color, Termination
from outflank.ladder.events import start_event
from outflank.store.database import Database
from outflank.store.event import StoredEvent
from outflank.store.rows import Incident, PlayedGame
from outflank.support.errors import OutflankError
from outflank.support.text import counted, duration

_MOVE_TIME = 1.0
_HANG_SECONDS = 10.0
_ADVICE = {
    Termination.ILLEGAL: "Answer with one of the legal moves. An agent is never asked to pass.",
    Termination.CRASH: "Fix this error: in an event it loses the game.",
    Termination.TIME: "Answer sooner: turn.time_allowed is the limit. A program must flush its output.",
}


@dataclass(frozen=True)
class Finding:
    trial: str
    passed: bool
    remark: str
    details: str = ""


def _openings(suits: Callable[[Position], bool]) -> Iterator[str]:
    """Random games, cut off at the first position that suits."""
    rng = Random(0)
    while True:
        game = Game()
        while not (game.is_over or suits(game.position)):
            game.play(rng.choice(game.position.legal_moves))
        if not game.is_over:
            yield game.transcript


def _follows_a_pass(position: Position) -> bool:
    """Until someone passes, Black moves whenever the number of empty squares is even."""
    return position.empties > 6 and (position.to_move is Color.BLACK) != (position.empties % 2 == 0)


def check_agent(spec: Spec, given: Mapping[str, Any]) -> Iterator[Finding]:
    """Stops at the first failure, which the later trials would mostly repeat."""
    if spec.kind == "remote":
        raise OutflankError(f"{spec} is started by someone else, so it cannot be checked here")
    usual = changed(Settings(jobs=2, port=0, hang_timeout=_HANG_SECONDS), given)
    timed = usual if usual.time_control.is_timed else structs.replace(usual, move_time=_MOVE_TIME)
    trials = {
        "endgames": (usual, list(islice(_openings(lambda position: position.empties == 5), 2))),
        "passes": (usual, list(islice(_openings(_follows_a_pass), 3))),
        f"clock ({timed.time_control})": (timed, [next(_openings(lambda position: position.empties == 24))]),
        "both colours": (usual, []),
    }
    for number, (trial, (settings, openings)) in enumerate(trials.items()):
        try:
            games, incidents = _play(spec, settings, openings)
        except CannotStartError as error:
            yield Finding(
                "start-up", False, error.cause, "Fix this first: an agent that cannot start plays no games."
            )
            return
        if not number:
            yield Finding("start-up", True, "it loads")
        yield (finding := _judged(trial, games, incidents))
        if not finding.passed:
            return


def _play(
    spec: Spec, settings: Settings, openings: list[str]
) -> tuple[list[tuple[Color, PlayedGame]], list[Incident]]:
    """Each game against `random` with the agent's colour, and its failures between games."""
    with tempfile.TemporaryDirectory(prefix="outflank-check-") as folder:
        path, file = Path(folder) / "check.db", Path(folder) / "openings.txt"
        file.write_text("\n".join(openings))
        games = 2 * max(1, len(openings))
        settings = structs.replace(settings, openings=str(file) if openings else "none", games=games)
        start_event([spec, Spec("sparring partner", "named", "random")], settings, path, Console(quiet=True))
        with Database(path) as database:
            event = StoredEvent(database)
            played = [
                (Color.WHITE if game.black else Color.BLACK, game.played) for game in event.games.read()
            ]
            return played, [incident for incident in event.incidents() if incident.entrant == 0]


def _judged(trial: str, games: list[tuple[Color, PlayedGame]], incidents: list[Incident]) -> Finding:
    for color, game in games:
        if game.termination.is_forfeit and game.winner is not color and (evidence := game.evidence):
            details = [
                evidence.traceback,
                f"It had {color} ({'X' if color is Color.BLACK else 'O'}) in this position:",
                Position.parse(evidence.position).diagram(),
                f"Legal moves: {evidence.legal_moves}",
                _ADVICE[game.termination],
            ]
            return Finding(trial, False, evidence.reason, "\n".join(filter(None, details)))
    if incidents:
        return Finding(
            trial, False, incidents[0].reason, "It failed between two games. Look at its end_game."
        )
    own = [
        (g.black_seconds, g.black_moves) if c is Color.BLACK else (g.white_seconds, g.white_moves)
        for c, g in games
    ]
    seconds, moves = map(sum, zip(*own, strict=True))
    return Finding(trial, True, f"{counted(len(games), 'game')}, {duration(seconds / max(1, moves))} a move")
