"""WTHOR, the French Othello Federation's binary database."""

import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import BinaryIO, NamedTuple

from outflank.games.records.record import BadGameError, Notes
from outflank.games.reversi import START, Game
from outflank.games.reversi.records.record import GameRecord, replay
from outflank.games.reversi.symmetry import opening_with_f5
from outflank.games.terms import Color, IllegalMoveError
from outflank.support.errors import OutflankError
from outflank.support.files import open_binary, replacing

_HEADER = struct.Struct("<4BIHH4B")
_MOST_NAMES = 0xFFFF
_GAME = struct.Struct("<3H2B60s")
_CODES = bytes(10 * (square // 8 + 1) + square % 8 + 1 for square in range(64))
_NO_SQUARE = 255
_TO_SQUARES = bytes(_CODES.index(code) if code in _CODES else _NO_SQUARE for code in range(256))
_TO_CODES = _CODES.ljust(256)
_PERFECT = re.compile(r"(\d\d?) discs from (\d\d?) empties")
# With one empty square left, perfect play is the game itself. It stands for "not solved".
_UNSOLVED = 1


class Header(NamedTuple):
    """The first 16 bytes of every WTHOR file, without the date of writing.

    A file counts either `games` or `names`. `size` is the board's, where 0 means 8. `solved_at` is the number of
    empty squares from which the games' perfect scores were worked out.
    """

    games: int = 0
    names: int = 0
    year: int = 0
    size: int = 0
    solitaires: int = 0
    solved_at: int = 0

    @staticmethod
    def unpack(data: bytes) -> "Header":
        return Header(*_HEADER.unpack(data[: _HEADER.size])[4:10])

    def pack(self) -> bytes:
        today = date.today()
        return _HEADER.pack(*divmod(today.year, 100), today.month, today.day, *self, 0)


class NameTable:
    """The names of players or of tournaments, which games refer to by number. `save` writes any that were added.

    Entry 0 stands for no name. New names only go at the end, so other files' numbers stay right.
    """

    def __init__(self, folder: Path, file_name: str, width: int) -> None:
        found = sorted(path for path in folder.glob("[Ww]*") if path.name.upper() == file_name)
        self.path = found[0] if found else folder / file_name
        self._width = width
        self._entries = [b"???".ljust(width, b"\0")]
        if found:
            with open_binary(self.path) as stream:
                data = stream.read(_HEADER.size + width * (_MOST_NAMES + 1))[_HEADER.size :]
            if not data or len(data) % width:
                raise OutflankError(f"{self.path} is not a WTHOR table of names, or it is damaged")
            self._entries = [data[at : at + width] for at in range(0, len(data), width)]
        self.exists, self._stored = bool(found), len(self._entries)
        self.names = ["", *(entry.partition(b"\0")[0].decode("latin-1") for entry in self._entries[1:])]
        self._numbers: dict[str, int] = {}
        for number, name in enumerate(self.names):
            self._numbers.setdefault(name, number)

    def number_for(self, name: str, notes: Notes) -> int:
        entry = name.replace("\0", " ").encode("latin-1", "replace")[: self._width - 1]
        if (fitted := entry.decode("latin-1")) != name:
            notes.add(
                f"{self.path.name} holds {self._width - 1} Latin-1 characters of a name; the rest was cut"
            )
        if fitted not in self._numbers:
            if len(self.names) == _MOST_NAMES:
                notes.add(f"{self.path.name} is full, so names were left out")
                return 0
            self._numbers[fitted] = len(self.names)
            self.names.append(fitted)
            self._entries.append(entry.ljust(self._width, b"\0"))
        return self._numbers[fitted]

    def save(self, notes: Notes) -> None:
        if len(self._entries) > self._stored:
            with replacing(self.path) as stream:
                stream.write(Header(names=len(self._entries)).pack() + b"".join(self._entries))
            notes.say(f"names were added to {self.path}, which must stay beside the games")


def _tables_beside(path: Path) -> tuple[NameTable, NameTable]:
    """Players, and tournaments."""
    return NameTable(path.parent, "WTHOR.JOU", 20), NameTable(path.parent, "WTHOR.TRN", 26)


class Entry(NamedTuple):
    """One game's bytes, with the file's header and the tables of names that `parse` needs to read them."""

    data: bytes
    header: Header
    players: NameTable
    events: NameTable


def looks_like(head: bytes) -> bool:
    """WTHOR has no magic number, but it begins with the date on which it was written."""
    if len(head) < _HEADER.size:
        return False
    century, _, month, day = head[:4]
    games = int.from_bytes(head[4:8], "little")
    return century in (19, 20) and month <= 12 and day <= 31 and games < 2**24


def split(stream: BinaryIO, path: Path) -> Iterator[Entry]:
    """A file that is cut short ends with an entry that `parse` refuses."""
    data = stream.read(_HEADER.size)
    if len(data) < _HEADER.size:
        raise OutflankError("it is too short to be a WTHOR file")
    header = Header.unpack(data)
    if header.size == 10:
        raise OutflankError("its boards are 10x10; only 8x8 boards are supported")
    if header.size not in (0, 8) or header.solitaires or (header.names and not header.games):
        raise OutflankError("it is not a WTHOR file of games")
    players, events = _tables_beside(path)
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
    players, events = _tables_beside(path)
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
