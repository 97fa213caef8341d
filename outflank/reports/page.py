"""One self-contained HTML page."""

import math
from pathlib import Path
from typing import Any

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from outflank.reports import columns
from outflank.reports.figures import EventFigures
from outflank.reports.frames import Frames
from outflank.reports.warnings import about_identical
from outflank.store.event import StoredEvent
from outflank.store.rows import Entrant, Outline

MOST_GAMES = 20_000
MOST_FRAMES = 50_000
"""For a game that the page cannot replay by itself, and so holds move by move."""
MOST_MOVES = 3_000_000
"""For a game that the page replays by itself."""
_FORFEITS_SHOWN = 500
# A browser lays out only the open blocks of the crosstable, which keeps one of 90,000 cells quick.
_ROWS_IN_A_BLOCK = 40


def templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    return Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def as_page(results: EventFigures, event: StoredEvent) -> str:
    game_script = event.rules.page_script()
    share = max(
        results.games / MOST_GAMES, event.games.total_moves() / (MOST_MOVES if game_script else MOST_FRAMES)
    )
    games = event.games.outlines(every=max(1, math.ceil(share)))
    data = viewer_data(event, games, event.entrants(), replays_itself=game_script is not None)
    cells = [
        [None if score is None else round(100 * score) for score in row] for row in results.score_matrix()
    ]
    return (
        templates()
        .get_template("page.html")
        .render(
            results=results,
            # A page may be posted for the class, and who has the same code is for the teacher alone.
            warnings=[
                text for text in results.warnings if text not in map(about_identical, results.identical)
            ],
            summary=columns.summary(results),
            match_lines=columns.match_lines(results),
            columns=[*columns.main_columns(results), *columns.detail_columns(results)],
            legend=columns.legend(results),
            elo_of=columns.elo_of,
            name_of=columns.name_of,
            rank_of=columns.rank_of,
            players=results.players,
            axis=_axis(results),
            rows=list(zip(columns.crosstable_labels(results), results.standings, cells, strict=True)),
            rows_in_a_block=_ROWS_IN_A_BLOCK,
            forfeits=results.forfeits[:_FORFEITS_SHOWN],
            games_shown=len(data["games"]),
            game_script=game_script,
            data=data,
        )
    )


def viewer_data(
    event: StoredEvent, games: list[Outline], entrants: list[Entrant], *, replays_itself: bool
) -> dict[str, Any]:
    """It names only the agents that play in `games`."""
    rules = event.rules
    playing = sorted({side for game in games for side in (game.black, game.white)})
    place = {number: at for at, number in enumerate(playing)}
    games = [game._replace(black=place[game.black], white=place[game.white]) for game in games]
    data = {
        "names": [entrants[number].name for number in playing],
        "players": event.player_count,
        "games": games,
    }
    if replays_itself:
        return data | {"start": str(rules.start), "look": msgspec.to_builtins(rules.start.look)}
    frames = Frames(rules)
    data["frames"] = [frames.of(game.start, rules.moves_of(game.moves)) for game in games]
    return data | {"games": [game._replace(moves="") for game in games], "parts": frames.parts}


def _axis(results: EventFigures) -> range:
    """Round Elo values that enclose every interval."""
    ends = [(s.elo or 0) + sign * (s.elo_error or 0) for s in results.standings for sign in (-1, 1)]
    low, high = min([-1, *ends]), max([1, *ends])
    steps = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    step = next(step for step in steps if 8 * step >= high - low)
    return range(step * math.floor(low / step), step * math.ceil(high / step) + 1, step)
