"""JSON Lines, the format that holds a record of any game. Reversi has a more lenient reader of its own."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

import msgspec
from msgspec import structs

from outflank.games.checked_state import CheckedState
from outflank.games.records.record import BadGameError, MoveDetails, Notes, Record
from outflank.games.registry import checked_rules_for
from outflank.games.rules import Rules
from outflank.games.spec import DEFAULT_RULES, OPENSPIEL, parse_rules
from outflank.games.terms import Color, Termination, last_seat, winner_by
from outflank.support.errors import OutflankError
from outflank.support.text import counted, shorten


class _Line(msgspec.Struct):
    moves: list[int | str] | str
    rules: str | None = None
    id: str | int | None = None
    black: str | None = None
    white: str | None = None
    players: list[str] | None = None
    scores: list[int | float] | None = None
    places: tuple[int, ...] | None = None
    winner: Color | None = None
    margin: int | float | None = None
    termination: Termination | None = None
    tags: dict[str, str] = {}


_BY_SEAT = {"players", "scores", "places"}
"""In a game with colours, these keys are ordinary tags."""


def names_another_game(value: Any) -> bool:
    """Whether a decoded value is a record that is not Reversi's. Any other `rules` key is an ordinary tag."""
    if not (isinstance(value, dict) and isinstance(value.get("rules"), str)):
        return False
    moves, name = value.get("moves"), value["rules"].lower()
    if not isinstance(moves, list) or name.partition(":")[0] in (DEFAULT_RULES, "othello"):
        return False
    return ".py" in name or name.startswith(OPENSPIEL) or all(type(move) is int for move in moves)


def with_plain_words(fields: dict[str, Any]) -> dict[str, Any]:
    """The winner and the termination may be written in any case."""
    words = {key: fields[key] for key in ("winner", "termination") if isinstance(fields.get(key), str)}
    return fields | {key: word.strip().lower() for key, word in words.items()}


def tags_among(fields: dict[str, Any], known: Sequence[str]) -> dict[str, str]:
    """Keys that the format does not know are kept, as text."""
    others = {key: value for key, value in fields.items() if key not in known}
    return {key: value if isinstance(value, str) else json.dumps(value) for key, value in others.items()}


def parse(value: Any, notes: Notes, given: Rules | None = None) -> Record:
    """From a decoded value. `given` is the game that the user named, if any."""
    try:
        json.dumps(value, ensure_ascii=False).encode()  # an escape can spell half a character
        fields = with_plain_words(value) if isinstance(value, dict) else {"moves": value}
        line = msgspec.convert({key: fields[key] for key in fields.keys() - _BY_SEAT}, _Line)
        rules = _rules_of(line, given)
        is_only_named = rules.spec.is_only_named
        has_colors = (
            ("black" in fields or "players" not in fields) if is_only_named else rules.traits.has_colors
        )
        line = line if has_colors else msgspec.convert(fields, _Line)
    except (msgspec.MsgspecError, ValueError, RecursionError, OutflankError) as error:
        raise BadGameError(str(error)) from None
    if is_only_named:
        if not all(isinstance(move, int) for move in line.moves):
            raise BadGameError(f"its moves are names, which cannot be read without --rules {rules.spec.name}")
        notes.add(f"the moves were not checked, for want of --rules {rules.spec.name}")
        record = Record(tuple(map(int, line.moves)), rules=rules, winner=line.winner, margin=line.margin)
        record.termination = line.termination or Termination.UNFINISHED
        record.players, record.scores, record.places = line.players, line.scores, line.places
    elif not has_colors:
        record = _with_seats(line, rules, notes)
    else:
        set_up = fields.pop("start", None) if rules.has_set_ups else None
        if rules.is_counted_by_agreement and _are_points(fields.get("removed")):
            line.moves = [*_words(line.moves), *(~point for point in fields.pop("removed"))]
        record = _with_result(line, rules, None if set_up is None else str(set_up), notes)
    record.id = "" if line.id is None else str(line.id)
    record.black, record.white = line.black or "", line.white or ""
    if _has_other_colors(line, record):
        record.black, record.white = record.white, record.black
    take_thinking(record, fields)
    known = [key for key in _Line.__struct_fields__ if not (has_colors and key in _BY_SEAT)]
    record.tags = tags_among(fields, known) | line.tags
    return record


