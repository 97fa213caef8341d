"""Ratings over time: what each agent's rating, or mean score, was after each part of the games."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outflank.reports.figures import EventFigures
from outflank.reports.game_list import GameList
from outflank.stats.elo import ELO_PER_LOGIT
from outflank.stats.ratings import Array, strengths_from
from outflank.store.rows import Entrant

_MOST_STEPS, _FEWEST_STEPS = 40, 6
# Each step is a fit, whose cost grows with the cube of the field.
_STEPS_TIMES_AGENTS = 4000
_FEWEST_GAMES = 6
"""An earlier figure would be mostly luck."""


@dataclass
class Timeline:
    """Holds, for each step, how many games had ended and when. `values` has NaN where an agent had too few games."""

    games: list[int]
    times: list[float]
    values: dict[str, list[float]]


def timeline_of(results: EventFigures, entrants: list[Entrant], games: GameList) -> Timeline:
    rows, agents = games.rows, len(entrants)
    steps = min(len(rows), _MOST_STEPS, max(_FEWEST_STEPS, _STEPS_TIMES_AGENTS // max(1, agents)))
    if steps < 2:
        return Timeline([], [], {})
    ends = [len(rows) * step // steps for step in range(1, steps + 1)]
    parts = np.split(rows, ends[:-1])
    numbers = {entrant.name: entrant.number for entrant in entrants}
    final = np.full(agents, np.nan)
    for standing in results.standings:
        figure = standing.mean_score if results.is_by_score else standing.elo
        final[numbers[standing.name]] = np.nan if figure is None else figure
    if results.is_by_score:
        values = list(_mean_scores(parts, agents))
    else:
        bounds = [numbers[standing.name] for standing in results.standings if standing.elo_bound]
        values = list(_ratings(parts, final, bounds))
    by_agent = np.array([*values[:-1], final]).T
    return Timeline(
        ends,
        [float(rows["ended"][end - 1]) for end in ends],
        {standing.name: by_agent[numbers[standing.name]].tolist() for standing in results.standings},
    )


def _mean_scores(parts: list[NDArray[Any]], agents: int) -> Iterator[Array]:
    games, points = np.zeros(agents), np.zeros(agents)
    for part in parts:
        scored = part[~np.isnan(part["counted"])]
        for players in scored["players"].T:
            games += np.bincount(players, minlength=agents)
            points += np.bincount(players, scored["counted"], agents)
        yield np.where(games > 0, points / np.maximum(games, 1), np.nan)


def _ratings(parts: list[NDArray[Any]], final: Array, bounds: list[int]) -> Iterator[Array]:
    """Each step is shifted so that its agents average what they do today. A newcomer then moves nobody's line."""
    agents = len(final)
    won, strengths = np.zeros((agents, agents)), np.zeros(agents)
    for part in parts:
        players, places = part["players"].T, part["places"].T
        for own, other in permutations(range(len(players)), 2):
            np.add.at(won, (players[own], players[other]), (1 + np.sign(places[other] - places[own])) / 2)
        strengths = strengths_from(won, strengths)
        is_rated = ((won + won.T).sum(axis=1) >= _FEWEST_GAMES) & ~np.isnan(final)
        is_firm = is_rated & ~np.isin(np.arange(agents), bounds)
        common = is_firm if is_firm.any() else is_rated
        elos = ELO_PER_LOGIT * strengths
        shift = (final - elos)[common].mean() if common.any() else 0
        yield np.where(is_rated, elos + shift, np.nan)
