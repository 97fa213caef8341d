"""One self-contained HTML page."""

import math
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from outflank.games.reversi import START
from outflank.reports import columns
from outflank.reports.results import Results
from outflank.store.event import StoredEvent

MOST_GAMES = 20_000
_FORFEITS_SHOWN = 500
# A browser lays out only the open blocks of the crosstable, which keeps one of 90,000 cells quick.
_ROWS_IN_A_BLOCK = 40


def as_page(results: Results, event: StoredEvent) -> str:
    templates = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(
        loader=templates, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    games = event.games.outlines(every=max(1, math.ceil(results.games / MOST_GAMES)))
    cells = [
        [None if score is None else round(100 * score) for score in row] for row in results.score_matrix()
    ]
    return environment.get_template("page.html").render(
        results=results,
        summary=columns.summary(results),
        match_lines=columns.match_lines(results),
        columns=[*columns.main_columns(results), *columns.detail_columns(results)],
        legend=columns.legend(results),
        elo_of=columns.elo_of,
        name_of=columns.name_of,
        axis=_axis(results),
        rows=list(zip(range(1, len(cells) + 1), results.standings, cells, strict=True)),
        rows_in_a_block=_ROWS_IN_A_BLOCK,
        forfeits=results.forfeits[:_FORFEITS_SHOWN],
        games_shown=len(games),
        data={"names": [entrant.name for entrant in event.entrants()], "start": str(START), "games": games},
    )


def _axis(results: Results) -> range:
    """Round Elo values that enclose every interval."""
    ends = [(s.elo or 0) + sign * (s.elo_error or 0) for s in results.standings for sign in (-1, 1)]
    low, high = min([-1, *ends]), max([1, *ends])
    steps = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    step = next(step for step in steps if 8 * step >= high - low)
    return range(step * math.floor(low / step), step * math.ceil(high / step) + 1, step)
