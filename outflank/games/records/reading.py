"""Reading the games of a file: the steps that all formats share, and the two formats that any game has."""

import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from outflank.games.records import json_documents, jsonl
from outflank.games.records.file_text import text_of
from outflank.games.records.notes import BadGameError, Notes
from outflank.games.records.record import Record
from outflank.games.records.splitting import TEXT_FILE_BYTES, lines_of, without_fences
from outflank.games.rules import Rules
from outflank.support.errors import OutflankError

Parser: TypeAlias = Callable[[Any, Notes], Record]
OnBad: TypeAlias = Callable[[str], None]

_JSON = re.compile(r'^[ \t\ufeff]*(\{\s*"|\[[\s\[]*[\d"{])', re.MULTILINE)


class UnknownFormatError(OutflankError):
    """The text is in none of the formats."""


def text_in(stream: io.BufferedReader, path: Path, encoding: str | None, notes: Notes) -> str:
    with errors_in(str(path)):
        return text_of(whole(stream, path), encoding, notes)


def records_in_text(
    text: str, source: str, rules: Rules, notes: Notes, on_bad: OnBad | None = None
) -> Iterator[tuple[int, Record]]:
    """Each with its number. The text is JSON, or has a game on each line as the names of its moves."""
    pieces: Iterable[Any]
    text = without_fences(text)
    if _JSON.search(text):
        pieces = json_documents.split(text, is_move=lambda word: len(word.split()) == 1)
    else:
        lines = (line.strip() for line in lines_of(text))
        pieces = (line for line in lines if line and not line.startswith("#"))
    if not (yield from parsed(pieces, partial(jsonl.parse, given=rules), source, notes, on_bad)):
        raise OutflankError(f"{source} holds no games")


def whole(stream: io.BufferedReader, path: Path) -> bytes:
    if not (path.is_file() and path.stat().st_size > TEXT_FILE_BYTES):
        data = bytearray()
        while len(data) <= TEXT_FILE_BYTES:
            if not (more := stream.read(1 << 20)):
                return bytes(data)
            data += more
    raise OutflankError(
        f"it is larger than the limit of {TEXT_FILE_BYTES >> 20:,} MB for a text file; split it"
    )


def parsed(
    pieces: Iterable[Any], parse: Parser, source: str, notes: Notes, on_bad: OnBad | None
) -> Generator[tuple[int, Record], None, int]:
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
def errors_in(source: str) -> Iterator[None]:
    try:
        yield
    except UnknownFormatError as error:
        raise UnknownFormatError(f"{source}: {error}") from None
    except (OutflankError, OSError) as error:
        raise OutflankError(f"{source}: {error}") from None
