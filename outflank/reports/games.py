"""Stored games as records, and one game explained."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec

from outflank.event.progress import title_of
from outflank.event.settings import stored_settings
from outflank.execution.processes.logs import log_file, log_folder
from outflank.games.reversi import START, Game, transcript
from outflank.games.reversi.records.record import GameRecord
from outflank.games.terms import Color
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, StoredGame
from outflank.support.errors import OutflankError
from outflank.support.text import duration, plain


def records_of(
    event: StoredEvent, only: int | None = None, *, names_event: bool = False
) -> Iterator[tuple[int, GameRecord]]:
    """Each with its number. `names_event` adds the tags `event` and `date`."""
    entrants = event.entrants()
    agents = sum(entrant.status != "left_out" for entrant in entrants)
    title = f"Outflank event {event.id}: {title_of(stored_settings(event.settings), agents)}"
    for game in event.games.read() if only is None else event.games.read(only, only):
        if max(game.black, game.white) >= len(entrants):  # it joined a running server since
            entrants = event.entrants()
        record = _record(event, game, entrants)
        if names_event:
            record.tags |= {"event": title, "date": time.strftime("%Y.%m.%d", time.gmtime(game.played.ended))}
        yield game.number, record


def _record(event: StoredEvent, game: StoredGame, entrants: list[Entrant]) -> GameRecord:
    played = game.played
    return GameRecord(
        played.moves,
        played.start,
        termination=played.termination,
        winner=played.winner,
        margin=played.margin,
        black=entrants[game.black].name,
        white=entrants[game.white].name,
        id=f"{event.id}-{game.number}",
        tags={"reason": played.evidence.reason} if played.evidence else {},
        thinking=dict(played.thinking),
        opening=played.opening,
    )


def details_of(event: StoredEvent, number: int) -> dict[str, Any]:
    game = next(event.games.read(number, number), None) if 0 < number < 2**63 else None
    if game is None:
        raise OutflankError(f"event {event.id} has no finished game {number}")
    entrants, played = event.entrants(), game.played
    folder = log_folder(event.database.path, event.key)
    logs = {
        entrants[side].name: log_file(folder, side, entrants[side].name) for side in (game.black, game.white)
    }
    return {
        "event": event.id,
        "game": number,
        "black": entrants[game.black].name,
        "white": entrants[game.white].name,
        "start": None if played.start == START else str(played.start),
        "moves": transcript(played.moves),
        "winner": played.winner,
        "margin": played.margin,
        "termination": played.termination,
        "black_seconds": played.black_seconds,
        "white_seconds": played.white_seconds,
        "diagram": Game(played.start, played.moves).position.diagram(),
        "evidence": msgspec.to_builtins(played.evidence),
        "logs": {name: str(log) for name, log in logs.items() if log.exists()},
    }


def explained(details: dict[str, Any]) -> str:
    lines = [
        f"Event {details['event']}, game {details['game']}",
        f"Black (X): {details['black']}, {duration(details['black_seconds'])} on the moves that it made",
        f"White (O): {details['white']}, {duration(details['white_seconds'])} on the moves that it made",
        f"Result: {_result(details)}",
        *([f"Start: {details['start']}"] if details["start"] else []),
        f"Moves: {details['moves'] or 'none'}",
        f"\n{details['diagram']}\n",
    ]
    for name, value in (details["evidence"] or {}).items():
        if value:
            label = name.replace("_", " ").capitalize()
            lines.append(f"{label}:\n{value}" if "\n" in value else f"{label}: {value}")
    lines += [f"Log of {name}: {log}" for name, log in details["logs"].items()]
    return plain("\n".join(lines).rstrip(), multiline=True)


def _result(details: dict[str, Any]) -> str:
    winner: Color | None = details["winner"]
    if winner is None:
        return "a draw"
    if details["margin"] is not None:
        return f"{details[winner]} won by {abs(details['margin'])} discs"
    how = f"forfeited ({details['termination']})" if details["termination"].is_forfeit else "resigned"
    return f"{details[winner]} won, because {details[winner.opponent]} {how}"
