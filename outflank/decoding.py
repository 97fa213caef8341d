"""Reading text as people save it."""

import codecs
import io
from pathlib import Path
from typing import Any, TextIO

from outflank.errors import OutflankError
from outflank.files import open_binary

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_windows_latin(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


codecs.register_error("outflank.latin", _as_windows_latin)


def _encoding_of(head: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    if len(head) >= 4 and head[0] and head[2] and not head[1] and not head[3]:
        return "utf-16-le"
    if len(head) >= 4 and head[1] and head[3] and not head[0] and not head[2]:
        return "utf-16-be"
    return "utf-8-sig"


def as_text(stream: io.BufferedReader) -> TextIO:
    """Decode UTF-8, UTF-16 or UTF-32 with any line ending. Bytes that fit none are read as Latin-1."""
    return io.TextIOWrapper(stream, encoding=_encoding_of(stream.peek(4)), errors="outflank.latin")


def read_text(path: Path) -> str:
    with open_binary(path) as stream:
        return as_text(stream).read()


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib  # most commands read none

    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OutflankError(f"{path} is not valid TOML: {error}") from None
