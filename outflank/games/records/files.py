"""Reading and writing games of any kind. Each built-in game lists its own file formats in a `GameFiles`."""

import io
import os
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, NamedTuple, TypeAlias

from outflank.games.records import jsonl
from outflank.games.records.reading import OnBad, records_in_text, text_in
from outflank.games.records.record import Notes, Record
from outflank.games.registry import default_rules, open_rules
from outflank.games.rules import Moves, Rules
from outflank.games.spec import DEFAULT_RULES, GO, LARGE_REVERSI, SMALL_REVERSI, TWENTY48
from outflank.support.errors import OutflankError, unknown
from outflank.support.files import open_binary, replacing

Numbered: TypeAlias = Iterator[tuple[int, Record]]
"""Games, each with its number in the file."""

# They are named and not imported, since most commands need those of one game at most.
_FILES_OF_A_GAME = {
    TWENTY48: "outflank.games.twenty48.files:Twenty48Files",
    GO: "outflank.games.go.files:GoFiles",
    DEFAULT_RULES: "outflank.games.reversi.records.files:ReversiFiles",
}
_FILES_BY_KIND = _FILES_OF_A_GAME | {
    SMALL_REVERSI: "outflank.games.reversi.records.files:OtherBoardFiles",
    LARGE_REVERSI: "outflank.games.reversi.records.files:OtherBoardFiles",
}


class Reading(NamedTuple):
    """How a file is read. A bad game is an error, unless `on_bad` is there to hear of it."""

    rules: Rules
    """They stand in for what a game does not say."""
    notes: Notes
    on_bad: OnBad | None = None
    encoding: str | None = None


class Writer(NamedTuple):
    """How one format is written, and why it cannot hold some game."""

    write: Callable[[Iterable[Any], BinaryIO, Notes, Path], None]
    problem_with: Callable[[Any], str | None] = lambda record: None

    @classmethod
    def of(cls, write: Callable[[Iterable[Any], BinaryIO, Notes], None], **more: Any) -> "Writer":
        """For a format that is all in one file, and so needs no path."""
        return cls(lambda records, stream, notes, path: write(records, stream, notes), **more)


class GameFiles:
    """One game's file formats. This class has those of any game: JSON, and lines of the names of moves."""

    record_type: ClassVar[type[Record]] = Record
    writers: ClassVar[Mapping[str, Writer]] = {".jsonl": Writer.of(jsonl.write)}
    """By extension."""

    def recognises(self, source: Path | bytes) -> bool:
        """Whether a folder or an archive, or a file that begins with these bytes, is surely of this game."""
        return False

    def in_path(self, path: Path, reading: Reading) -> Numbered:
        with open_binary(path) as stream:
            yield from self.in_stream(stream, path, reading)

    def in_stream(self, stream: io.BufferedReader, path: Path, reading: Reading) -> Numbered:
        """`path` names the stream in errors, and its extension is a hint of the format."""
        return self.in_text(text_in(stream, path, reading.encoding, reading.notes), str(path), reading)

    def in_text(self, text: str, source: str, reading: Reading) -> Numbered:
        return records_in_text(text, source, reading.rules, reading.notes, reading.on_bad)


@cache
def _files_of(game: str) -> GameFiles:
    kind: type[GameFiles] = (
        pkgutil.resolve_name(_FILES_BY_KIND[game]) if game in _FILES_BY_KIND else GameFiles
    )
    return kind()


def game_in(source: Path | bytes) -> Rules | None:
    """The built-in game that a folder, an archive or the beginning of a file is surely of."""
    return next((open_rules(game) for game in _FILES_OF_A_GAME if _files_of(game).recognises(source)), None)


def new_record(rules: Rules, set_up: str | None, moves: Moves) -> Record:
    """Of the class that the game's formats expect, without players or a result."""
    return _files_of(rules.kind).record_type.of(rules, set_up, rules.pack_moves(moves))


def read(
    source: Path | io.BufferedReader | str,
    rules: Rules | None = None,
    notes: Notes | None = None,
    on_bad: OnBad | None = None,
    encoding: str | None = None,
    *,
    name: str = "standard input",
) -> Numbered:
    """The games in a file, a folder, a stream or a text, one at a time. `name` names a stream or a text in errors.

    Without `rules`, the content decides which game they are of, and Reversi is assumed if it does not.
    """
    if isinstance(source, Path) and not (rules := rules or game_in(source)):
        with open_binary(source) as stream:  # only once, since it may be a pipe
            yield from read(stream, None, notes, on_bad, encoding, name=str(source))
        return
    if rules is None and not isinstance(source, Path):
        rules = game_in(os.fsencode(source) if isinstance(source, str) else source.peek())
    reading = Reading(rules or default_rules(), notes or Notes(), on_bad, encoding)
    files = _files_of(reading.rules.kind)
    if isinstance(source, Path):
        yield from files.in_path(source, reading)
    elif isinstance(source, str):
        yield from files.in_text(source, name, reading)
    else:
        yield from files.in_stream(source, Path(name), reading)


def extension_of(path: Path) -> str:
    """It must be that of a format which some game is written in."""
    known = dict.fromkeys(suffix for game in reversed(_FILES_OF_A_GAME) for suffix in _files_of(game).writers)
    if (suffix := path.suffix.lower()) not in known:
        raise unknown("output format", suffix or path.name, known)
    return suffix


def writers_of(rules: Rules) -> Mapping[str, Writer]:
    """By extension."""
    return _files_of(rules.kind).writers


def writer_for(suffix: str, rules: Rules) -> Writer:
    """Raises if the game has no such format."""
    if suffix not in (writers := writers_of(rules)):
        raise OutflankError(
            f"{suffix} cannot hold games of {rules.spec.title}; write them as {' or '.join(writers)}"
        )
    return writers[suffix]


def write(games: Iterable[tuple[str, Record]], path: Path, notes: Notes, on_bad: OnBad | None = None) -> int:
    """The extension picks the format. Each game comes with words that place it, for errors.

    Returns how many were written. The file gets all of them, or is left as it was.
    """
    suffix, written = extension_of(path), 0

    def fitting() -> Iterator[Record]:
        nonlocal written
        for place, record in games:
            # A server's file mixes boards, so a game on another one is like any that the format cannot hold.
            if record.rules.kind in (SMALL_REVERSI, LARGE_REVERSI) and suffix not in writers_of(record.rules):
                problem: str | None = f"{suffix} cannot hold games of {record.rules.spec.title}"
            else:
                problem = writer_for(suffix, record.rules).problem_with(record)
            if not problem:
                written += 1
                yield record
            elif on_bad:
                on_bad(f"{place}: {problem}")
            else:
                raise OutflankError(f"{place}: {problem}. Choose another format, or give --skip-bad")

    with replacing(path) as stream:
        for writer, records in groupby(fitting(), key=lambda record: writer_for(suffix, record.rules)):
            writer.write(records, stream, notes, path)
        if not written:  # some formats have a header even then
            writer_for(suffix, default_rules()).write([], stream, notes, path)
    return written
