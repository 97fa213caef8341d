"""SGF with GM[2], as Quarry, Edax, Cassio and OthelloTk write it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO

from sgfmill import sgf_grammar

from outflank.games.records.notes import BadGameError, Notes
from outflank.games.records.splitting import trees
from outflank.games.reversi import START, Position
from outflank.games.reversi.records import properties
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.records.replay import PASS, apply_result, read_move, replay, with_passes
from outflank.games.reversi.square import NAMES, squares_in
from outflank.games.terms import Color, Termination
from outflank.support.text import shorten

# Edax loses the moves after a property of more than two letters. XR and XC are our own.
_PROPERTIES = {
    "black": "PB",
    "white": "PW",
    "id": "GN",
    "event": "EV",
    "site": "PC",
    "date": "DT",
    "round": "RO",
    "black_rating": "BR",
    "white_rating": "WR",
    "time_control": "TM",
    "komi": "KM",
    "comment": "GC",
    "reason": "XR",
    properties.CAUSE: "XC",
}
_DETAILS = {name: detail for detail, name in _PROPERTIES.items()} | properties.OLD_NAMES
_COLORS = {"B": Color.BLACK, "W": Color.WHITE}
_SET_UP = ("AB", "AW", "AE")
_UNDERSTOOD = {*_DETAILS, *_COLORS, *_SET_UP, "RE", "PL", "GM", "FF", "SZ", "CA", "AP"}
_NODES = {color: [f";{letter}[{name}]" for name in NAMES] for letter, color in _COLORS.items()}
_CAUSES = {"R": Termination.RESIGN, "T": Termination.TIME, "F": Termination.CRASH}
_OTHER_GAMES = {"1": "Go", "3": "chess", "4": "Gomoku", "6": "backgammon", "11": "Hex"}
_VALUE_OR_SMALL_NAME = re.compile(r"\[(?:[^\\\]]++|\\.?)*+\]?|(?<![A-Za-z])([a-z]++)(?=\s*+\[)", re.DOTALL)


def split(text: str) -> Iterator[str]:
    return trees(text, is_sgf=True)


def _main_line(text: str, notes: Notes) -> list[dict[str, list[str]]]:
    text = _VALUE_OR_SMALL_NAME.sub(lambda match: match[1].upper() if match[1] else match[0], text)
    try:
        tree = sgf_grammar.parse_sgf_game(text.encode())
    except ValueError as error:
        raise BadGameError(f"it is not valid SGF: {error}") from None
    nodes, has_variations = list(tree.sequence), False
    while tree.children:
        has_variations |= len(tree.children) > 1
        tree = tree.children[0]
        nodes += tree.sequence
    if has_variations:
        notes.add("only the main line was read, without its variations")
    if unread := sorted({name for node in nodes for name in node} - _UNDERSTOOD):
        notes.add(f"these SGF properties were not read: {shorten(', '.join(unread), 80)}")
    return [
        {name: [sgf_grammar.text_value(value).decode() for value in values] for name, values in node.items()}
        for node in nodes
    ]


def parse(text: str, notes: Notes) -> GameRecord:
    nodes = _main_line(text, notes)
    values = {name: found[0] for node in reversed(nodes) for name, found in node.items()}
    if (game := values.get("GM", "2").strip()) != "2":
        raise BadGameError(
            f"it is a game of {_OTHER_GAMES.get(game, f'kind GM[{shorten(game, 20)}]')}, not of Othello"
        )
    if (size := values.get("SZ", "8").strip()) not in ("8", "8:8"):
        size = shorten(size, 10)
        raise BadGameError(f"its board is {size}x{size}; only 8x8 boards are supported")
    moves: list[int] = []
    colors: list[Color] = []
    discs: dict[int, str] = {}
    for node in nodes:
        for name in _SET_UP:
            if name in node and moves:
                raise BadGameError(f"move {len(moves) + 1}: discs are set up in the middle of the game")
            discs |= {square: name for value in node.get(name, ()) for square in _points(value)}
        for name in node:
            if name in _COLORS:
                for value in node[name]:
                    moves.append(_move(value, len(moves) + 1))
                    colors.append(_COLORS[name])
    first = _COLORS.get(values.get("PL", "").strip().upper())
    if first is None:
        first = colors[0] if colors and discs else Color.BLACK
    black = sum(1 << square for square, name in discs.items() if name == "AB")
    white = sum(1 << square for square, name in discs.items() if name == "AW")
    start = Position(black, white, first) if discs else Position(to_move=first)
    record = replay(moves, start, colors)
    details = {detail: values[name] for name, detail in _DETAILS.items() if name in values}
    properties.take_details(record, details)
    stated = values.get("RE", "").strip()
    lead = {"B+": 1, "W+": -1, "0": 0, "DR": 0}.get(stated[:2].upper())
    apply_result(record, stated, lead, properties.cause_in(details, _CAUSES.get(stated[2:3].upper())), notes)
    return record


def _move(value: str, number: int) -> int:
    word = value.strip().lower()
    if word in ("", "tt"):
        return PASS
    if re.fullmatch(r"[a-h]{2}", word):
        word = f"{word[0]}{ord(word[1]) - ord('a') + 1}"
    return read_move(word, number)


def _points(value: str) -> list[int]:
    """One square, or a rectangle such as `aa:bc`."""
    if not value.strip():
        return []
    try:
        corners = [_move(part, 0) for part in value.split(":", 1)]
    except BadGameError:
        corners = [PASS]
    if PASS in corners:
        raise BadGameError(f"its set-up names {shorten(value, 20)!r}, which is not a square")
    rows, columns = sorted(square // 8 for square in corners), sorted(square % 8 for square in corners)
    return [
        8 * row + column
        for row in range(rows[0], rows[-1] + 1)
        for column in range(columns[0], columns[-1] + 1)
    ]


def _result(record: GameRecord) -> str:
    if record.winner is None:
        return "0" if record.termination is Termination.NORMAL else "Void"
    cause = next((letter for letter, how in _CAUSES.items() if how is record.termination), "F")
    return f"{record.winner[0].upper()}+{cause if record.margin is None else abs(record.margin)}"


def _written(values: Mapping[str, str], notes: Notes) -> str:
    lines = {name: properties.on_one_line(value, "SGF", notes) for name, value in values.items()}
    return "".join(
        f"{name}[{sgf_grammar.escape_text(line.encode()).decode()}]" for name, line in lines.items()
    )


def as_text(record: GameRecord, notes: Notes, marks: Mapping[int, Mapping[str, str]]) -> str:
    """One line, with squares as `f5` and no passes: the dialect that both Quarry and Edax read.

    `marks` are more properties for each move's node, and at 0 for the root.
    """
    notes.lacks("SGF", record, held=("names", *_PROPERTIES))
    known = properties.details_of(record)
    details = {name: known[detail] for detail, name in _PROPERTIES.items() if detail in known}
    details["RE"] = _result(record)
    parts = ["(;GM[2]FF[4]CA[UTF-8]SZ[8]", _written({**details, **marks.get(0, {})}, notes)]
    if record.start != START:
        for name, discs in (("AB", record.start.black), ("AW", record.start.white)):
            if discs:
                parts.append(name + "".join(f"[{square}]" for square in squares_in(discs)))
        if record.start.empties == 64:
            parts.append("AE[d4]")  # without any set-up, it would be read as the usual start
        parts.append(f"PL[{record.start.to_move[0].upper()}]")
    nodes = [_NODES[color][move] for color, move in with_passes(record) if move != PASS]
    for number in marks.keys() - {0}:
        nodes[number - 1] += _written(marks[number], notes)
    return f"{''.join(parts + nodes)})\n"


def write(records: Iterable[GameRecord], stream: BinaryIO, notes: Notes) -> None:
    for record in records:
        stream.write(as_text(record, notes, {}).encode())
