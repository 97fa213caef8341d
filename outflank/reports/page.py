"""One self-contained HTML page, and the templates that it shares with the site."""

import math
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from outflank.event.public import PublicEvent
from outflank.reports import charts, columns, forfeits
from outflank.reports.game_list import RESULT_FILTERS, GameList
from outflank.reports.public import public_results
from outflank.reports.timeline import timeline_of
from outflank.reports.viewer import viewer_data, views_of
from outflank.support.text import counted, plain, shorten
from outflank.views import rounds

TEMPLATES = Path(__file__).with_name("templates")
MOST_GAMES = 20_000
MOST_FRAMES = 50_000
"""For a game that the page cannot replay by itself, and so holds move by move."""
MOST_MOVES = 3_000_000
"""For a game that the page replays by itself."""
MOST_SCORED_MOVES = 60_000
"""A page with more leaves out the agents' scores for their moves."""


class Links(NamedTuple):
    """How a page refers to an agent, to a list of games and to one game. A name, a query or a number follows each."""

    agent_prefix: str = "#games?agent="
    games_prefix: str = "#games?"
    game_prefix: str = "#games?game="

    def agent(self, name: str) -> str:
        return self.agent_prefix + quote(name, safe="")

    def games(self, **filters: object) -> str:
        pairs = (f"{key}={quote(str(value), safe='')}" for key, value in filters.items() if value)
        return self.games_prefix + "&".join(pairs)

    def game(self, number: int) -> str:
        return f"{self.game_prefix}{number}"


def templates(*more_folders: Path) -> Environment:
    loader = FileSystemLoader([*more_folders, TEMPLATES])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals |= {
        "charts": charts,
        "columns": columns,
        "forfeits": forfeits,
        "rounds": rounds,
        "counted": counted,
        "result_filters": RESULT_FILTERS,
    }
    environment.filters["brief"] = lambda text: plain(shorten(text, 300))
    return environment


def as_page(event: PublicEvent, anchor: str | None = None) -> str:
    """Of a large event it holds a sample of the games, and the forfeits that it links to."""
    results = public_results(event, anchor)
    game_script, moves = event.rules.page_script(), event.games.total_moves()
    most_frames = MOST_FRAMES / (1 + len(views_of(event)))
    share = max(results.games / MOST_GAMES, moves / (MOST_MOVES if game_script else most_frames))
    causes = forfeits.causes_by_agent(results.forfeits)
    linked = [
        game
        for own in causes.values()
        for cause in own[: forfeits.CAUSES_SHOWN]
        for game in cause.games[: forfeits.GAMES_LINKED]
    ]
    games = event.games.outlines(max(1, math.ceil(share)), also=linked)
    reasons = {forfeit.game: forfeit.reason for forfeit in results.forfeits}
    game_list = GameList(event)
    entrants = event.entrants()  # last, because a runner may be adding agents
    return (
        templates()
        .get_template("page.html")
        .render(
            results=results,
            links=Links(),
            causes=causes,
            timeline=timeline_of(results, entrants, game_list),
            game_script=game_script,
            data=viewer_data(event, games, entrants, reasons, with_scores=moves <= MOST_SCORED_MOVES),
        )
    )
