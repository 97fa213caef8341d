"""Blocks of styled lines, and putting them together."""

import textwrap
from collections.abc import Iterable
from typing import TypeAlias

from rich.cells import set_cell_size
from rich.text import Text

from outflank.support.text import plain, shorten

Lines: TypeAlias = list[Text]


def fit(text: str, width: int) -> str:
    """Other people's text, made safe and exactly `width` cells wide."""
    return set_cell_size(plain(text), max(0, width))


def fit_name(name: str, width: int) -> str:
    """A long name loses its middle, since the names of a class often begin alike."""
    return fit(shorten(name, max(width, 7)), width)


def as_lines(text: str, *, heading: bool = False) -> Lines:
    lines = [Text(line) for line in text.splitlines()]
    if heading and lines:
        lines[0].stylize("bold")
    return lines


def safe(text: str, style: str = "") -> Text:
    """Other people's text, in which neither markup nor control characters have any effect."""
    return Text(plain(text), style)


def wrapped(text: str, width: int, height: int) -> Lines:
    """Other people's prose in at most `height` lines. If it is longer it loses its start, since its end concludes."""
    paragraphs = (plain(" ".join(line.split())) for line in text.splitlines())
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, max(1, width))]
    if len(lines) > height:
        lines = ["...", *lines[len(lines) - height + 1 :]][: max(0, height)]
    return list(map(Text, lines))


def joined(lines: Iterable[Text]) -> Text:
    return Text("\n").join(lines)


def window(length: int, chosen: int, room: int) -> range:
    """The part of a list to show, so that `chosen` is in sight."""
    first = max(0, min(chosen - room // 2, length - room))
    return range(first, min(length, first + room))
