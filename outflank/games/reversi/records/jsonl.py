"""Games as JSON. JSON Lines is Outflank's own format, and holds everything that a record can."""

import json
from typing import Any

import msgspec

from outflank.games.records.jsonl import tags_among, take_thinking, with_plain_words
from outflank.games.records.record import BadGameError, Notes
from outflank.games.registry import rules_for
from outflank.games.reversi import Position
from outflank.games.reversi.board import USUAL, Board
from outflank.games.reversi.records import egaroucid, notation, quest
from outflank.games.reversi.records.notation import Written, moves_on, read_line
from outflank.games.reversi.records.record import GameRecord, apply_result, first_position, read_move, replay
from outflank.games.spec import DEFAULT_RULES, parse_rules
from outflank.games.terms import Color, Termination
from outflank.support.errors import OutflankError
from outflank.support.text import shorten

_EXPECTED = (
    'a game in JSON is a transcript such as "f5d6", a list such as ["f5", "d6"], an object with one of those as '
    '"moves", or a game of Othello Quest or Egaroucid'
)


class _Line(msgspec.Struct):
    moves: str | list[Any]
    id: str | int | None = None
    black: str | None = None
    white: str | None = None
    winner: Color | None = None
    margin: float | None = None
    termination: Termination | None = None
    start: str | None = None
    tags: dict[str, str] = {}


def parse(value: Any, notes: Notes, given: Board = USUAL) -> GameRecord:
    """From a decoded value. `given` is the board of a game that names no `rules`."""
    if isinstance(value, str | list):
        if not value:
            raise BadGameError("it has no moves")
        value = {"moves": value}
    if not isinstance(value, dict):
        raise _unexpected(value)
    try:
        json.dumps(value, ensure_ascii=False).encode()  # an escape can spell half a character
        if "Moves" in value and "moves" not in value:
            value = {key.lower(): item for key, item in value.items()}
        if isinstance(value.get("moves", ""), dict):
            raise _unexpected(value["moves"])
        if "moves" in value:
            return _record(dict(value), notes, given)
        if "transcript" in value:
            fields = dict(value)
            fields["moves"] = fields.pop("transcript")
            return _record(fields, notes, given)
        if quest.is_game(value):
            return quest.parse(value, notes)
        if egaroucid.is_game(value):
            return egaroucid.parse(value)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise BadGameError(str(error)) from None
    raise _unexpected(value)


def _unexpected(value: Any) -> BadGameError:
    is_object = isinstance(value, dict) and bool(value)
    found = f"an object with the keys {', '.join(value)}" if is_object else json.dumps(value)
    return BadGameError(f"it has {shorten(found, 100)}, but {_EXPECTED}")


def _written(moves: str | list[Any]) -> Written:
    if isinstance(moves, str):
        written = read_line(moves)
        if written.name:  # a name has its own key here, so this is a mistake among the moves
            read_move(written.name, len(written.moves) + 1)
        return written
    return _written(" ".join(map(_as_text, moves)))


def _as_text(move: Any, board: Board = USUAL) -> str:
    if isinstance(move, dict) and "move" in move:
        move = move["move"]
    if type(move) is int and 0 <= move < board.area:
        return board.names[move]
    if not isinstance(move, str):
        raise BadGameError(
            f"{shorten(json.dumps(move), 30)} is not a move: "
            f'write "f5", or 0 for a1 to {board.area - 1} for {board.names[-1]}'
        )
    if move.strip().isdecimal():
        raise BadGameError(f"{shorten(move, 30)!r} is not a square")
    return move


def _board_among(fields: dict[str, Any], given: Board) -> Board:
    """Takes out `rules` if it has Reversi's options. Any other value is an ordinary tag."""
    if not str(fields.get("rules")).startswith(f"{DEFAULT_RULES}:"):
        return given
    try:
        rules = rules_for(parse_rules(fields.pop("rules")))
    except OutflankError as error:
        raise BadGameError(str(error)) from None
    board: Board = rules.position_of(rules.start).board
    return board


def _record(fields: dict[str, Any], notes: Notes, given: Board) -> GameRecord:
    board = _board_among(fields, given)
    fields = with_plain_words(fields)
    line = msgspec.convert(fields, _Line)
    start = (
        Position.parse(line.start, board.is_reversed, size=board.size)
        if line.start
        else first_position(board)
    )
    if board.size == 8:
        record = _written(line.moves).replayed(start)
    else:
        text = (
            line.moves
            if isinstance(line.moves, str)
            else " ".join(_as_text(move, board) for move in line.moves)
        )
        record = replay(moves_on(board, text), start)
    take_thinking(record, fields)
    tags = tags_among(fields, _Line.__struct_fields__)
    if board.size == 8:
        notation.check_tags(record, tags)
    record.id = "" if line.id is None else str(line.id)
    record.black, record.white, record.tags = line.black or "", line.white or "", tags | line.tags
    if line.termination is Termination.NORMAL and record.termination is not Termination.NORMAL:
        raise BadGameError(
            f"its termination is normal, but the game is not over after move {len(record.moves)}"
        )
    lead = {Color.BLACK: 1, Color.WHITE: -1, None: None}[line.winner]
    apply_result(record, f"{line.winner} won", lead, line.termination, notes)
    if line.termination not in (None, Termination.UNFINISHED, record.termination):
        raise BadGameError(f"its termination is {line.termination}, but it names no winner")
    if line.margin not in (None, record.margin) and line.winner is record.winner:
        notes.add("the recorded margin differs from the board's, which was kept")
    return record
