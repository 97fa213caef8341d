"""Reading the games of a file: the steps that all formats share, and the two formats that any game has."""

import codecs
import io
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from outflank.games.records import json_documents, jsonl
from outflank.games.records.record import BadGameError, Notes, Record
from outflank.games.records.splitting import TEXT_FILE_BYTES, lines_of, without_fences
from outflank.games.rules import Rules
from outflank.support.decoding import check_encoding, decode
from outflank.support.errors import OutflankError

_DECLARED = re.compile(rb"(?<![A-Z])CA\s*\[\s*([\w.:-]{1,40})\s*\]")
_BEFORE_A_DECLARING_GAME = re.compile(rb"(?=\(\s*;[^;]{0,4000}?(?<![A-Z])CA\s*\[)")
# Programs name the standard and write Windows' extension of it.
_AS_WRITTEN = {
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "cp950",
}
_NOT_BELIEVED = ("ascii", "iso8859-1")
Parser: TypeAlias = Callable[[Any, Notes], Record]
OnBad: TypeAlias = Callable[[str], None]

_JSON = re.compile(r'^[ \t\ufeff]*(\{\s*"|\[[\s\[]*[\d"{])', re.MULTILINE)


def text_of(data: bytes, encoding: str | None, notes: Notes) -> str:
    """With every kind of line ending as `\\n`."""
    if encoding:
        check_encoding(encoding)
        try:
            text = data.decode(encoding)
        except UnicodeError as error:
            raise OutflankError(f"it is not in the encoding {encoding}: {error}") from None
    elif _DECLARED.search(data):
        text = "".join(_decoded(game, notes) for game in _BEFORE_A_DECLARING_GAME.split(data))
    else:
        text = _decoded(data, notes)
    return io.StringIO(text, newline=None).getvalue() if "\r" in text else text


def _decoded(data: bytes, notes: Notes) -> str:
    text, _ = decoded = decode(data)
    if re.match("(.\0){4}|(\0.){4}", text, re.DOTALL) and text[:8].strip("\0"):
        raise OutflankError(
            "it may be UTF-16 without a byte order mark; give --encoding utf-16-le or utf-16-be"
        )
    if not decoded.is_western:
        return text
    if not (encoding := _declared_encoding(data) or _damaged_unicode(data)):
        notes.say("text that is not Unicode was read as Windows-1252; if names look wrong, give --encoding")
        return text
    text = data.decode(encoding, "replace")
    if "\ufffd" in text:
        notes.say(
            f"some bytes are not valid in {encoding}, and became \ufffd; --encoding names another encoding"
        )
    return text


def _damaged_unicode(data: bytes) -> str | None:
    """Files from the Fox server have damaged characters, which must not spoil the names that are whole."""
    text = data.decode("utf-8", "replace")
    return "utf-8" if len(re.findall("[\u0800-\ufffc]", text)) > text.count("\ufffd") else None


def _declared_encoding(data: bytes) -> str | None:
    if not (declared := _DECLARED.search(data)):
        return None
    name = declared[1].decode()
    try:
        name = codecs.lookup(name.lower().removeprefix("x-").replace("windows-31j", "cp932")).name
    except LookupError:
        raise OutflankError(f"its CA names the unknown encoding {name!r}; give --encoding") from None
    check_encoding(name)
    # A file that claims Unicode and is not was saved again.
    return None if name in _NOT_BELIEVED or name.startswith("utf") else _AS_WRITTEN.get(name, name)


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
