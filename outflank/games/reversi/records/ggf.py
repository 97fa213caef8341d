"""GGF, from the Generic Game Server, NBoard and Edax."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import BinaryIO

from outflank.games.records import properties
from outflank.games.records.record import THINKING, BadGameError, MoveDetails, Notes
from outflank.games.records.splitting import trees
from outflank.games.reversi import Position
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
from outflank.games.terms import Color, Termination
from outflank.support.text import shorten

# NBoard and NTest fail on a tag that they do not know, and on a value that is not of the tag's form.
_ANY, _NUMBER = re.compile(".*", re.DOTALL), re.compile(r"-?\d+(\.\d+)?")
_CLOCK = re.compile(r"\d+(:\d+){0,2}(/(\d+(:\d+){0,2})?){0,2}")
_TAGS = {
    "site": ("PC", _ANY),
    "date": ("DT", _ANY),
    "black": ("PB", _ANY),
    "white": ("PW", _ANY),
    "black_rating": ("RB", _NUMBER),
    "white_rating": ("RW", _NUMBER),
    "time_control": ("TI", _CLOCK),
    "black_clock": ("TB", _CLOCK),
    "white_clock": ("TW", _CLOCK),
    "ggs_type": ("TY", re.compile(r"s?\d\d?(a|b|w|r\d+)*")),
}
# Every other detail goes in a comment of its own, as in CO[event: Spring]. So does komi, on which NBoard fails.
_IN_A_COMMENT = re.compile(r"([a-z][a-z\d_]{0,39}): (.*)", re.DOTALL)
_ONLY_READ = {"EV": "event", "ID": "id", "KM": "komi", "KB": "black_bid", "KW": "white_bid"}
_DETAILS = {name: detail for detail, (name, _) in _TAGS.items()} | _ONLY_READ | properties.OLD_NAMES
_LONGEST_VALUE_BYTES = 255  # Edax's limit
_COLORS = {"B": Color.BLACK, "W": Color.WHITE}
_UNDERSTOOD = {*_DETAILS, "RE", "GM", "BO", "CO"}
_CAUSES = {"r": Termination.RESIGN, "t": Termination.TIME, "l": Termination.CRASH}
_PROPERTY = re.compile(r"([A-Za-z]++)\s*+\[([^\]]*+)\]")
_GAME = re.compile(rf"\(\s*+;(?:\s*+{_PROPERTY.pattern})*+\s*+;?\s*+\)")
_RESULT = re.compile(r"\s*([+-]?\d{1,3}(?:\.\d*)?)(?::(\w))?\s*")


def split(text: str) -> Iterator[str]:
    return trees(text, is_sgf=False)


def parse(text: str, notes: Notes, given: Board = USUAL) -> GameRecord:
    if not _GAME.fullmatch(text):
        raise BadGameError("it is not valid GGF: a game is (; then NAME[value] pairs, then ;)")
    pairs = _pairs_in(text)
    values = {name: value for name, value in pairs if name not in _COLORS}
    played = _moves_among(pairs)
    board = _board_of(values, given)
    if values.get("TY") == _type_of(board):
        del values["TY"]
    if unread := sorted(set(values) - _UNDERSTOOD):
        notes.add(f"these GGF tags were not read: {shorten(', '.join(unread), 80)}")
    if any(value.partition("/")[2].strip("/") for _, value in played):
        notes.add("the evaluations and times of single moves were not read")
    moves = [read_move(value.partition("/")[0], number, board) for number, (_, value) in enumerate(played, 1)]
    record = replay(moves, _start(values.get("BO"), board), [color for color, _ in played])
    details = {detail: values[name] for name, detail in _DETAILS.items() if name in values}
    for comment in (value for name, value in pairs if name == "CO"):
        if named := _IN_A_COMMENT.fullmatch(comment):
            details.setdefault(named[1], named[2])
        else:
            details.setdefault("comment", comment)
    properties.take_details(record, details)
    # Edax writes -127 for an unfinished game.
    if (result := _RESULT.fullmatch(values.get("RE", ""))) and float(result[1]) != -127:
        cause = properties.cause_in(details, _CAUSES.get((result[2] or "").lower()))
        apply_result(record, values["RE"], float(result[1]), cause, notes)
    return record


def written_moves(text: str) -> list[tuple[Color, str]]:
    """Each move of a valid game as it stands there, with its evaluation and its time, and who made it."""
    return _moves_among(_pairs_in(text))


def _pairs_in(text: str) -> list[tuple[str, str]]:
    return [(name.upper(), value) for name, value in _PROPERTY.findall(text)]


def _moves_among(pairs: list[tuple[str, str]]) -> list[tuple[Color, str]]:
    return [(_COLORS[name], value) for name, value in pairs if name in _COLORS]


def _type_of(board: Board) -> str:
    return f"{board.size}{'a' if board.is_reversed else ''}"


def _board_of(values: dict[str, str], given: Board) -> Board:
    """`given` stands in for what the game does not say."""
    game = values.get("GM", "othello").strip()
    if game.lower() not in ("othello", "reversi"):
        raise BadGameError(f"it is a game of {shorten(game, 30)}, not of Othello")
    kind = values.get("TY", "").lower()
    stated = (re.match(r"\s*[a-z]*(\d{1,4})", text) for text in (values.get("BO", ""), kind))
    sizes = [int(found[1]) for found in stated if found] or [given.size]
    for size in sizes:
        if size not in SIZES:
            board = "the octagonal Octo board" if size == 88 else f"{size}x{size}"
            raise BadGameError(f"its board is {board}; only even sizes from 4x4 to 16x16 are supported")
    if len(set(sizes)) > 1:
        raise BadGameError(f"its BO has the size {sizes[0]}, and its TY the size {sizes[1]}")
    return board_of(sizes[0], "a" in kind if kind else given.is_reversed)


def _start(text: str | None, board: Board) -> Position:
    if text is None:
        return first_position(board)
    try:
        squares = text.strip().removeprefix(str(board.size)).replace("*", "X")
        return Position.parse(squares, board.is_reversed, size=board.size)
    except ValueError:
        raise BadGameError(
            f"its BO is not {board.size}, then {board.area} squares of *, O or -, then the side to move"
        ) from None


def _result(record: GameRecord) -> str:
    if record.termination is Termination.UNFINISHED:
        return "?"
    if record.margin is None:
        # NBoard reads `l`, for a player who left, as an adjourned game without a winner.
        cause = "t" if record.termination is Termination.TIME else "r"
        return f"{'+' if record.winner is Color.BLACK else '-'}{record.start.board.area}.000:{cause}"
    komi = _RESULT.fullmatch(record.tags.get("komi", ""))
    return f"{record.margin - (float(komi[1]) if komi else 0):+.3f}"


def _header(record: GameRecord, notes: Notes) -> str:
    pairs, held = [("GM", "Othello")], ["names", THINKING]
    for detail, value in properties.details_of(record).items():
        name, form = _TAGS.get(detail, ("", None))
        comment = f"{detail}: {value}"
        if form and form.fullmatch(value):
            pairs.append((name, value))
        elif _IN_A_COMMENT.fullmatch(comment):
            pairs.append(("CO", comment))
        else:
            continue
        held.append(detail)
    notes.lacks("GGF", record, held)
    if any("]" in value for _, value in pairs):
        notes.add("GGF cannot hold ] in names and tags; it became )")
    if any(len(value.encode()) > _LONGEST_VALUE_BYTES for _, value in pairs):
        notes.add(f"GGF values were cut to the {_LONGEST_VALUE_BYTES} bytes that Edax takes")
    if "TY" not in dict(pairs):
        pairs.append(("TY", _type_of(record.start.board)))
    pairs += [("RE", _result(record)), ("BO", f"{record.start.size} {str(record.start).replace('X', '*')}")]
    return "(;" + "".join(f"{name}[{_fitted(value, notes)}]" for name, value in pairs)


def _fitted(value: str, notes: Notes) -> str:
    data = properties.on_one_line(value, "GGF", notes).replace("]", ")").encode()
    return data[:_LONGEST_VALUE_BYTES].decode(errors="ignore")


def turns_of(record: GameRecord, to_move: Color | None = None) -> list[tuple[Color, int]]:
    """With `to_move`, they end with a pass if that side is to move because of one."""
    turns = with_passes(record)
    following = turns[-1][0].opponent if turns else record.start.to_move
    return [*turns, (following, record.start.board.area)] if to_move is following.opponent else turns


@cache
def _move_names(board: Board) -> dict[Color, list[str]]:
    return {
        color: [f"{letter}[{name.upper()}" for name in (*board.names, "pa")]
        for letter, color in _COLORS.items()
    }


def as_text(
    record: GameRecord, notes: Notes, turns: Sequence[tuple[Color, int]], remarks: Mapping[int, str]
) -> str:
    """`remarks` has the `/evaluation/time` of some of the turns, by their index."""
    names = _move_names(record.start.board)
    moves = [f"{names[color][move]}{remarks.get(at, '')}]" for at, (color, move) in enumerate(turns)]
    return f"{_header(record, notes)}{''.join(moves)};)"


def write(records: Iterable[GameRecord], stream: BinaryIO, notes: Notes) -> None:
    for record in records:
        turns = turns_of(record)
        places = (
            [at for at, (_, move) in enumerate(turns) if move != record.start.board.area]
            if record.thinking
            else []
        )
        remarks = {places[ply]: _remark(details) for ply, details in record.thinking.items()}
        if any(details.depth or details.nodes or details.line for details in record.thinking.values()):
            notes.add("GGF holds the score and time of a move, but not its depth, nodes or line")
        stream.write(f"{as_text(record, notes, turns, remarks)}\n".encode())


def _remark(details: MoveDetails) -> str:
    score = "" if details.score is None else f"{round(details.score, 2):z.6g}"
    seconds = "" if details.seconds is None else f"{details.seconds:.3f}"
    return f"/{score}/{seconds}".rstrip("/")
