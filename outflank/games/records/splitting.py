"""Cutting a text into single games, within the stated limits on files of games."""

import re
from collections.abc import Iterator

from outflank.support.errors import OutflankError

RECORD_LENGTH = 1_000_000
"""Characters in one game."""
NESTING = 1000
TEXT_FILE_BYTES = 1 << 30
"""A text file is held in memory, because its encoding is found from all of it."""
_LINE = re.compile(r"[^\n]*+\n|[^\n]++")
_MARKDOWN_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
SGF_START = re.compile(r"\(\s*+(?:;|(?=[A-Z]{1,2}\s*+\[))")
"""Some programs leave out the first semicolon."""
_GGF_START = re.compile(r"\(\s*;")
# A value that never closes matches to the end of the text, so nothing is scanned twice.
_SGF_TOKEN = re.compile(r"\[(?:[^\\\]]++|\\.?)*+\]?|[()]", re.DOTALL)
_GGF_TOKEN = re.compile(r"\[[^\]]*+\]?|[()]")


def too_long() -> OutflankError:
    return OutflankError(f"a record is longer than the limit of {RECORD_LENGTH:,} characters")


def too_deep() -> OutflankError:
    return OutflankError(f"a record is nested deeper than the limit of {NESTING:,} levels")


def lines_of(text: str) -> Iterator[str]:
    """With their endings. Files that were joined together have byte order marks in the middle."""
    for line in _LINE.finditer(text):
        if line.end() - line.start() > RECORD_LENGTH:
            raise too_long()
        yield line[0].lstrip("\ufeff").replace("\x1a", "")


def trees(text: str, *, is_sgf: bool) -> Iterator[str]:
    """Each `(; ... )`. One that is cut short is yielded as it is, for its parser to refuse."""
    at, beginning = 0, SGF_START if is_sgf else _GGF_START
    while at < len(text):
        start = found.start() if (found := beginning.search(text, at)) else len(text)
        # Whatever lies between two trees is ignored, unless it is the rest of a game that lost its head.
        if re.search(r"[BW]\[", between := text[at:start]):
            yield between[:RECORD_LENGTH]
        if not found:
            return
        at = _end_of_tree(text, start, is_sgf=is_sgf)
        yield text[start:at]


def _end_of_tree(text: str, start: int, *, is_sgf: bool) -> int:
    depth = 0
    for token in (_SGF_TOKEN if is_sgf else _GGF_TOKEN).finditer(text, start, start + RECORD_LENGTH):
        if token[0] == "(":
            if depth and not is_sgf:
                return token.start()
            if (depth := depth + 1) > NESTING:
                raise too_deep()
        elif token[0] == ")" and not (depth := depth - 1):
            return token.end()
    if len(text) - start > RECORD_LENGTH:
        raise too_long()
    return len(text)


def without_fences(text: str) -> str:
    """Games that were copied out of a chat or a page come inside Markdown's fences."""
    return _MARKDOWN_FENCE.sub("", text) if "```" in text else text
