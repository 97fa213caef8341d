"""Reading text as people save it."""

import io
import logging
import re
from pathlib import Path
from typing import Any, NamedTuple

from outflank.support.errors import OutflankError
from outflank.support.files import open_binary

# Latin-1 takes the five bytes that Windows-1252 leaves undefined.
_WITHOUT_A_MARK = ["utf-8", "windows-1252", "iso-8859-1"]
_PASTED_INTO_TOML = {
    r"^\s*(```|~~~)": "a Markdown fence; delete that line",
    "[\u00a0\u2007\u202f]": "a no-break space; type a plain space in its place",
    "[\u2018-\u201f\u00ab\u00bb]": 'curly quotes; type straight ones (") in their place',
}

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of an empty file


class Decoded(NamedTuple):
    """A text, and the encoding that its bytes were in."""

    text: str
    encoding: str

    @property
    def is_western(self) -> bool:
        """Whether that was no Unicode encoding."""
        return self.encoding in _WITHOUT_A_MARK[1:]


def decode(data: bytes) -> Decoded:
    from bs4 import UnicodeDammit  # most commands read no text

    reading = UnicodeDammit(data, user_encodings=_WITHOUT_A_MARK)
    return Decoded(reading.unicode_markup or "", reading.original_encoding or "utf-8")


def check_encoding(name: str) -> None:
    try:
        b" ".decode(name, "replace")
    except (LookupError, ValueError):
        raise OutflankError(
            f"unknown encoding {name!r}; write one such as shift_jis, gbk or cp1251"
        ) from None


def read_text(path: Path) -> str:
    """With every kind of line ending as `\\n`."""
    with open_binary(path) as stream:
        return io.StringIO(decode(stream.read()).text, newline=None).getvalue()


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib  # most commands read none

    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise OutflankError(f"{path} is not valid TOML: {_why_not_toml(text, str(error))}") from None


def _why_not_toml(text: str, error: str) -> str:
    """Text that was pasted from a page or a word processor looks right, so the parser's words would not help."""
    if place := re.search(r"at line (\d+), column (\d+)", error):
        line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
        for pattern, cause in _PASTED_INTO_TOML.items():
            if re.match(pattern, line[column:]):
                return f"line {place[1]} has {cause}"
    if re.search(r'= *"[^"\n]*[\u201c\u201d][^"\n]*$', text, re.MULTILINE):
        return f'{error}; a curly quote cannot close a text, so type a straight one (")'
    return error
