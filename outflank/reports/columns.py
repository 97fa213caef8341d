"""The standings as text, the same for the terminal and the page."""

import math
from collections.abc import Callable
from itertools import count, pairwise
from typing import NamedTuple

from outflank.reports.figures import EventFigures, Standing
from outflank.reports.one_player import tiles_worth_showing
from outflank.support.text import counted, duration
from outflank.views.wording import BOUND_MARKS

# One of two equal agents wins five games running once in 16 tries, whatever the interval says.
_LEAST_TELLING_LEAD = 6
ABOUT_THE_BEST = "Best is the mean over the later half of the rounds."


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


def with_error(mean: float | None, error: float | None, sign: str = "+/-") -> str:
    """With as many decimals as two digits of the error need."""
    if mean is None:
        return "-"
    decimals = min(6, max(0, 1 - math.floor(math.log10(error)))) if error else 2
    return f"{mean:z,.{decimals}f}" + ("" if error is None else f" {sign} {error:,.{decimals}f}")


_GAMES = Column("Games", lambda s: str(s.games))
_MEAN_SCORE = Column("Mean score", lambda s: with_error(s.mean_score, s.mean_score_error))


def elo_of(standing: Standing) -> str:
    return BOUND_MARKS[standing.elo_bound] + _shown(standing.elo, "+z.0f")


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
            _GAMES,
            Column("Mean score", lambda s: _shown(s.mean_score, "z,.1f")),
            Column("+/-", lambda s: _shown(s.mean_score_error, ",.1f")),
            _TIME,
            Column("Moves/s", lambda s: _shown(s.moves_per_second, ",.0f")),
            _FORFEITS,
        ]
    if results.is_by_score:
        return [_GAMES, _MEAN_SCORE]
    first = _GAMES
    if results.format.points_heading:
        first = Column(results.format.points_heading, lambda s: _shown(s.points, "g"))
    ratings = [Column("Elo", elo_of), Column("+/-", lambda s: _shown(s.elo_error, ".0f"))]
    has_byes = any(standing.byes for standing in results.standings)
    record = [
        Column("Draws", lambda s: str(s.draws)),
        Column("Losses", lambda s: str(s.losses)),
        Column("Win rate", lambda s: _shown(s.score, ".1%")),
        Column("95%", _interval),
    ]
    if results.players > 2:
        record = [
            Column("Mean place", lambda s: _shown(s.mean_place, ".2f")),
            Column("Ahead of", lambda s: _shown(s.score, ".1%")),
        ]
    return [
        first,
        *([Column("Byes", lambda s: str(s.byes))] if has_byes else []),
        Column("Wins", lambda s: str(s.wins)),
        *record,
        *([] if results.match else ratings),  # a match has its one Elo figure in `match_lines`
        *([Column("LOS", lambda s: _shown(s.los, ".0%"))] if _has_los(results) else []),
        *([] if results.has_colors else [_MEAN_SCORE]),
    ]


def _has_los(results: EventFigures) -> bool:
    """A short match says in words how sure it is."""
    return not results.match or results.sprt is not None


def page_columns(results: EventFigures) -> list[Column]:
    """What ranks the agents comes first, so that a phone shows it without scrolling."""
    leading = ("Points", "Rounds", "Elo", "Mean score", "+/-")
    return sorted(main_columns(results), key=lambda column: column.heading not in leading)


def crosstable_cells(scores: list[float | None]) -> str:
    """As HTML, each in a class from s0 to s4. A template would be slow for the 90,000 cells of a large class."""
    percents = (None if score is None else round(100 * score) for score in scores)
    return "".join("<td></td>" if p is None else f'<td class="s{(p + 12) // 25}">{p}</td>' for p in percents)


