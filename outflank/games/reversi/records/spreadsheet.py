"""CSV. The delimiter and the column where games begin are found by what the first rows hold."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from outflank.games.records.record import BadGameError, Notes
from outflank.games.records.splitting import RECORD_LENGTH, lines_of
from outflank.games.reversi import START
from outflank.games.reversi.records import notation
from outflank.games.reversi.records.notation import (
    Written,
    has_squares,
    is_move,
    is_transcript,
    moves_in,
    read_line,
)
from outflank.games.reversi.records.record import GameRecord, legal_length, replay
from outflank.games.reversi.records.transcripts import Grouping, Line
from outflank.support.errors import OutflankError

_DELIMITERS = ",;\t|"
_LINES_SAMPLED = 200
_LIKE_MOVES = re.compile(r"\W*(\d+\W*)?[a-z\uff41-\uff48]\d", re.IGNORECASE)
_NEARLY_A_MOVE = re.compile(r"[^\W\d]\d|(?:\d[^\W\d]|[acefgh])$", re.IGNORECASE)
_PADDING = ("na", "n/a", "nan", "null", "none")
_MOVE_NUMBER_HEADINGS = ("ply", "turn", "move_number", "move_no")
_MOVES_HEADING = re.compile(r"moves|transcript", re.IGNORECASE)
_FIELDS = {"id": r"(.*_)?id", "black": r"black(_player|_name)?", "white": r"white(_player|_name)?"}


class _Layout(NamedTuple):
    """A table's delimiter, and the column where its games begin."""

    delimiter: str
    column: int


