"""GGF, from the Generic Game Server, NBoard and Edax."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO, TextIO

from outflank.records import properties
from outflank.records.record import BadGameError, GameRecord, Notes
from outflank.records.replay import PASS, apply_result, read_move, replay, with_passes
from outflank.records.splitting import trees
from outflank.rules import START, Color, Position, Termination
from outflank.rules.square import NAMES
from outflank.text import shorten

_TAGS = {
    "event": "EV", "site": "PC", "date": "DT", "black_rating": "RB", "white_rating": "RW", "time_control": "TI",
    "black_clock": "TB", "white_clock": "TW", "komi": "KM", "black_bid": "KB", "white_bid": "KW",
    "ggs_type": "TY", "reason": "REASON",
}  # fmt: skip
_COLORS = {"B": Color.BLACK, "W": Color.WHITE}
_UNDERSTOOD = {*_TAGS.values(), properties.CAUSE, *["PB", "PW", "ID", "RE", "GM", "BO"]}
_CAUSES = {"r": Termination.RESIGN, "t": Termination.TIME, "l": Termination.CRASH}
_PROPERTY = re.compile(r"([A-Za-z]++)\s*+\[([^\]]*+)\]")
_GAME = re.compile(rf"\(\s*+;(?:\s*+{_PROPERTY.pattern})*+\s*+;?\s*+\)")
_RESULT = re.compile(r"\s*([+-]?\d{1,3}(?:\.\d*)?)(?::(\w))?\s*")


def split(text: TextIO) -> Iterator[str]:
    return trees(text, is_sgf=False)


def parse(text: str, notes: Notes) -> GameRecord:
    if not _GAME.fullmatch(text):
        raise BadGameError("it is not valid GGF: a game is (; then NAME[value] pairs, then ;)")
    pairs = [(name.upper(), value) for name, value in _PROPERTY.findall(text)]
    values = {name: value for name, value in pairs if name not in _COLORS}
    played = [(_COLORS[name], value) for name, value in pairs if name in _COLORS]
    _check_kind(values)
    if values.get("TY") == "8":
        del values["TY"]
    if unread := sorted(set(values) - _UNDERSTOOD):
        notes.add(f"these GGF tags were not read: {shorten(', '.join(unread), 80)}")
    if any(value.partition("/")[2].strip("/") for _, value in played):
        notes.add("the evaluations and times of single moves were not read")
    moves = [read_move(value.partition("/")[0], number) for number, (_, value) in enumerate(played, 1)]
    record = replay(moves, _board(values.get("BO")), [color for color, _ in played])
    properties.take_details(record, values, "ID", _TAGS)
    # Edax writes -127 for an unfinished game.
    if (result := _RESULT.fullmatch(values.get("RE", ""))) and float(result[1]) != -127:
        cause = properties.cause_in(values, _CAUSES.get((result[2] or "").lower()))
        apply_result(record, values["RE"], float(result[1]), cause, notes)
    return record


def _check_kind(values: dict[str, str]) -> None:
    if (game := values.get("GM", "othello").strip()).lower() not in ("othello", "reversi"):
        raise BadGameError(f"it is a game of {shorten(game, 30)}, not of Othello")
    kind = values.get("TY", "").lower()
    for stated in (values.get("BO", ""), kind):
        if (size := re.match(r"\s*[a-z]*(\d{1,4})", stated)) and size[1] != "8":
            board = "the octagonal Octo board" if size[1] == "88" else f"{size[1]}x{size[1]}"
            raise BadGameError(f"its board is {board}; only 8x8 boards are supported")
    if "a" in kind:
        raise BadGameError("it is anti-Othello, where the fewest discs win; that variant is not supported")


def _board(text: str | None) -> Position:
    try:
        return START if text is None else Position.parse(text.strip().removeprefix("8").replace("*", "X"))
    except ValueError:
        raise BadGameError("its BO is not 8, then 64 squares of *, O or -, then the side to move") from None


def _result(record: GameRecord) -> str:
    if record.termination is Termination.UNFINISHED:
        return "?"
    if record.margin is None:
        cause = next((letter for letter, how in _CAUSES.items() if how is record.termination), "l")
        return f"{'+' if record.winner is Color.BLACK else '-'}64.000:{cause}"
    komi = _RESULT.fullmatch(record.tags.get("komi", ""))
    return f"{record.margin - (float(komi[1]) if komi else 0):+.3f}"


def as_text(record: GameRecord, notes: Notes, to_move: Color | None = None) -> str:
    """With `to_move`, a pass after the last move is written too, if that side is to move because of one."""
    turns = with_passes(record)
    following = turns[-1][0].opponent if turns else record.start.to_move
    turns += [(following, PASS)] * (to_move is following.opponent)
    details = properties.details_of(record, "GGF", "ID", _TAGS, notes)
    if any("]" in value for value in details.values()):
        notes.add("GGF cannot hold ] in names and tags; it became )")
    parts = [
        f"{name}[{properties.on_one_line(value, 'GGF', notes).replace(']', ')')}]"
        for name, value in details.items()
    ]
    parts += [
        "TY[8]" * ("TY" not in details),
        f"RE[{_result(record)}]",
        f"BO[8 {str(record.start).replace('X', '*')}]",
    ]
    parts += [f"{color[0].upper()}[{'PA' if move == PASS else NAMES[move].upper()}]" for color, move in turns]
    return f"(;GM[Othello]{''.join(parts)};)"


def write(records: Iterable[GameRecord], stream: BinaryIO, notes: Notes) -> None:
    for record in records:
        stream.write(f"{as_text(record, notes)}\n".encode())
