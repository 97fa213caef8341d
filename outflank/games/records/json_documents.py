"""Finding the games in JSON: one value to a line, or a whole document."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from outflank.games.records.record import BadGameError
from outflank.games.records.splitting import NESTING, RECORD_LENGTH, too_deep, too_long
from outflank.support.errors import OutflankError

_LONGEST_MOVE = 4
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[][{}]')
_FILLED_LINE = re.compile(r"^[ \t\ufeff]*+([^\s#\x1a].*)", re.MULTILINE)
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1a]*+")


def split(text: str, is_move: Callable[[str], bool]) -> Iterator[Any]:
    """Each game as it was decoded, or an error in place of a line that is not JSON.

    `is_move` tells one move from a whole game, so that a list of either can be read.
    """
    if '"' not in text:  # a list as Python prints it
        text = text.replace("'", '"')
    for value in _values(text):
        yield from _games_in(value, is_move)


def _values(text: str) -> Iterable[Any]:
    """Line by line wherever that can be meant, so that one bad line does not spoil the others."""
    first_lines = [line[0].lstrip("\ufeff") for line in islice(_FILLED_LINE.finditer(text), 2)]
    if not all(_is_part_of_a_document(line, first_lines[0]) for line in first_lines):
        return (_line(line[1]) for line in _FILLED_LINE.finditer(text))
    try:
        return list(_documents(text))
    except ValueError as error:
        raise OutflankError(f"it is not valid JSON: {error}") from None


def _is_part_of_a_document(line: str, first_line: str) -> bool:
    """A later line that is a whole object belongs to a document only if the first line opens a list."""
    if line is not first_line and (first_line.lstrip().startswith("[") or first_line.rstrip().endswith("[")):
        return True
    return not (line.strip().endswith(("}", "]")) and isinstance(_line(line), dict | list))


def _line(line: str) -> Any:
    try:
        (value,) = _documents(line)
    except ValueError as error:
        cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        return BadGameError(f"its line is not one JSON value: {cause}")
    return value


def _documents(text: str) -> Iterator[Any]:
    _check_depth(text)
    decoder, at = json.JSONDecoder(), 0
    while (at := _end_of_gap(text, at)) < len(text):
        try:
            value, end = decoder.raw_decode(text, at)
        except RecursionError:
            raise too_deep() from None
        if end - at > RECORD_LENGTH and not _is_collection(value, lambda text: len(text) <= _LONGEST_MOVE):
            raise too_long()
        yield value
        at = end


def _end_of_gap(text: str, at: int) -> int:
    gap = _BETWEEN_VALUES.match(text, at)
    return gap.end() if gap else at


def _check_depth(text: str) -> None:
    if text.count("[") + text.count("{") > NESTING:
        depth = 0
        for token in _STRING_OR_BRACKET.finditer(text):
            if (depth := depth + (token[0] in "[{") - (token[0] in "]}")) > NESTING:
                raise too_deep()


def _is_collection(value: Any, is_move: Callable[[str], bool]) -> bool:
    """A list whose every item is one move is a single game."""
    if isinstance(value, dict):
        return isinstance(value.get("games"), list) and "moves" not in value
    return isinstance(value, list) and not (
        value and all(type(item) is int or (isinstance(item, str) and is_move(item)) for item in value)
    )


def _games_in(value: Any, is_move: Callable[[str], bool]) -> list[Any]:
    if not _is_collection(value, is_move):
        return [value]
    games: list[Any] = value["games"] if isinstance(value, dict) else value
    return games
