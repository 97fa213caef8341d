"""Cutting a text into single games without holding all of it."""

import re
from collections.abc import Iterator
from typing import TextIO

from outflank.errors import OutflankError
from outflank.records.record import NESTING, RECORD_LENGTH

_TREE_START = re.compile(r"\(\s*;")
# A value that never closes matches to the end of the text, so nothing is scanned twice.
_SGF_TOKEN = re.compile(r"\[(?:[^\\\]]++|\\.?)*+\]?|[()]", re.DOTALL)
_GGF_TOKEN = re.compile(r"\[[^\]]*+\]?|[()]")


def too_long() -> OutflankError:
    return OutflankError(f"a record is longer than the limit of {RECORD_LENGTH:,} characters")


def too_deep() -> OutflankError:
    return OutflankError(f"a record is nested deeper than the limit of {NESTING:,} levels")


def lines_of(text: TextIO) -> Iterator[str]:
    """With their endings. Files that were joined together have byte order marks in the middle."""
    while line := text.readline(RECORD_LENGTH + 1):
        if len(line) > RECORD_LENGTH:
            raise too_long()
        yield line.lstrip("\ufeff").replace("\x1a", "")


def filled_lines(text: TextIO, comment: str | tuple[str, ...] = "#") -> Iterator[str]:
    return (line for line in map(str.strip, lines_of(text)) if line and not line.startswith(comment))


def trees(text: TextIO, *, is_sgf: bool) -> Iterator[str]:
    """Each `(; ... )`. One that is cut short is yielded as it is, for its parser to refuse."""
    buffer, at, is_all = "", 0, False
    while True:
        if not is_all and len(buffer) - at <= RECORD_LENGTH:
            more = text.read(2 * RECORD_LENGTH)
            buffer, at, is_all = buffer[at:] + more, 0, not more
            continue
        start = _TREE_START.search(buffer, at)
        # Whatever lies between two trees is ignored, unless it is the rest of a game that lost its head.
        if re.search(r"[BW]\[", between := buffer[at : start.start() if start else len(buffer)]):
            yield between
        if start is None:
            if is_all:
                return
            at = len(buffer) - 16
        elif start.start() > at and not is_all and len(buffer) - start.start() <= RECORD_LENGTH:
            at = start.start()
        else:
            at = _end_of_tree(buffer, start.start(), is_sgf=is_sgf)
            yield buffer[start.start() : at]


def _end_of_tree(buffer: str, start: int, *, is_sgf: bool) -> int:
    depth = 0
    for token in (_SGF_TOKEN if is_sgf else _GGF_TOKEN).finditer(buffer, start, start + RECORD_LENGTH):
        if token[0] == "(":
            if depth and not is_sgf:
                return token.start()
            if (depth := depth + 1) > NESTING:
                raise too_deep()
        elif token[0] == ")" and not (depth := depth - 1):
            return token.end()
    if len(buffer) - start > RECORD_LENGTH:
        raise too_long()
    return len(buffer)
