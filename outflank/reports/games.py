"""Stored games as records, and one game explained."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

import msgspec
from msgspec import structs

from outflank.event.progress import title_of
from outflank.event.settings import stored_settings
from outflank.execution.processes.logs import log_folder, logs_in
from outflank.games.checked_state import CheckedState, RulesError
from outflank.games.look import sign_of
from outflank.games.records.files import new_record
from outflank.games.records.jsonl import thinking_fields
from outflank.games.records.record import MoveDetails, Record
from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES
from outflank.games.terms import COLORS, Termination, last_seat, winning_seat
from outflank.reports.forfeits import command_for
from outflank.results.game import Outline, PlayedGame, StoredGame
from outflank.store.event import StoredEvent
from outflank.store.move_details import LAST_THOUGHTS, LONG_GAME
from outflank.store.rows import Entrant
from outflank.support.errors import OutflankError
from outflank.support.tables import table
from outflank.support.text import counted, duration, plain
from outflank.views.wording import finish_in_words

_HEADINGS = ("#", "By", "Move", "Time", "Score", "Depth", "Nodes", "Line")
_LEFT = ("By", "Move", "Line")
_MOST_ROWS = 500
_ROWS_OF_A_LONG_GAME = 60
_LINE_SHOWN = 8
_MOVES_SHOWN = 2000
"""In characters."""


def records_of(
    event: StoredEvent, only: int | None = None, *, names_event: bool = False, with_times: bool = False
) -> Iterator[tuple[int, Record]]:
    """Each with its number. `names_event` adds the tags `event` and `date`, and `with_times` each move's seconds."""
    entrants = event.entrants()
    agents = sum(entrant.status != "left_out" for entrant in entrants)
    title = (
        f"Outflank event {event.id}: {title_of(stored_settings(event.settings), agents, event.player_count)}"
    )
    for game in event.games.read() if only is None else event.games.read(only, only):
        if max(game.players) >= len(entrants):  # it joined a running server since
            entrants = event.entrants()
        record = _record(event, game, entrants, with_times=with_times)
        if names_event:
            record.tags |= {"event": title, "date": time.strftime("%Y.%m.%d", time.gmtime(game.played.ended))}
        yield game.number, record


def _record(event: StoredEvent, game: StoredGame, entrants: list[Entrant], *, with_times: bool) -> Record:
    played = game.played
    record = new_record(event.rules, played.set_up, played.moves)
    record.id = f"{event.id}-{game.number}"
    record.termination, record.winner, record.margin = played.termination, played.winner, played.margin
    record.names = [entrants[player].name for player in game.players]
    if not event.traits.has_colors:
        record.winner, record.margin, record.scores, record.places = None, None, played.scores, played.places
    record.opening = played.opening
    record.thinking = _move_details(played, _seconds_by_ply(event.rules, played) if with_times else {})
    if played.evidence:
        record.tags["reason"] = played.evidence.reason
    return record


def _seconds_by_ply(rules: Rules, played: PlayedGame) -> dict[int, float]:
    """A long game has only those of its last moves, as with its thinking."""
    if played.referee_moves and rules.why_no_positions:
        return {}
    plies = rules.movers(played.set_up, played.moves) if played.referee_moves else range(len(played.moves))
    timed = list(zip((ply for ply in plies if ply >= played.opening), played.times, strict=False))
    kept = timed[-LAST_THOUGHTS:] if len(timed) > LONG_GAME else timed
    return {ply: round(seconds, 6) for ply, seconds in kept}


def _move_details(played: PlayedGame, seconds: dict[int, float]) -> dict[int, MoveDetails]:
    details = {ply: MoveDetails(time) for ply, time in seconds.items()}
    for ply, said in played.thinking:
        details[ply] = MoveDetails(seconds.get(ply), said.score, said.depth, said.nodes, said.line)
    for ply, explanation in played.explanations:
        if ply < len(played.moves):  # the last may have led to no move
            details[ply] = structs.replace(details.get(ply, MoveDetails()), **structs.asdict(explanation))
    return details


def piece_of(state: CheckedState, seat: int) -> str:
    """Such as " (X)", to follow a seat's name; empty if the game's look has no pieces."""
    with suppress(RulesError):  # a faulty look should not hide the rest of a game
        if sign := sign_of(state.look, seat):
            return f" ({sign})"
    return ""


def details_of(event: StoredEvent, number: int) -> dict[str, Any]:
    details, record, _ = _facts_and_record(event, number)
    return details | thinking_fields(record)


def stored_game(event: StoredEvent, number: int) -> StoredGame:
    game = next(event.games.read(number, number), None) if 0 < number < 2**63 else None
    if game is None:
        raise OutflankError(f"event {event.id} has no finished game {number}")
    return game


