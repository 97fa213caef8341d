"""The text of a game file. SGF may name its own encoding, and the user may name that of any file."""

import codecs
import io
import re

from outflank.games.records.notes import Notes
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
    text, is_western = decode(data)
    if re.match("(.\0){4}|(\0.){4}", text, re.DOTALL) and text[:8].strip("\0"):
        raise OutflankError(
            "it may be UTF-16 without a byte order mark; give --encoding utf-16-le or utf-16-be"
        )
    if not is_western:
        return text
    if not (encoding := _declared_encoding(data)):
        notes.say("text that is not Unicode was read as Windows-1252; if names look wrong, give --encoding")
        return text
    text = data.decode(encoding, "replace")
    if "\ufffd" in text:
        notes.say(
            f"some bytes are not valid in {encoding}, and became \ufffd; --encoding names another encoding"
        )
    return text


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
