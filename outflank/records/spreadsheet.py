"""CSV. The delimiter and the column of transcripts are found by what the first rows hold."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, TextIO

from outflank.errors import OutflankError
from outflank.records.record import RECORD_LENGTH, BadGameError, GameRecord, Notes
from outflank.records.replay import replay
from outflank.records.splitting import lines_of
from outflank.records.transcripts import is_transcript, moves_in

_DELIMITERS = ",;\t|"
_LINES_SAMPLED = 200
_LIKE_MOVES = re.compile(r"\W*(\d+\W*)?[a-z]\d", re.IGNORECASE)
_MOVES_HEADING = re.compile(r"moves|transcript", re.IGNORECASE)
_FIELDS = {"id": r"(.*_)?id", "black": r"black(_player|_name)?", "white": r"white(_player|_name)?"}


class Row(NamedTuple):
    cells: list[str]
    column: int
    headings: list[str]


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), RECORD_LENGTH))
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            if any(cells := [cell.strip() for cell in row]) and not cells[0].startswith("# "):
                yield cells
    except csv.Error as error:
        raise OutflankError(f"it is not valid CSV: {error}") from None


def find_layout(lines: list[str]) -> tuple[str, int] | None:
    """The delimiter and column whose cells hold the most moves. The widest table wins a tie."""
    weights: Counter[tuple[str, int]] = Counter()
    for delimiter in _DELIMITERS:
        for cells in _rows(lines, delimiter):
            for column, cell in enumerate(cells):
                if is_transcript(cell):
                    weights[delimiter, column] += 1000 * len(moves_in(cell)) + len(cells)
    return max(weights, key=weights.__getitem__, default=None)


def split(text: TextIO) -> Iterator[Row]:
    lines = lines_of(text)
    sample = list(islice(lines, _LINES_SAMPLED))
    if (layout := find_layout(sample)) is None:
        raise OutflankError("no column holds transcripts, such as f5d6c3")
    delimiter, column = layout
    headings: list[str] = []
    has_begun = False
    for cells in _rows(chain(sample, lines), delimiter):
        cell = cells[column] if column < len(cells) else ""
        # Under a heading that is sure to be one, even a row that looks like nothing is a game, and a bad one.
        is_under_heading = (
            len(cells) == len(headings) > 1 and _MOVES_HEADING.search(headings[column]) and all(headings)
        )
        has_begun = has_begun or bool(is_under_heading or _LIKE_MOVES.match(cell))
        if not has_begun:
            headings = _names(cells) if cell else headings
        elif _names(cells) != headings:  # files that were joined repeat it
            yield Row(cells, column, headings)


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"\W+", "_", cell.lower()).strip("_") for cell in cells]


def parse(row: Row, notes: Notes) -> GameRecord:
    if row.column >= len(row.cells) or not (moves := moves_in(row.cells[row.column])):
        raise BadGameError(f"column {row.column + 1} holds no moves")
    record = replay(moves)
    for column, cell in enumerate(row.cells):
        if cell and column != row.column:
            heading = (row.headings[column] if column < len(row.headings) else "") or f"column_{column + 1}"
            field = next((name for name, pattern in _FIELDS.items() if re.fullmatch(pattern, heading)), None)
            if field and not getattr(record, field):
                setattr(record, field, cell)
            else:
                record.tags[heading] = cell
    return record