def _facts_and_record(event: StoredEvent, number: int) -> tuple[dict[str, Any], Record, StoredGame]:
    game = stored_game(event, number)
    entrants, played = event.entrants(), game.played
    all_logs = logs_in(log_folder(event.database.path, event.key))
    logs = {entrants[side].name: log for side in game.players for log in all_logs[side]}
    names = [entrants[player].name for player in game.players]
    seconds = [seat.seconds for seat in played.seats]
    result: dict[str, Any] = {"scores": played.scores, "places": played.places}
    times: dict[str, Any] = {"seconds": seconds}
    if has_colors := event.traits.has_colors:
        result = {"winner": played.winner, "margin": played.margin}
        times = {f"{color}_seconds": own for color, own in zip_longest(COLORS, seconds, fillvalue=0.0)}
    details = {
        "event": event.id,
        "game": number,
        **(dict(zip_longest(map(str, COLORS), names)) if has_colors else {"players": names}),
        "start": played.set_up,
        "moves": event.rules.written(played.set_up, played.moves),
        **result,
        "termination": played.termination,
        **times,
        "diagram": event.rules.diagram_after(played.set_up, played.moves),
        "evidence": msgspec.to_builtins(played.evidence),
        "logs": {name: str(log) for name, log in logs.items()},
    }
    if event.rules.spec.title != DEFAULT_RULES:
        details["rules"] = event.rules.spec.title
    return details, _record(event, game, entrants, with_times=True), game


def explained(event: StoredEvent, number: int) -> str:
    """One game for the terminal, with a forfeit's evidence. It is not for the public."""
    details, record, (_, entrants, played) = _facts_and_record(event, number)
    rules, outline = event.rules, Outline(number, entrants, played.places, played.margin, played.termination)
    result = result_in_words(event, record.names, outline._replace(scores=played.scores))
    can_replay = not rules.why_no_positions
    players = [
        f"{event.traits.seat_name(seat) if len(entrants) > 1 else 'Player'}"
        f"{piece_of(rules.start, seat) if can_replay else ''}: {name}, "
        f"{duration(played.seats[seat].seconds)} on the moves that it made"
        for seat, name in enumerate(record.names)
    ]
    lines = [
        f"Event {details['event']}, game {details['game']}",
        *players,
        f"Result: {result}",
        *([f"Start: {details['start']}"] if details["start"] else []),
        f"Moves: {_end_of(details['moves']) or 'none'}",
        *([f"Opening: the first {counted(record.opening, 'move')}, as given"] if record.opening else []),
        *([f"\n{_table_of_moves(record)}"] if record.thinking and can_replay else []),
        f"\n{details['diagram']}\n",
    ]
    for name, value in (details["evidence"] or {}).items():
        if value:
            label = name.replace("_", " ").capitalize()
            lines.append(f"{label}:\n{value}" if "\n" in value else f"{label}: {value}")
    lines += [f"Log of {name}: {log}" for name, log in details["logs"].items()]
    if record.termination.is_forfeit:
        lines.append(
            f"To ask it again in this position: {command_for('debug', event.database.path, event.id, number)}"
        )
    return plain("\n".join(lines).rstrip(), multiline=True)


def _end_of(moves: str) -> str:
    if len(moves) <= _MOVES_SHOWN:
        return moves
    return f"(--json has the earlier ones) ... {moves[-_MOVES_SHOWN:].partition(' ')[2]}"


def result_in_words(event: StoredEvent, names: Sequence[str], game: Outline) -> str:
    """`names` are in the order of the seats."""
    rules, places, margin, ending = event.rules, game.places, game.margin, game.termination
    if len(places) > 1 and not event.traits.has_colors:
        return finish_in_words(names, places, game.scores, ending)
    if len(places) == 1:
        scored = f"{names[0]} scored {margin:,}"
        return scored if ending is Termination.NORMAL else f"{scored}, and then {ending.in_words}"
    if (seat := winning_seat(places)) is None:
        return "A draw"
    winner, loser = names[seat], names[last_seat(places)]
    if margin is None:
        return f"{winner} won, because {loser} {ending.in_words}"
    return f"{winner} won by {abs(margin)} {rules.margin_unit}".rstrip()


def _table_of_moves(record: Record) -> str:
    """A column that no move fills is left out."""
    count = _MOST_ROWS if len(record.moves) <= _MOST_ROWS else _ROWS_OF_A_LONG_GAME
    rules, shown = record.rules, set(sorted(record.thinking)[-count:])
    rows, number = [], 0
    for ply, state in enumerate(rules.states_along(record.set_up, record.moves)):
        number += state.player != state.CHANCE  # people do not count the moves of chance
        if ply in shown:
            details = record.thinking[ply]
            cells = (
                str(number),
                rules.traits.seat_name(state.player) if rules.player_count > 1 else "",
                state.move_name(record.moves[ply]),
                "" if details.seconds is None else duration(details.seconds),
                "" if details.score is None else f"{round(details.score, 2):+z.6g}",
                "" if details.depth is None else str(details.depth),
                "" if details.nodes is None else f"{details.nodes:,}",
                " ".join(rules.move_names(state, details.line[:_LINE_SHOWN])),
            )
            rows.append(dict(zip(_HEADINGS, cells, strict=True)))
    headings = [heading for heading in _HEADINGS if any(row[heading] for row in rows)]
    left = {at for at, heading in enumerate(headings) if heading in _LEFT}
    text = table(headings, [[row[heading] for heading in headings] for row in rows], left)
    if len(shown) < len(record.thinking):
        text += f"\nThese are the last {len(shown)} moves; --json has more."
    return text
