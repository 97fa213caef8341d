"""Games from a file, or from pasted text, in any format."""

import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from outflank.games.records import json_documents
from outflank.games.records.file_text import text_of
from outflank.games.records.limits import TEXT_FILE_BYTES
from outflank.games.records.notes import BadGameError, Notes
from outflank.games.records.splitting import lines_of
from outflank.games.reversi.records import ggf, jsonl, obf, pgn, sgf, spreadsheet, transcripts, wthor
from outflank.games.reversi.records.notation import is_transcript, read_line
from outflank.games.reversi.records.record import GameRecord
from outflank.support.errors import OutflankError
from outflank.support.files import open_binary

Parser: TypeAlias = Callable[[Any, Notes], GameRecord]
OnBad: TypeAlias = Callable[[str], None]

# Each format is a function that cuts a text into games, or errors in their places, and one that reads a game.
_TEXT_FORMATS: dict[str, tuple[Callable[[str], Iterable[Any]], Parser]] = {
    ".txt": (transcripts.split, transcripts.parse),
    ".jsonl": (json_documents.split, jsonl.parse),
    ".json": (json_documents.split, jsonl.parse),
    ".sgf": (sgf.split, sgf.parse),
    ".ggf": (ggf.split, ggf.parse),
    ".pgn": (pgn.split, pgn.parse),
    ".obf": (transcripts.split, transcripts.parse),
    ".csv": (spreadsheet.split, spreadsheet.parse),
}
_SIGNATURES = {
    ".json": r"""\s*(\{\s*["']|\[[\s\[]*(["'{\]]|\d+\s*,))""",
    ".ggf": r"[\s\d]*\(\s*;[^;]*?(GM\[[a-z]|BO\[)",
    ".sgf": r"\s*\(\s*;",
    ".pgn": r'(\s*%.*\n)*+\s*(\[\s*\w+\s+"|1\.[^#{]*\{)',
    ".obf": r"(\s*[%#].*\n)*+\s*[XO*.-]{64}\s*[XO*]",
}
_MARKDOWN_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_HEAD_LENGTH = 4096
_LINES_SAMPLED = 200


class UnknownFormatError(OutflankError):
    pass


def _text_format(text: str, suffix: str) -> str:
    """A sure sign in the content outranks the extension."""
    head = text[:_HEAD_LENGTH].lstrip("\ufeff")
    for format_suffix, signature in _SIGNATURES.items():
        if re.match(signature, head, re.IGNORECASE):
            return format_suffix
    if suffix in _TEXT_FORMATS and suffix != ".txt":
        return suffix
    sample = (line.partition("#")[0].strip() for line in islice(lines_of(text), _LINES_SAMPLED))
    if not (lines := list(filter(None, sample))) or is_transcript(lines[0]):
        return ".txt"
    if "\0" not in head:
        if any(mark in head for mark in ",;\t|") and spreadsheet.holds_a_table(text):
            return ".csv"
        if suffix == ".txt" or any(map(_holds_a_game, lines)):
            return ".txt"
    raise UnknownFormatError(f"its format is not one of {', '.join([*_TEXT_FORMATS, '.wtb'])}")


def _holds_a_game(line: str) -> bool:
    try:
        return obf.begins_with_a_position(line) or bool(read_line(line).moves)
    except BadGameError:
        return is_transcript(line.split()[0])


def read_games(
    path: Path, notes: Notes | None = None, on_bad: OnBad | None = None, encoding: str | None = None
) -> Iterator[GameRecord]:
    """One at a time. A bad game is an error, unless `on_bad` is there to hear of it."""
    return (record for _, record in numbered_games(path, notes or Notes(), on_bad, encoding))


def numbered_games(
    path: Path, notes: Notes, on_bad: OnBad | None, encoding: str | None = None
) -> Iterator[tuple[int, GameRecord]]:
    with open_binary(path) as stream:
        yield from games_in_stream(stream, path, notes, on_bad, encoding)


def games_in_stream(
    stream: io.BufferedReader, path: Path, notes: Notes, on_bad: OnBad | None, encoding: str | None
) -> Iterator[tuple[int, GameRecord]]:
    """`path` names the stream in errors, and its extension is a hint of the format."""
    suffix = path.suffix.lower()
    with _errors_in(str(path)):
        head = stream.peek(_HEAD_LENGTH)
        is_wthor = wthor.looks_like(head) or (suffix in (".wtb", ".wtd") and (b"\0" in head or not head))
        text = "" if is_wthor else text_of(_whole(stream, path), encoding, notes)
    if is_wthor:
        yield from _parsed(wthor.split(stream, path), wthor.parse, str(path), notes, on_bad)
    else:
        yield from games_in_text(text, str(path), notes, on_bad, suffix)


def _whole(stream: io.BufferedReader, path: Path) -> bytes:
    if not (path.is_file() and path.stat().st_size > TEXT_FILE_BYTES):
        data = bytearray()
        while len(data) <= TEXT_FILE_BYTES:
            if not (more := stream.read(1 << 20)):
                return bytes(data)
            data += more
    raise OutflankError(
        f"it is larger than the limit of {TEXT_FILE_BYTES >> 20:,} MB for a text file; split it"
    )


def games_in_text(
    text: str, source: str, notes: Notes, on_bad: OnBad | None = None, suffix: str = ""
) -> Iterator[tuple[int, GameRecord]]:
    text = _MARKDOWN_FENCE.sub("", text) if "```" in text else text
    with _errors_in(source):
        split, parse = _TEXT_FORMATS[_text_format(text, suffix)]
    if not (yield from _parsed(split(text), parse, source, notes, on_bad)):
        raise OutflankError(f"{source} holds no games")


def _parsed(
    pieces: Iterable[Any], parse: Parser, source: str, notes: Notes, on_bad: OnBad | None
) -> Generator[tuple[int, GameRecord], None, int]:
    """Returns how many pieces there were."""
    number = 0
    try:
        for number, piece in enumerate(pieces, 1):
            try:
                if isinstance(piece, BadGameError):
                    raise piece
                yield number, parse(piece, notes)
            except BadGameError as error:
                if on_bad is None:
                    raise
                on_bad(f"{source}: game {number}: {error}")
    except BadGameError as error:
        raise OutflankError(f"{source}: game {number}: {error}") from None
    except (OutflankError, OSError) as error:
        raise OutflankError(f"{source}: {f'after game {number}: ' if number else ''}{error}") from None
    return number


@contextmanager
def _errors_in(source: str) -> Iterator[None]:
    try:
        yield
    except UnknownFormatError as error:
        raise UnknownFormatError(f"{source}: {error}") from None
    except (OutflankError, OSError) as error:
        raise OutflankError(f"{source}: {error}") from None
