"""Games of Go in SGF, with their size, komi, handicap and set-up stones."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from string import ascii_lowercase
from typing import BinaryIO

from outflank.games.go.board import points_in, set_of
from outflank.games.go.rules import DEFAULT_SIZE, Go, go_rules, set_up_text
from outflank.games.go.state import GoState
from outflank.games.records import properties, sgf_nodes
from outflank.games.records.notes import BadGameError, Notes
from outflank.games.records.record import Record
from outflank.games.records.sgf_nodes import CAUSES, SET_UP, Node
from outflank.games.terms import COLORS, Color, Termination
from outflank.support.errors import OutflankError
from outflank.support.text import shorten

_PROPERTIES = sgf_nodes.DETAILS | {"rule_set": "RU"}
_LETTERS = ("B", "W")
_RESULT = re.compile(r"([BW])[A-Z]*\s*\+\s*(?:(\d{1,4}(?:\.\d+)?)|([A-Z]))?")
_OWN_RULE_SET = "Chinese"  # the nearest of the names that programs know
_FOX_KOMI_UNIT = 100


@cache
def point_names(size: int) -> tuple[str, ...]:
    """Each move as SGF writes it. A pass is the empty text."""
    letters = ascii_lowercase[:size]
    return (*(column + row for row in letters for column in letters), "")


@cache
def _moves_by_name(size: int) -> dict[str, int]:
    return {name: move for move, name in enumerate(point_names(size))} | {"tt": size * size}


def parse(text: str, notes: Notes, given: Go) -> Record:
    """A game without a komi of its own takes that of `given`."""
    nodes = sgf_nodes.main_line(text, {*_PROPERTIES.values(), "KM", "HA"}, notes)
    values = sgf_nodes.first_values(nodes)
    sgf_nodes.check_game(values, "1")
    rules = _rules_in(values, given, notes)
    plays = list(_plays(nodes, rules.size))
    start = _start(nodes, values, rules, plays[0][0] if plays else None, notes)
    moves, last = _replayed(start, plays, rules, notes)
    record = Record.of(rules, None if start == rules.start else set_up_text(start), tuple(moves))
    details = {detail: values[name] for detail, name in _PROPERTIES.items() if name in values}
    properties.take_details(record, details)
    if record.tags.get("rule_set") == _OWN_RULE_SET:
        del record.tags["rule_set"]
    record.take_result(last)
    _take_stated_result(record, values.get("RE", "").strip(), details, notes)
    return record


def _rules_in(values: Mapping[str, str], given: Go, notes: Notes) -> Go:
    width, _, height = values.get("SZ", "").replace(" ", "").partition(":")
    try:
        size = int(width or DEFAULT_SIZE)
        komi = float(values.get("KM", "").replace(",", ".").strip() or given.komi)
    except ValueError:
        raise BadGameError("its SZ or its KM is not a number") from None
    if height not in ("", width):
        raise BadGameError(f"its board is {size}x{shorten(height, 10)}, and only square boards are supported")
    if math.isfinite(komi) and abs(komi) > _FOX_KOMI_UNIT and komi % 25 == 0:
        notes.add("a komi such as 650 was read as 6.5, as the Fox server means it")
        komi /= _FOX_KOMI_UNIT
    if 4 * komi % 2 == 1:
        notes.add("a komi such as 3.75 was read as that many stones, which is twice as many points")
        komi *= 2
    try:
        return go_rules(size, komi)
    except OutflankError as error:
        raise BadGameError(str(error).partition(": ")[2]) from None


def _plays(nodes: list[Node], size: int) -> Iterator[tuple[int, int]]:
    """The player and the move of each."""
    count = 0
    for node in nodes:
        if count and any(name in node for name in SET_UP):
            raise BadGameError(f"move {count + 1}: stones are set up in the middle of the game")
        for name in filter(_LETTERS.__contains__, node):
            for value in node[name]:
                count += 1
                if (move := _moves_by_name(size).get(value.strip().lower())) is None:
                    raise BadGameError(f"move {count}: {shorten(value, 20)!r} is not a point of the board")
                yield _LETTERS.index(name), move


def _start(
    nodes: list[Node], values: Mapping[str, str], rules: Go, first_mover: int | None, notes: Notes
) -> GoState:
    stones: dict[int, str] = {}
    for node in nodes:
        for name in SET_UP:
            stones |= {point: name for value in node.get(name, ()) for point in _points(value, rules.size)}
    black, white = (set_of(point for point in stones if stones[point] == name) for name in ("AB", "AW"))
    if not stones and first_mover != 0:
        black = _implied_handicap(values.get("HA", "").strip(), rules, notes)
    if first_mover is None:
        stated = values.get("PL", "").strip().upper()
        is_handicap = black.bit_count() > 1 and not white
        first_mover = _LETTERS.index(stated) if stated in _LETTERS else int(is_handicap)
    try:
        return rules.set_up(
            set_up_text(replace(rules.new_start(), stones=(black, white), player=first_mover))
        )
    except ValueError as error:
        raise BadGameError(f"its set-up: {error}") from None


def _implied_handicap(count: str, rules: Go, notes: Notes) -> int:
    """Some servers write only the number of the stones."""
    if count in ("6", "7"):
        raise BadGameError(
            f"its handicap of {count} lists no stones (AB), and servers differ on the two sides that get one"
        )
    points = rules.board.handicap_points(int(count)) if re.fullmatch("[0-9]", count) else []
    if points:
        notes.add("a handicap without its stones was put on the standard points")
    return set_of(points)


def _points(value: str, size: int) -> list[int]:
    """One point, or a rectangle such as `aa:bc`."""
    if not value.strip():
        return []
    corners = [_moves_by_name(size).get(part.strip().lower(), size * size) for part in value.split(":", 1)]
    if size * size in corners:
        raise BadGameError(f"its set-up names {shorten(value, 20)!r}, which is not a point of the board")
    return sgf_nodes.rectangle(corners, size)


def _replayed(
    start: GoState, plays: list[tuple[int, int]], rules: Go, notes: Notes
) -> tuple[list[int], GoState]:
    """Passes count only where they change who moves, or end the game, since some rules let play go on."""
    state, moves, passing = start, [], start.pass_move
    last_stone = max((number for number, (_, move) in enumerate(plays, 1) if move != passing), default=0)
    for number, (player, move) in enumerate(plays[:last_stone], 1):
        if move == passing:
            continue
        if player != state.player:
            moves.append(passing)
            state = state.play(passing)
        if state.why_illegal(move):
            raise BadGameError(f"move {number}: {rules.why_illegal(state, move)}")
        moves.append(move)
        state = state.play(move)
    for _ in plays[last_stone:]:
        if not state.is_over:
            moves.append(passing)
            state = state.play(passing)
    if len(moves) != len(plays):
        notes.add("passes were added or left out, so that the players take turns until the game ends")
    return moves, state


def _take_stated_result(record: Record, stated: str, details: Mapping[str, str], notes: Notes) -> None:
    """It outranks the count of the board, since the players may have agreed that some stones are dead."""
    if stated.upper() in ("0", "DRAW", "JIGO"):
        record.termination, record.winner, record.margin = Termination.NORMAL, None, 0
    elif result := _RESULT.match(stated.upper()):
        letter, points, cause = result.groups()
        record.winner = Color.BLACK if letter == "B" else Color.WHITE
        record.termination = properties.cause_in(details, CAUSES.get(cause)) or Termination.NORMAL
        lead = float(points or 0) * (1 if letter == "B" else -1)
        record.margin = lead or None
    elif stated.upper() not in ("", "?", "VOID"):
        notes.add("a result that is not written as B+3.5, W+R or 0 was not read")


def as_text(record: Record, notes: Notes) -> str:
    """One line. The moves are not checked, so that a model's illegal ones can be written too."""
    rules = record.rules
    assert isinstance(rules, Go)
    start = rules.set_up(record.set_up) if record.set_up else rules.new_start()
    names = point_names(rules.size)
    root = {"KM": f"{rules.komi:g}", "RU": _OWN_RULE_SET} | sgf_nodes.root_values(record, _PROPERTIES, notes)
    black, white = start.stones
    if black.bit_count() > 1 and not white and start.player == 1:
        root["HA"] = str(black.bit_count())
    parts = [f"(;GM[1]FF[4]CA[UTF-8]SZ[{rules.size}]", sgf_nodes.written(root, notes)]
    for name, stones in (("AB", black), ("AW", white)):
        if stones:
            parts.append(name + "".join(f"[{names[point]}]" for point in points_in(stones)))
    if record.set_up:
        parts.append(f"PL[{_LETTERS[start.player]}]")
    for ply, move in enumerate(record.moves):
        player = (start.player + ply) % 2
        parts.append(f";{_LETTERS[player]}[{names[move]}]")
        if ply in record.thinking:
            parts.append(sgf_nodes.written(sgf_nodes.move_values(record, ply, COLORS[player]), notes))
    return f"{''.join(parts)})\n"


def write(records: Iterable[Record], stream: BinaryIO, notes: Notes) -> None:
    for record in records:
        stream.write(as_text(record, notes).encode())