def _search_columns(results: EventFigures) -> list[Column]:
    """Depth, speed and tokens are shown if any agent gave them."""
    columns = [Column("Longest", lambda s: "-" if s.longest_move is None else duration(s.longest_move))]
    if any(standing.mean_depth is not None for standing in results.standings):
        columns.append(Column("Depth", lambda s: _shown(s.mean_depth, ".1f")))
    if any(standing.nodes_per_second is not None for standing in results.standings):
        columns.append(Column("Nodes/s", lambda s: _abbreviated(s.nodes_per_second)))
    if any(standing.tokens or standing.illegal_answers for standing in results.standings):
        columns.append(Column("Tokens", lambda s: f"{s.tokens:,}" if s.tokens else "-"))
        columns.append(
            Column("Illegal", lambda s: f"{s.illegal_answers:,}" if s.tokens or s.illegal_answers else "-")
        )
    return columns


def _abbreviated(count: float | None) -> str:
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if count and count >= size:
            return f"{count / size:.1f} {unit}"
    return _shown(count, ".0f")


def _tile_column(tile: str) -> Column:
    return Column(tile, lambda s: format(s.tile_rates[tile], ".1%") if s.tile_rates and s.games else "-")


def detail_columns(results: EventFigures) -> list[Column]:
    if results.players == 1:
        rates = [
            standing.tile_rates for standing in results.standings if standing.tile_rates and standing.games
        ]
        return [*map(_tile_column, tiles_worth_showing(rates)), *_search_columns(results)]
    columns = []
    if results.has_colors:
        columns = [
            Column("As Black", lambda s: _shown(s.score_as_black, ".1%")),
            Column("As White", lambda s: _shown(s.score_as_white, ".1%")),
            Column("Margin", lambda s: _shown(s.mean_margin, "+z.1f")),
        ]
    columns += [_TIME, *_search_columns(results), _FORFEITS]
    if results.format.has_tie_breaks:
        columns += [
            Column("Buchholz", lambda s: _shown(s.buchholz, "g")),
            Column("Total margin", lambda s: _shown(s.total_margin, "+zg")),
        ]
    return columns


