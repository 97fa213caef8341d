"""The results that `run_ladder` and `load_results` return."""

from outflank.reports.figures import EventFigures
from outflank.reports.terminal import as_text


class Results(EventFigures):
    """An event's standings, crosstable, forfeits and warnings. It prints as the report that the command shows."""

    __slots__ = ()

    def __repr__(self) -> str:
        return as_text(self)
