"""WTHOR, the French Othello Federation's binary database."""

import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from outflank.games.records.notes import BadGameError, Notes
from outflank.games.reversi import START, Game
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.records.replay import replay
from outflank.games.reversi.records.wthor_names import HEADER, Header, NameTable, tables_beside
from outflank.games.reversi.symmetry import opening_with_f5
from outflank.games.terms import Color, IllegalMoveError
from outflank.support.errors import OutflankError

_GAME = struct.Struct("<3H2B60s")
_CODES = bytes(10 * (square // 8 + 1) + square % 8 + 1 for square in range(64))
_NO_SQUARE = 255
_TO_SQUARES = bytes(_CODES.index(code) if code in _CODES else _NO_SQUARE for code in range(256))
_TO_CODES = _CODES.ljust(256)
_PERFECT = re.compile(r"(\d\d?) discs from (\d\d?) empties")
# With one empty square left, perfect play is the game itself. It stands for "not solved".
_UNSOLVED = 1


class Entry(NamedTuple):
    """One game's bytes, with the file's header and the tables of names that `parse` needs to read them."""

    data: bytes
    header: Header
    players: NameTable
    events: NameTable


def looks_like(head: bytes) -> bool:
    """WTHOR has no magic number, but it begins with the date on which it was written."""
    if len(head) < HEADER.size:
        return False
    century, _, month, day = head[:4]
    games = int.from_bytes(head[4:8], "little")
    return century in (19, 20) and month <= 12 and day <= 31 and games < 2**24


def split(stream: BinaryIO, path: Path) -> Iterator[Entry]:
    data = stream.read(HEADER.size)
    if len(data) < HEADER.size:
        raise OutflankError("it is too short to be a WTHOR file")
    header = Header.unpack(data)
    if header.size == 10:
        raise OutflankError("its boards are 10x10; only 8x8 boards are supported")
    if header.size not in (0, 8) or header.solitaires or (header.names and not header.games):
        raise OutflankError("it is not a WTHOR file of games")
    players, events = tables_beside(path)
    count = 0
    while data := stream.read(_GAME.size):
        count += 1
        yield Entry(data, header, players, events)
    if count < header.games:
        yield Entry(b"", header, players, events)


def parse(entry: Entry, notes: Notes) -> GameRecord:
    header = entry.header
    if len(entry.data) < _GAME.size:
        raise BadGameError(f"the file is cut short; its header promises {header.games:,} games")
    event, black, white, score, perfect, codes = _GAME.unpack(entry.data)
    moves = codes.rstrip(b"\0").translate(_TO_SQUARES)
    if (at := moves.find(_NO_SQUARE)) >= 0:
        raise BadGameError(f"move {at + 1}: {codes[at]} is not the code of a square")
    record = replay(moves)
    record.black, record.white = _name(entry.players, black, notes), _name(entry.players, white, notes)
    if name := _name(entry.events, event, notes):
        record.tags["event"] = name
    if header.year:
        record.tags["date"] = str(header.year)
    if header.solved_at != _UNSOLVED:
        record.tags["perfect_score"] = f"{perfect} discs from {header.solved_at or 22} empties"
    if record.margin is None:
        record.tags["stated_result"] = f"{score}-{64 - score}"
    elif record.margin != 2 * score - 64:
        notes.add("the recorded score differs from the board's, which was kept")
    return record


def _name(table: NameTable, number: int, notes: Notes) -> str:
    if number < len(table.names):
        return table.names[number]
    cause = "is older than the games" if table.exists else "is not beside the games"
    notes.add(f"{table.path.name} {cause}, so names were read as their numbers")
    return f"#{number}"


def problem_with(record: GameRecord) -> str | None:
    return None if record.start == START else "WTHOR cannot hold a set-up position"


def _score(record: GameRecord) -> int:
    if record.margin is not None:
        return 32 + record.margin // 2
    if record.winner:
        return 64 if record.winner is Color.BLACK else 0
    stated = re.fullmatch(r"(\d\d?)-(\d\d?)", record.tags.get("stated_result", ""))
    if stated and int(stated[1]) + int(stated[2]) == 64:
        return int(stated[1])
    game = Game()
    with suppress(IllegalMoveError):  # a language model's raw game counts as far as it is legal
        for move in record.moves:
            game.play(move)
    return game.position.count(Color.BLACK)


def write(records: Iterable[GameRecord], stream: BinaryIO, path: Path, notes: Notes) -> None:
    """The header has one year and one depth of solving, so the first game's stand for all."""
    players, events = tables_beside(path)
    header = Header(size=8, solved_at=_UNSOLVED)
    stream.write(header.pack())
    count = 0
    for count, record in enumerate(records, 1):
        date = record.tags.get("date", "")
        perfect = _PERFECT.fullmatch(record.tags.get("perfect_score", ""))
        if count == 1:
            year = re.match(r"(19|20)\d\d", date)
            header = header._replace(
                year=int(year[0]) if year else 0, solved_at=int(perfect[2]) if perfect else _UNSOLVED
            )
        score, moves = _score(record), opening_with_f5(record.moves)
        held = {
            "date": date == str(header.year),
            "perfect_score": perfect and int(perfect[2]) == header.solved_at,
            "stated_result": record.tags.get("stated_result") == f"{score}-{64 - score}",
        }
        notes.lacks("WTHOR", record, held=["names", "event", *(tag for tag in held if held[tag])])
        if moves != record.moves:
            notes.add("WTHOR games open with f5, so the board was turned or mirrored")
        if record.was_given_up:
            notes.add(
                "WTHOR cannot hold a forfeit or a resignation; it became an unfinished game scored 64-0"
            )
        numbers = [events.number_for(record.tags.get("event", ""), notes)]
        numbers += [players.number_for(name, notes) for name in (record.black, record.white)]
        solved = int(perfect[1]) if perfect and held["perfect_score"] else score
        stream.write(_GAME.pack(*numbers, score, solved, moves.translate(_TO_CODES)))
    stream.seek(0)
    stream.write(header._replace(games=count).pack())
    players.save(notes)
    events.save(notes)
