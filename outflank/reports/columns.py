"""The standings as text, the same for the terminal and the page."""

from collections.abc import Callable
from itertools import count, pairwise
from typing import NamedTuple

from outflank.reports.figures import EventFigures, Standing
from outflank.reports.one_player import tiles_worth_showing
from outflank.support.text import counted, duration

_BOUND_MARKS = {None: "", "lower": ">", "upper": "<"}


class Column(NamedTuple):
    """One column of the standings: its heading, and how to write an agent's cell."""

    heading: str
    cell: Callable[[Standing], str]


_TIME = Column("Per move", lambda s: "-" if s.seconds_per_move is None else duration(s.seconds_per_move))
_FORFEITS = Column("Forfeits", lambda s: str(s.forfeits))


def _shown(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _interval(standing: Standing) -> str:
    low, high = standing.score_interval
    return f"{100 * low:.0f}-{100 * high:.0f}%" if standing.games else "-"


def elo_of(standing: Standing) -> str:
    return _BOUND_MARKS[standing.elo_bound] + _shown(standing.elo, "+z.0f")


def name_of(standing: Standing) -> str:
    if standing.status == "active":
        return standing.name
    return f"{standing.name} ({'replaced' if standing.replaced_by else standing.status})"


def rank_of(standing: Standing) -> str:
    return str(standing.rank or "-")


def crosstable_labels(results: EventFigures) -> list[str]:
    """Ranks, and then w1, w2 and so on for the withdrawn and the replaced."""
    unranked = count(1)
    return [str(standing.rank or f"w{next(unranked)}") for standing in results.standings]


def main_columns(results: EventFigures) -> list[Column]:
    if results.players == 1:
        return [
            Column("Games", lambda s: str(s.games)),
            Column("Mean score", lambda s: _shown(s.mean_score, "z,.1f")),
            Column("+/-", lambda s: _shown(s.mean_score_error, ",.1f")),
            _TIME,
            Column("Moves/s", lambda s: _shown(s.moves_per_second, ",.0f")),
            _FORFEITS,
        ]
    by_format = {
        "swiss": [Column("Points", lambda s: _shown(s.points, "g"))],
        "knockout": [Column("Rounds", lambda s: _shown(s.points, "g"))],
    }
    return [
        *by_format.get(results.settings["format"], [Column("Games", lambda s: str(s.games))]),
        Column("Wins", lambda s: str(s.wins)),
        Column("Draws", lambda s: str(s.draws)),
        Column("Losses", lambda s: str(s.losses)),
        Column("Win rate", lambda s: _shown(s.score, ".1%")),
        Column("95%", _interval),
        Column("Elo", elo_of),
        Column("+/-", lambda s: _shown(s.elo_error, ".0f")),
        Column("LOS", lambda s: _shown(s.los, ".0%")),
    ]


def _tile_column(tile: str) -> Column:
    return Column(tile, lambda s: format(s.tile_rates[tile], ".1%") if s.tile_rates and s.games else "-")


def detail_columns(results: EventFigures) -> list[Column]:
    if results.players == 1:
        rates = [
            standing.tile_rates for standing in results.standings if standing.tile_rates and standing.games
        ]
        return [_tile_column(tile) for tile in tiles_worth_showing(rates)]
    columns = [
        Column("As Black", lambda s: _shown(s.score_as_black, ".1%")),
        Column("As White", lambda s: _shown(s.score_as_white, ".1%")),
        Column("Margin", lambda s: _shown(s.mean_margin, "+z.1f")),
        _TIME,
        _FORFEITS,
    ]
    if results.settings["format"] == "swiss":
        columns.append(Column("Buchholz", lambda s: _shown(s.buchholz, "g")))
    return columns


def summary(results: EventFigures) -> str:
    left = f", {results.games_left:,} still to play" if results.games_left else ""
    games = f"{counted(results.games, 'game')}, {results.distinct_games:,} distinct{left}"
    if results.players == 1:
        return f"{games}. Intervals are at 95%."
    return f"{games}. A draw is half a win. {_origin(results)}"


def _origin(results: EventFigures) -> str:
    if anchor := [s.name for s in results.standings if s.elo == 0 and s.elo_error == 0]:
        return f"Elo is 0 for {anchor[0]}."
    is_bound = {standing.elo_bound is not None for standing in results.standings if standing.elo is not None}
    return "Elo averages 0 without the bounds." if is_bound == {True, False} else "Elo averages 0."


def legend(results: EventFigures) -> list[str]:
    lines = []
    if any(standing.los is not None for standing in results.standings):
        lines.append("LOS is the likelihood that an agent is stronger than the next.")
    if results.players == 1 and detail_columns(results):
        lines.append("Under each tile is the share of games that reached it.")
    if any(standing.elo_bound for standing in results.standings):
        lines.append("An Elo with > or < is only a bound: clean sweeps do not show how wide a gap is.")
    return lines


def match_lines(results: EventFigures) -> list[str]:
    lines = []
    if match := results.match:
        lines += [
            f"{match.agent} against {match.opponent}: Elo {match.elo:+z.1f} +/- {match.elo_error:.1f}, "
            f"nElo {match.nelo:+z.1f} +/- {match.nelo_error:.1f}, LOS {match.los:.1%}",
            f"Pairs that scored 0, 0.5, 1, 1.5 and 2 points: {match.pentanomial}",
        ]
    neighbours = set(pairwise(standing.name for standing in results.standings))
    for lead in results.differences:
        if (lead.agent, lead.other) in neighbours:
            error = "" if lead.error is None else f" +/- {lead.error:,.1f}"
            lines.append(
                f"{lead.agent} against {lead.other}: {lead.mean:+z,.1f}{error} a game, "
                f"on the same {counted(lead.games, 'seed')}"
            )
    if test := results.sprt:
        lines.append(
            f"SPRT {test.result} after {counted(sum(test.pentanomial), 'pair')}: LLR {test.llr:.2f} "
            f"({test.lower_bound:.2f}, {test.upper_bound:.2f}), {test.model} Elo [{test.elo0:g}, {test.elo1:g}]"
        )
    return lines