def _are_points(value: Any) -> bool:
    return isinstance(value, list) and all(type(point) is int and point >= 0 for point in value)


def _words(moves: list[int | str] | str) -> Sequence[int | str]:
    return moves.split() if isinstance(moves, str) else moves


def _rules_of(line: _Line, given: Rules | None) -> Rules:
    """A record's own options count. A file that it names is never read, since that would run its code."""
    if line.rules is None:
        assert given is not None
        return given
    named = parse_rules(line.rules)
    if given is None:
        return checked_rules_for(named)
    if named.name != given.spec.name:
        raise OutflankError(f"it is a game of {shorten(named.name, 80)}, not of {given.spec.name}")
    return checked_rules_for(structs.replace(given.spec, options=named.options))


def _with_result(line: _Line, rules: Rules, set_up: str | None, notes: Notes) -> Record:
    """The board decides a game that was played out. Any other needs a cause, or it stays unfinished."""
    record = replayed(rules, _words(line.moves), set_up)
    if line.termination not in (None, Termination.NORMAL, Termination.UNFINISHED):
        if line.winner is None and rules.player_count == 2:
            raise BadGameError(f"its termination is {line.termination}, but it names no winner")
        record.termination, record.winner = Termination(str(line.termination)), line.winner
        record.margin = line.margin if rules.player_count == 1 else None
    elif rules.is_counted_by_agreement and (line.winner or line.margin is not None):
        record.termination, record.margin = Termination.NORMAL, line.margin
        record.winner = line.winner or winner_by(line.margin or 0)
    elif rules.is_counted_by_agreement and line.termination is Termination.UNFINISHED:
        record.termination, record.winner, record.margin = Termination.UNFINISHED, None, None
    elif record.termination is Termination.UNFINISHED:
        if line.termination is Termination.NORMAL:
            raise BadGameError(
                f"its termination is normal, but the game is not over after move {len(record.moves)}"
            )
    elif _has_other_colors(line, record):
        notes.add("the players' colours were swapped, so that Black moves first")
    elif line.winner not in (None, record.winner) or line.margin not in (None, record.margin):
        notes.add("the recorded result differs from the board's, which was kept")
    return record


def _with_seats(line: _Line, rules: Rules, notes: Notes) -> Record:
    """The same for a game without colours. Only its places tell who gave it up."""
    record, seats = replayed(rules, _words(line.moves)), rules.player_count
    for key in sorted(_BY_SEAT):
        if (values := getattr(line, key)) is not None and len(values) != seats:
            raise BadGameError(f"it has {len(values)} {key}, and the game has {counted(seats, 'seat')}")
    record.players = line.players or [line.black or "", line.white or "", *[""] * seats][:seats]
    if line.termination not in (None, Termination.NORMAL, Termination.UNFINISHED):
        places = line.places or (1,) * seats
        if places.count(max(places)) > 1:
            raise BadGameError(f"its termination is {line.termination}, but its places put nobody last")
        record.give_up(last_seat(places), Termination(str(line.termination)))
        record.scores = line.scores if seats == 1 else None
    elif record.scores is None and line.termination is Termination.NORMAL:
        raise BadGameError(
            f"its termination is normal, but the game is not over after move {len(record.moves)}"
        )
    elif record.scores and line.scores not in (None, list(record.scores)):
        notes.add("the recorded scores differ from those of the last position, which were kept")
    return record