class Row(NamedTuple):
    """One game's moves, and its other cells by their headings."""

    written: Written
    others: dict[str, str]


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The filled ones, each with the number of its line."""
    csv.field_size_limit(max(csv.field_size_limit(), RECORD_LENGTH))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("# "):
                yield reader.line_num, cells
    except csv.Error as error:
        raise OutflankError(f"it is not valid CSV: {error}") from None


def find_layout(text: str) -> _Layout | None:
    """The column whose cells begin with the most legal moves, or else hold the most. The widest table wins a tie."""
    sample = list(islice(lines_of(text), _LINES_SAMPLED))
    legal: Counter[_Layout] = Counter()
    written: Counter[_Layout] = Counter()
    widths: Counter[_Layout] = Counter()
    splitting: set[_Layout] = set()
    for delimiter in _DELIMITERS:
        for _, cells in _rows(sample, delimiter):
            for column, cell in enumerate(cells):
                if is_transcript(cell):
                    layout, moves = _Layout(delimiter, column), moves_in(cell)
                    legal[layout] += legal_length(moves)
                    written[layout] += len(moves)
                    widths[layout] += len(cells)
                    if len(cells) > 1:
                        splitting.add(layout)

    def merit(layout: _Layout) -> tuple[bool, int, int, int]:
        # A whole row can pass for a transcript under a delimiter that the file does not use.
        return bool(legal[layout]) and layout in splitting, legal[layout], written[layout], widths[layout]

    return max(legal, key=merit, default=None)


def holds_a_table(text: str) -> bool:
    """Whether some row has cells beside its moves. A comma in a title does not make a table."""
    if (layout := find_layout(text)) is None:
        return False
    rows = _rows(islice(lines_of(text), _LINES_SAMPLED), layout.delimiter)
    return any(
        len(cells) > max(1, layout.column) and is_transcript(cells[layout.column]) for _, cells in rows
    )


def split(text: str) -> Iterator[Row | BadGameError]:
    """A row for each game, with those joined that hold parts of one. An error stands in for a bad game."""
    if (layout := find_layout(text)) is None:
        raise OutflankError("no column holds transcripts, such as f5d6c3")
    places, rows = zip(*_game_rows(text, layout), strict=True)
    lines = [
        _described(place, row, before)
        for place, row, before in zip(places, rows, (None, *rows), strict=False)
    ]
    for game in Grouping(lines):
        if isinstance(game, BadGameError):
            yield game
        else:
            yield _joined(rows[game.start : game.stop])


def _game_rows(text: str, layout: _Layout) -> Iterator[tuple[int, Row | BadGameError]]:
    column = layout.column
    headings: list[str] = []
    has_begun = False
    for place, cells in _rows(lines_of(text), layout.delimiter):
        cell = cells[column] if column < len(cells) else ""
        # Under a heading that is sure to be one, even a row that looks like nothing is a game, and a bad one.
        is_under_heading = (
            len(cells) == len(headings) > 1 and _MOVES_HEADING.search(headings[column]) and all(headings)
        )
        looks_like_moves = is_transcript(cell) or (
            _LIKE_MOVES.match(cell) and not notation.holds_more_moves(cell.lower())
        )
        if not has_begun and (is_under_heading or looks_like_moves):
            has_begun = not _is_numbered_heading(cells[column:])
        if not has_begun:
            if cell:
                headings = _names(cells)
        elif _names(cells) != headings:  # files that were joined repeat it
            try:
                yield place, _row(cells, column, headings)
            except BadGameError as error:
                yield place, error


def _names(cells: list[str]) -> list[str]:
    """pandas calls a column without a heading `Unnamed: 2`."""
    return [re.sub(r"\W+", "_", re.sub(r"^unnamed: \d+$", "", cell.lower())).strip("_") for cell in cells]


def _is_numbered_heading(cells: list[str]) -> bool:
    """Like V1, V2 or B1, W1, B2, which could pass for squares."""
    first = cells[0].lower() if cells else ""
    return bool(re.fullmatch(r"[a-z]1", first)) and f"{first[0]}2" in (cell.lower() for cell in cells[1:3])


def _row(cells: list[str], first: int, headings: list[str]) -> Row:
    """The moves begin in the column `first`, and may go on in any later one."""
    if first >= len(cells) or not cells[first]:
        raise BadGameError(f"column {first + 1} holds no moves")
    headings = headings + [""] * (len(cells) - len(headings))
    series = _numbered_alike(tuple(headings[: len(cells)]), first)
    parts = [cells[column] for column in series if cells[column].lower() not in _PADDING]
    others = {}
    for column, cell in enumerate(cells):
        if not cell or column in series or (not headings[column] and cell.lower() in _PADDING):
            continue
        if column > first and _goes_on(parts, cell, headings[column], headings[first]):
            parts.append(cell)
        else:
            others[headings[column] or f"column_{column + 1}"] = cell
    written = read_line(" ".join(parts))
    if not written.moves:
        raise BadGameError(f"column {first + 1} holds no moves")
    if written.name:
        if len(parts) > 1 and any(headings):
            raise BadGameError(f"move {len(written.moves) + 1}: {written.name!r} is not a square")
        others["name"] = written.name
    return Row(written, others)


@lru_cache(maxsize=16)
def _numbered_alike(headings: tuple[str, ...], first: int) -> list[int]:
    """The columns of a series such as move1, move2, by their numbers; or else `first` alone."""
    around_the_number = re.split(r"\d+", headings[first], maxsplit=1)
    if len(around_the_number) < 2:
        return [first]
    before, after = around_the_number
    pattern = re.compile(rf"{before}(\d{{1,3}}){after}")
    numbers = {}
    for column, heading in enumerate(headings):
        if found := pattern.fullmatch(heading):
            numbers[column] = int(found[1])
    # With a column for each colour, as in black1, white1, black2, the table's own order is the game's.
    others = (heading for column, heading in enumerate(headings) if column not in numbers)
    if first not in numbers or any(map(notation.holds_more_moves, others)):
        return [first]
    return sorted(numbers, key=numbers.__getitem__)


def _goes_on(parts: list[str], cell: str, heading: str, first_heading: str) -> bool:
    """Whether the cell holds more moves of the game whose cells so far are `parts`."""
    if heading:
        if (first_heading, heading) in (("black", "white"), ("black_move", "white_move")):
            return True
        if first_heading != "opening" or heading != "moves":
            return (heading == first_heading or notation.holds_more_moves(heading)) and is_transcript(cell)
    # Among cells of single moves, one that is nearly a move is a mistake. After a whole transcript it is a name.
    is_one_to_a_column = (len(parts) > 1 or is_move(parts[0])) and _NEARLY_A_MOVE.match(cell) is not None
    if not (is_one_to_a_column or is_transcript(cell)):
        return False
    with suppress(BadGameError):
        so_far, more = moves_in(" ".join(parts)), moves_in(cell)
        # The game's own opening, or anything after its end, is a remark.
        return not so_far.startswith(more) and replay(so_far).margin is None
    return True


def _described(place: int, row: Row | BadGameError, before: Row | BadGameError | None) -> Line:
    """Only a score sheet, with one or two moves to a row, has games of several rows."""
    if isinstance(row, BadGameError):
        return Line(place, b"")
    moves = row.written.moves
    if len(moves) > 2 or not isinstance(before, Row) or _details(before) != _details(row):
        return Line(place, moves, start=START if has_squares(moves) else None)
    number = next((int(cell) for cell in row.others.values() if cell.isdecimal() and len(cell) < 3), None)
    return Line(place, moves, number, stands_apart=number is None and row.others != before.others)


def _field_of(heading: str) -> str | None:
    return next((name for name, pattern in _FIELDS.items() if re.fullmatch(pattern, heading)), None)


def _details(row: Row) -> dict[str, str]:
    return {heading: cell for heading, cell in row.others.items() if _field_of(heading)}


def _joined(group: Sequence[Row | BadGameError]) -> Row | BadGameError:
    """The rows of one game, with the cells that are the same in all."""
    rows = [row for row in group if isinstance(row, Row)]
    if not rows:
        return group[0]
    for heading in _MOVE_NUMBER_HEADINGS:
        cells = [row.others.get(heading, "") for row in rows]
        numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 4]
        if numbers and len(rows[0].written.moves) == 1 and (numbers[0] > 1 or numbers != sorted(numbers)):
            return BadGameError(
                f"its rows are not in the order of {heading!r}, from the first move; sort them"
            )
    if len(rows) == 1:
        return rows[0]
    shared = {}
    for heading, cell in rows[0].others.items():
        if all(row.others.get(heading) == cell for row in rows):
            shared[heading] = cell
    return Row(Written(b"".join(row.written.moves for row in rows)), shared)


def parse(row: Row, notes: Notes) -> GameRecord:
    record = row.written.replayed()
    for heading, cell in row.others.items():
        if (field := _field_of(heading)) and not getattr(record, field):
            setattr(record, field, cell)
        else:
            record.tags[heading] = cell
    notation.check_tags(
        record, {name: cell for name, cell in record.tags.items() if not name.startswith("column_")}
    )
    return record
