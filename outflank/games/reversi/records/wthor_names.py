"""WTHOR's header, and the tables of players and tournaments that lie beside its game files."""

import struct
from datetime import date
from pathlib import Path
from typing import NamedTuple

from outflank.games.records.notes import Notes
from outflank.support.errors import OutflankError
from outflank.support.files import open_binary, replacing

HEADER = struct.Struct("<4BIHH4B")
_MOST_NAMES = 0xFFFF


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
        return Header(*HEADER.unpack(data[: HEADER.size])[4:10])

    def pack(self) -> bytes:
        today = date.today()
        return HEADER.pack(*divmod(today.year, 100), today.month, today.day, *self, 0)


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
                data = stream.read(HEADER.size + width * (_MOST_NAMES + 1))[HEADER.size :]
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


def tables_beside(path: Path) -> tuple[NameTable, NameTable]:
    """Players, and tournaments."""
    return NameTable(path.parent, "WTHOR.JOU", 20), NameTable(path.parent, "WTHOR.TRN", 26)
