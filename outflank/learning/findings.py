"""What an experiment says while it runs, and what it found, in a form to print, plot or give as JSON."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from outflank.support.tables import table

Progress: TypeAlias = Callable[[int], None]


class Column(NamedTuple):
    """One column of a `Table`: the `key` of its value in each row, and how it is shown."""

    key: str
    heading: str
    form: str = ""
    """A format spec. A column without one is text."""
    within: str | None = None
    """For a value that is a mapping: the key within it."""

    def value_in(self, row: Mapping[str, Any]) -> Any:
        return row.get(self.key) if self.within is None else row[self.key][self.within]


@dataclass(frozen=True)
class Table:
    """Rows of figures. The terminal shows their `columns` under `title`, and JSON has them whole under `key`."""

    key: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Mapping[str, Any]]

    def as_text(self) -> str:
        def cell(value: Any, form: str) -> str:
            return "-" if value is None else format(value, form)

        rows = [[cell(column.value_in(row), column.form) for column in self.columns] for row in self.rows]
        left = [at for at, column in enumerate(self.columns) if not column.form]
        return f"{self.title}\n{table([column.heading for column in self.columns], rows, left)}"


@dataclass(frozen=True)
class Chart:
    """A line chart. `series` has each line's name and its (x, y) points."""

    title: str
    x_label: str
    series: Mapping[str, Sequence[tuple[float, float]]]

    @classmethod
    def of(cls, title: str, rows: Sequence[Mapping[str, Any]], x: str, series: Mapping[str, str]) -> "Chart":
        """`series` gives each line's name and its key in the rows."""
        lines = {}
        for name, key in series.items():
            lines[name] = [(row[x], row[key]) for row in rows if row.get(key) is not None]
        return cls(title, x, lines)


@dataclass(frozen=True)
class HeatMap:
    """A grid of numbers that are not negative, drawn as shades."""

    title: str
    cells: Sequence[Sequence[float]]


@dataclass(frozen=True)
class Findings:
    """All that a study or a trainer returns: tables, pictures, and a remark to print below them."""

    tables: Sequence[Table]
    pictures: Sequence[Chart | HeatMap] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)
    """More keys for the JSON."""
    remark: str = ""

    def to_dict(self) -> dict[str, Any]:
        return {**self.facts, **{table.key: table.rows for table in self.tables}}


@contextmanager
def _no_bar(description: str, total: int) -> Iterator[Progress]:
    yield lambda done: None


@dataclass(frozen=True)
class Reporter:
    """Where a long job sends its messages and its progress. By default both go nowhere.

    `bar(description, total)` is a context manager. It gives a function to call with the amount done so far.
    """

    say: Callable[[str], None] = lambda text: None
    bar: Callable[[str, int], AbstractContextManager[Progress]] = _no_bar