def parameter_table(results: EventFigures) -> tuple[list[str], list[list[str]]]:
    """Headings and rows. The estimates at each quarter of the rounds show whether a parameter has settled."""
    assert results.tuning and results.best
    parameters = results.tuning.parameters
    rounds = len(parameters[0].path) - 1
    shown = sorted({rounds * quarter // 4 for quarter in (1, 2, 3, 4)} - {0})
    rows = [
        [p.name, *map(str, [p.low, p.high, p.start, *(p.path[at] for at in shown), results.best[p.name]])]
        for p in parameters
    ]
    return ["Parameter", "Low", "High", "Start", *(f"Round {at}" for at in shown), "Best"], rows


def summary(results: EventFigures) -> str:
    left = f", {results.games_left:,} still to play" if results.games_left else ""
    games = f"{counted(results.games, 'game')}, {results.distinct_games:,} distinct{left}"
    if results.tuning:
        return f"{games}. The agent played itself, with its parameters changed at random."
    if results.is_by_score:
        return f"{games}. {'All the players of a game score alike. ' * (results.players > 1)}Intervals are at 95%."
    if results.players > 2:
        return f"{games}. Ratings come from the finishing order. {_origin(results)}"
    return f"{games}. A draw is half a win.{'' if results.match else f' {_origin(results)}'}"


def _origin(results: EventFigures) -> str:
    if anchor := [s.name for s in results.standings if s.elo == 0 and s.elo_error == 0]:
        return f"Elo is 0 for {anchor[0]}."
    is_bound = {standing.elo_bound is not None for standing in results.standings if standing.elo is not None}
    return "Elo averages 0 without the bounds." if is_bound == {True, False} else "Elo averages 0."


def legend(results: EventFigures) -> list[str]:
    lines = list(results.format.legend)
    if results.players > 2 and (len(results.standings) < results.players or results.format.has_baselines):
        lines.append("An agent that had several seats in a game is counted once for each.")
    if results.players > 2 and not results.is_by_score:
        lines.append("Ahead of is the share of its opponents that an agent came before. A tie counts half.")
    if _has_los(results) and any(standing.los is not None for standing in results.standings):
        lines.append("LOS is the likelihood that an agent is stronger than the next.")
    if any(standing.tile_rates and standing.games for standing in results.standings):
        lines.append("Under each tile is the share of games that reached it.")
    if any(standing.elo_bound for standing in results.standings):
        lines.append("An Elo with > or < is only a bound: clean sweeps do not show how wide a gap is.")
    return lines


def verdict(results: EventFigures) -> str:
    """An SPRT's, in words."""
    if not (test := results.sprt):
        return ""
    first, second = (results.match.agent, results.match.opponent) if results.match else ("one", "the other")
    unit = "nElo" if test.model == "normalized" else "Elo"
    lower, upper = f"{test.elo0:+zg} {unit}", f"{test.elo1:+zg} {unit}"
    return {
        "passed": f"The SPRT passed: {first} is nearer to {upper} against {second} than to {lower}.",
        "failed": f"The SPRT failed: {first} is nearer to {lower} against {second} than to {upper}.",
        "undecided": f"The SPRT has not decided whether {first} is at {lower} or at {upper} against {second}.",
    }[test.result]


def match_in_words(results: EventFigures) -> list[str]:
    """Who won a match of a fixed length, and how sure that is. It is empty for any other event."""
    if not results.match or results.sprt:
        return []
    ahead, behind = sorted(results.standings, key=lambda standing: -(standing.score or 0))
    record = f"{counted(ahead.wins, 'win')}, {counted(ahead.draws, 'draw')} and {ahead.losses:,} loss"
    record += "" if ahead.losses == 1 else "es"
    if ahead.wins == ahead.losses:
        who = f"{ahead.name} and {behind.name} are level, with {record} each."
    else:
        who = f"{ahead.name} {'leads' if results.games_left else 'beat'} {behind.name}, with {record}."
    low, high = ahead.score_interval
    lead = ahead.wins - ahead.losses
    expected = f"Over many games, {ahead.name} would probably score between {low:.0%} and {high:.0%}."
    if behind.forfeits and 2 * behind.forfeits >= lead:
        return [
            who,
            f"That does not show which is stronger, because {behind.name}'s forfeits may have decided it.",
        ]
    if 2 * results.distinct_games < results.games and not results.hidden_information:
        return [who, "That does not show which is stronger, because most of the games were the same."]
    if low <= 0.5:
        return [who, "It is too close to tell which is stronger. Play more --games to find out.", expected]
    if lead < _LEAST_TELLING_LEAD:
        return [who, "That is too few games to tell which is stronger. Play more --games to find out."]
    return [who, "That is very unlikely to be luck.", expected]


def match_lines(results: EventFigures) -> list[str]:
    """The conclusions under the standings: of a tuning, a match, the seats, neighbours who play alone, and an SPRT."""
    lines = []
    if results.tuning and results.tuning.spec:
        lines += [f"Tuned: {results.tuning.spec}", f"Confirm it with: {results.tuning.command}"]
    if match := results.match:
        lines.append(
            f"{match.agent} against {match.opponent}: Elo {match.elo:+z.1f} +/- {match.elo_error:.1f}"
        )
        if results.sprt:
            lines[-1] += f", nElo {match.nelo:+z.1f} +/- {match.nelo_error:.1f}, LOS {match.los:.1%}"
            lines.append(f"Pairs that scored 0, 0.5, 1, 1.5 and 2 points: {match.pentanomial}")
    if not results.is_by_score:
        lines += [
            f"Mean score in seat {seat.seat}: {with_error(seat.mean, seat.error)}" for seat in results.seats
        ]
    neighbours = set(pairwise(standing.name for standing in results.standings))
    for lead in results.differences:
        if (lead.agent, lead.other) in neighbours:
            error = "" if lead.error is None else f" +/- {lead.error:,.1f}"
            seeds = f"on the same {counted(lead.games, 'seed')}" if lead.same_draws else "on different draws"
            lines.append(f"{lead.agent} against {lead.other}: {lead.mean:+z,.1f}{error} a game, {seeds}")
    if test := results.sprt:
        lines.append(
            f"SPRT {test.result} after {counted(sum(test.pentanomial), 'pair')}: LLR {test.llr:.2f} "
            f"({test.lower_bound:.2f}, {test.upper_bound:.2f}), {test.model} Elo [{test.elo0:g}, {test.elo1:g}]"
        )
    return lines
