"""A CSV file in which single cells can be changed, while every other byte stays as it was."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from outflank.support.decoding import decode
from outflank.support.errors import OutflankError
from outflank.support.files import open_binary

_MOST_BYTES = 50 << 20
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Row(NamedTuple):
    """One record: its first line, where it begins in the text, and its cells without the spaces around them."""

    line: int
    start: int
    cells: list[str]


class Table:
    """Holds a file's text, its encoding and its separator, and those of its rows that are not blank."""

    def __init__(self, path: Path) -> None:
        with open_binary(path) as stream:
            data = stream.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise OutflankError(f"it has more than {_MOST_BYTES >> 20} MB, which is the limit")
        if data.startswith(_WORKBOOKS):
            raise OutflankError(
                "it is a workbook or an archive. Download the sheet as CSV, or save it as that"
            )
        self._text, self.encoding = decode(data)
        body = self._text.encode(self.encoding, "replace")
        if "\0" in self._text or not data.endswith(body):
            raise OutflankError(
                "it is not text in a known encoding. Download it again, or save it as CSV in UTF-8"
            )
        self._byte_order_mark = data[: len(data) - len(body)]
        csv.field_size_limit(_MOST_BYTES)  # Moodle's sheet holds each student's online text
        header = self._text.strip().splitlines()[:1]
        self.separator = max(",;\t", key=lambda mark: len(next(csv.reader(header, delimiter=mark), [])))
        self.rows = [row for row in self._records() if any(row.cells)]

    def _records(self) -> Iterator[Row]:
        stream = io.StringIO(self._text, newline="")
        reader = csv.reader(iter(stream.readline, ""), delimiter=self.separator, strict=True)
        line = start = 0
        try:
            for cells in reader:
                yield Row(line + 1, start, [cell.strip() for cell in cells])
                line, start = reader.line_num, stream.tell()
        except csv.Error as error:
            raise OutflankError(
                f"the row that begins on line {line + 1} has a stray quotation mark ({error})"
            ) from None

    @property
    def header(self) -> list[str]:
        return self.rows[0].cells if self.rows else []

    @property
    def body(self) -> list[Row]:
        """The rows below the header. Raises unless each has a cell for every column."""
        for row in self.rows[1:]:
            if len(row.cells) != len(self.header):
                raise OutflankError(
                    f"line {row.line} has {len(row.cells)} cells, and the header has {len(self.header)}"
                )
        return self.rows[1:]

    def columns(self, *titles: str) -> list[int]:
        """Those that have one of these titles, whatever its case and spacing."""
        wanted = {"".join(title.casefold().split()) for title in titles}
        return [at for at, title in enumerate(self.header) if "".join(title.casefold().split()) in wanted]

    def cells(self, row: Row, *titles: str) -> list[str]:
        return [row.cells[at] for at in self.columns(*titles) if row.cells[at]]

    def with_cells(self, column: int, values: Mapping[int, str]) -> bytes:
        """The whole file, with new values in one column. They are by the `start` of their rows."""
        cell = f'(?:"(?:[^"]|"")*+"|[^{self.separator}\r\n]*)'
        to_the_cell = re.compile(f"(?:{cell}{self.separator}){{{column}}}({cell})")
        parts, done = [], 0
        for start, value in sorted(values.items()):
            found = to_the_cell.match(self._text, start)
            assert found
            needs_quotes = found[1].startswith('"') or self.separator in value
            parts += [self._text[done : found.start(1)], f'"{value}"' if needs_quotes else value]
            done = found.end(1)
        return self._byte_order_mark + "".join([*parts, self._text[done:]]).encode(self.encoding)


def number_in(cell: str) -> float | None:
    """With a decimal point or comma. None if it is no number, or if its one mark could also be for thousands."""
    if found := re.fullmatch(r"(\d+|[1-9]\d{0,2}(?:([.,\s])\d{3})+)(?:(?!\2)[.,](\d+))?", cell):
        is_unclear = re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell)
        return None if is_unclear else float(f"{re.sub(r'[^0-9]', '', found[1])}.{found[3] or 0}")
    return None
