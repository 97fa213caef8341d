"""A game of Othello Quest, as its site gives it in JSON. The first player is Black."""

from typing import Any

import msgspec

from outflank.games.records.record import BadGameError, Notes
from outflank.games.reversi.records.record import PASS, GameRecord, apply_result, read_move, replay
from outflank.games.terms import Color, Termination
from outflank.support.text import shorten

_LOSSES = {
    "LOSE:RESIGN": Termination.RESIGN,
    "LOSE:TIMEUP": Termination.TIME,
    "LOSE:DISCONNECT": Termination.CRASH,
}


class _Player(msgspec.Struct):
    id: str | None = None
    name: str | None = None
    rating: float | None = msgspec.field(default=None, name="oldR")


class _Entry(msgspec.Struct):
    move: str | None = msgspec.field(default=None, name="m")
    status: str = msgspec.field(default="", name="s")


class _Position(msgspec.Struct):
    moves: list[_Entry]
    start: Any = msgspec.field(default=None, name="startPos")


class _Game(msgspec.Struct):
    position: _Position
    players: tuple[_Player, _Player] = (_Player(), _Player())
    id: str = ""
    gtype: str = "reversi"
    created: str = ""


def is_game(value: dict[str, Any]) -> bool:
    return isinstance(value.get("position"), dict) and "moves" in value["position"]


def parse(value: dict[str, Any], notes: Notes) -> GameRecord:
    game = msgspec.convert(value, _Game)
    if not game.gtype.strip().lower().startswith("reversi"):
        raise BadGameError(f"it is a game of {shorten(game.gtype, 30)}, not of Othello")
    if game.position.start:
        raise BadGameError("it has a startPos, and Othello Quest's games are read only from the usual start")
    entries = game.position.moves
    if any(entry.move is None and not entry.status for entry in entries):
        raise BadGameError('each of its moves needs a square as "m", or a status as "s"')
    words = [entry.move for entry in entries if entry.move is not None]
    record = replay(
        [PASS if word == "-" else read_move(word, number) for number, word in enumerate(words, 1)]
    )
    record.id = game.id
    record.black, record.white = (player.name or player.id or "" for player in game.players)
    for color, player in zip(Color, game.players, strict=True):
        if player.rating is not None:
            record.tags[f"{color}_rating"] = f"{player.rating:.0f}"
    if game.created:
        record.tags["date"] = game.created
    # A last entry without a move is the turn of the side that gave up.
    if entries and entries[-1].move is None and entries[-1].status in _LOSSES:
        status = entries[-1].status
        is_blacks_turn = len(words) % 2 == 0
        lead = -1 if is_blacks_turn else 1
        apply_result(record, status, lead, _LOSSES[status], notes)
    return record
