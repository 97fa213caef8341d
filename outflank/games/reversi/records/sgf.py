"""SGF with GM[2], as Quarry, Edax, Cassio and OthelloTk write it."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import BinaryIO

from outflank.games.records import properties, sgf_nodes
from outflank.games.records.record import BadGameError, Notes
from outflank.games.reversi import Position
from outflank.games.reversi.analysis import Review, Scored, certainty
from outflank.games.reversi.board import USUAL, Board, board_of
from outflank.games.reversi.records.record import (
    GameRecord,
    apply_result,
    first_position,
    read_move,
    replay,
    with_passes,
)
from outflank.games.reversi.square import SIZES
from outflank.games.terms import Color
from outflank.support.text import shorten

_PROPERTIES = sgf_nodes.DETAILS | {"komi": "KM"}
_DETAILS = {name: detail for detail, name in _PROPERTIES.items()} | properties.OLD_NAMES
_TOO_MANY_FOR_COINCIDENCE = 8
_COLORS = {"B": Color.BLACK, "W": Color.WHITE}
_REVERSED = "Anti-Othello"
"""SGF has no property for the reversed game, so it is named as the rules, RU."""


def looks_like_reversi(text: str) -> bool:
    """For a game that has no GM. A few moves such as `dc` may be legal in Go and in Reversi alike."""
    tree = next(sgf_nodes.split(text[text.find("(") :]), "")
    if re.search(r"(?<![A-Z])(A?[BW]\s*\[\s*[a-p][1-9]|BO\[)", tree, re.IGNORECASE):
        return True
    try:
        moves = (record := parse(tree, Notes())).moves
    except BadGameError:
        return False
    has_size = re.search(r"(?<![A-Z])SZ\s*\[", tree, re.IGNORECASE)
    return len(moves) >= (1 if has_size and record.start.size == 8 else _TOO_MANY_FOR_COINCIDENCE)


def parse(text: str, notes: Notes, given: Board = USUAL) -> GameRecord:
    nodes = sgf_nodes.main_line(text, {**_DETAILS, "RU": ""} if _REVERSED in text else _DETAILS, notes)
    values = sgf_nodes.first_values(nodes)
    sgf_nodes.check_game(values, "2")
    board = _board_of(values, given)
    if "GM" not in values:
        notes.add("a game without GM was read as Reversi; --rules go reads it as Go")
    moves: list[int] = []
    colors: list[Color] = []
    discs: dict[int, str] = {}
    for node in nodes:
        for name in sgf_nodes.SET_UP:
            if name in node and moves:
                raise BadGameError(f"move {len(moves) + 1}: discs are set up in the middle of the game")
            discs |= {square: name for value in node.get(name, ()) for square in _points(value, board)}
        for name in node:
            if name in _COLORS:
                for value in node[name]:
                    moves.append(_move(value, len(moves) + 1, board))
                    colors.append(_COLORS[name])
    first = _COLORS.get(values.get("PL", "").strip().upper())
    if first is None:
        first = colors[0] if colors and discs else Color.BLACK
    black = sum(1 << square for square, name in discs.items() if name == "AB")
    white = sum(1 << square for square, name in discs.items() if name == "AW")
    start = Position(*((black, white) if discs else board.first_discs), first, board)
    record = replay(moves, start, colors)
    details = {detail: values[name] for name, detail in _DETAILS.items() if name in values}
    properties.take_details(record, {key: value for key, value in details.items() if value != _REVERSED})
    stated = values.get("RE", "").strip()
    lead = 0 if stated.upper() in ("0", "DRAW") else {"B+": 1, "W+": -1}.get(stated[:2].upper())
    apply_result(
        record, stated, lead, properties.cause_in(details, sgf_nodes.CAUSES.get(stated[2:3].upper())), notes
    )
    return record


def _board_of(values: Mapping[str, str], given: Board) -> Board:
    """`given` stands in for what the game does not say."""
    columns, _, rows = values.get("SZ", str(given.size)).strip().partition(":")
    if rows not in ("", columns) or columns not in map(str, SIZES):
        shape = f"{shorten(columns, 10)}x{shorten(rows or columns, 10)}"
        raise BadGameError(f"its board is {shape}; only even sizes from 4x4 to 16x16 are supported")
    is_reversed = re.search("anti|reversed|mis[eè]re", values.get("RU", ""), re.IGNORECASE)
    return board_of(int(columns), bool(is_reversed) or given.is_reversed)


def _move(value: str, number: int, board: Board) -> int:
    word = value.strip().lower()
    if word in ("", "tt"):
        return board.area
    if (
        len(word) == 2
        and word.isalpha()
        and (name := f"{word[0]}{ord(word[1]) - ord('a') + 1}") in board.numbers
    ):
        word = name
    return read_move(word, number, board)


def _points(value: str, board: Board) -> list[int]:
    """One square, or a rectangle such as `aa:bc`."""
    if not value.strip():
        return []
    try:
        corners = [_move(part, 0, board) for part in value.split(":", 1)]
    except BadGameError:
        corners = [board.area]
    if board.area in corners:
        raise BadGameError(f"its set-up names {shorten(value, 20)!r}, which is not a square")
    return sgf_nodes.rectangle(corners, board.size)


@cache
def _nodes(board: Board) -> dict[Color, list[str]]:
    return {color: [f";{letter}[{name}]" for name in board.names] for letter, color in _COLORS.items()}


def as_text(record: GameRecord, notes: Notes, marks: Mapping[int, Mapping[str, str]]) -> str:
    """One line, with squares as `f5` and no passes: the dialect that both Quarry and Edax read.

    `marks` are more properties for each move's node, and at 0 for the root. They replace a move's own details.
    """
    board = record.start.board
    details = sgf_nodes.root_values(record, _PROPERTIES, notes) | (
        {"RU": _REVERSED} if board.is_reversed else {}
    )
    parts = [
        f"(;GM[2]FF[4]CA[UTF-8]SZ[{board.size}]",
        sgf_nodes.written({**details, **marks.get(0, {})}, notes),
    ]
    if record.start != first_position(board):
        for name, discs in (("AB", record.start.black), ("AW", record.start.white)):
            if discs:
                parts.append(name + "".join(f"[{square}]" for square in board.squares_in(discs)))
        if record.start.empties == board.area:
            parts.append("AE[d4]")  # without any set-up, it would be read as the usual start
        parts.append(f"PL[{record.start.to_move[0].upper()}]")
    turns = [turn for turn in with_passes(record) if turn[1] != board.area]
    written = _nodes(board)
    nodes = [written[color][move] for color, move in turns]
    for ply in {number - 1 for number in marks if number} | record.thinking.keys():
        values = marks.get(ply + 1) or sgf_nodes.move_values(record, ply, turns[ply][0])
        nodes[ply] += sgf_nodes.written(values, notes)
    return f"{''.join(parts + nodes)})\n"


def write(records: Iterable[GameRecord], stream: BinaryIO, notes: Notes) -> None:
    for record in records:
        stream.write(as_text(record, notes, {}).encode())


def annotated_sgf(
    record: GameRecord, reviews: list[Review], mistakes: list[Review], options: list[Scored]
) -> str:
    """V is the score for Black, and BM marks a bad move."""
    marks: dict[int, dict[str, str]] = {}
    for entry in reviews:
        for_black = entry.played.score if entry.color is Color.BLACK else -entry.played.score
        marks[entry.number] = {"V": f"{for_black:zg}"}
    for entry in mistakes:
        marks[entry.number] |= {"BM": "1", "C": f"{entry} ({certainty(entry.is_exact)})."}
    if options:
        last = marks.setdefault(len(record.moves), {})
        last["C"] = f"{last.get('C', '')} Next: {', '.join(map(str, options))}.".strip()
    return as_text(record, Notes(), marks)