def _has_other_colors(line: _Line, record: Record) -> bool:
    """In records of 0.2, White may move first in a game of OpenSpiel that chance begins."""
    rules = record.rules
    begins_by_chance = rules.spec.target.startswith(OPENSPIEL) and rules.start.player == rules.start.CHANCE
    return bool(begins_by_chance and line.winner and record.margin and line.margin == -record.margin)


def replayed(rules: Rules, written: Sequence[int | str], set_up: str | None = None) -> Record:
    """From moves as numbers or as names."""
    try:
        state, moves = rules.state_after(set_up, ()), []
    except ValueError as error:
        raise BadGameError(f"its start: {error}") from None
    for number, word in enumerate(written, 1):
        move = state.move_named(word) if isinstance(word, str) else word
        if move is None or (after := rules.advance([(state, move)])[0]) is None:
            raise BadGameError(f"move {number}: {_why_illegal(word, state)}")
        moves.append(move)
        state = after
    record = Record.of(rules, rules.plain_set_up(set_up) if set_up else None, rules.pack_moves(moves))
    record.take_result(state)
    return record


def _why_illegal(word: int | str, state: CheckedState) -> str:
    if state.is_over:
        return f"{shorten(repr(word), 30)} comes after the end of the game"
    legal = map(state.move_name if isinstance(word, str) else str, state.legal_moves)
    return (
        f"{shorten(repr(word), 30)} is not among the legal moves, which are {shorten(' '.join(legal), 100)}"
    )


def write(records: Iterable[Record], stream: BinaryIO, notes: Notes) -> None:
    for record in records:
        who: dict[str, object] = {"black": record.black, "white": record.white}
        result: dict[str, object] = {"winner": record.winner, "margin": record.margin}
        if record.players is not None:
            who, result = {"players": record.players}, {"scores": record.scores, "places": record.places}
        # `moves` is there to keep its place in the order of the keys.
        fields = {"id": record.id, **who, "moves": None, **result, "termination": record.termination}
        fields |= record.game_fields()
        if record.tags:
            fields["tags"] = record.tags
        fields |= thinking_fields(record)
        stream.write(f"{json.dumps(fields)}\n".encode())


class _Entry(msgspec.Struct, omit_defaults=True):
    number: int
    seconds: float | None = None
    score: float | None = None
    depth: int | None = None
    nodes: int | None = None
    line: Any = None
    reasoning: str = ""
    tokens: int = 0
    illegal_answers: int = 0


def thinking_fields(record: Record) -> dict[str, Any]:
    entries = [
        _Entry(
            ply + 1,
            d.seconds,
            d.score,
            d.depth,
            d.nodes,
            record.for_json(d.line) if d.line else None,
            d.reasoning,
            d.tokens,
            d.illegal_answers,
        )
        for ply, d in sorted(record.thinking.items())
    ]
    return {"opening": record.opening, "thinking": msgspec.to_builtins(entries)}


def take_thinking(record: Record, fields: dict[str, Any]) -> None:
    """Removes the keys that it reads. One of another form, such as an opening's name, stays to become a tag."""
    if type(opening := fields.get("opening")) is int and 0 <= opening <= len(record.moves):
        record.opening = fields.pop("opening")
    with suppress(msgspec.ValidationError, KeyError, ValueError):
        entries = msgspec.convert(fields["thinking"], list[_Entry])
        if all(1 <= entry.number <= len(record.moves) for entry in entries):
            record.thinking = {entry.number - 1: _details(entry, record) for entry in entries}
            del fields["thinking"]


def _details(entry: _Entry, record: Record) -> MoveDetails:
    if isinstance(entry.line, str):
        line = record.rules.moves_of(entry.line)
    else:
        line = msgspec.convert(entry.line or [], list[int])
    if not record.rules.wire.are_moves(line):
        raise ValueError("a line holds something that is no move")
    return MoveDetails(
        entry.seconds,
        entry.score,
        entry.depth,
        entry.nodes,
        line,
        entry.reasoning,
        entry.tokens,
        entry.illegal_answers,
    )
