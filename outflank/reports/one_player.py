"""The standings of a game for one player: mean scores, tiles, and paired differences."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from outflank.event.entrants import spec_of
from outflank.reports.figures import Difference, Standing
from outflank.results.totals import Totals, tallies
from outflank.stats.elo import error_of_mean
from outflank.store.event import StoredEvent

_MOST_TILES_SHOWN = 8


def add_figures(standings: dict[int, Standing], event: StoredEvent, totals: list[Totals]) -> None:
    for entrant, games, mean, squares in event.games.scores():
        standing = standings[entrant]
        standing.games, standing.mean_score = games, mean
        standing.mean_score_error = error_of_mean(games, squares)
    for entrant, own in tallies(totals).items():
        if own.moves and own.seconds:
            standings[entrant].seconds_per_move = own.seconds / own.moves
            standings[entrant].moves_per_second = own.moves / own.seconds
    if event.rules.tiles:
        largest: dict[int, Counter[int]] = defaultdict(Counter)
        for (entrant,), tile, games in event.games.figure_counts("largest_tile"):
            largest[entrant][tile] = games
        for entrant, standing in standings.items():
            standing.tile_rates = tile_rates(event.rules.tiles, largest[entrant])


def tile_rates(tiles: Sequence[int], largest: Counter[int]) -> dict[str, float]:
    """`largest` counts the games by their largest tile."""
    games = max(1, largest.total())
    return {str(tile): sum(largest[own] for own in largest if own >= tile) / games for tile in tiles}


def tiles_worth_showing(rates: Sequence[Mapping[str, float]]) -> list[str]:
    """From the largest tile that every game reached, to the largest that any did, but no more than fit a line."""
    reached = [tile for tile in (rates[0] if rates else ()) if any(own[tile] for own in rates)]
    always = sum(all(own[tile] == 1 for own in rates) for tile in reached)
    return reached[max(0, always - 1, len(reached) - _MOST_TILES_SHOWN) :]


def differences(ranked: dict[int, Standing], event: StoredEvent) -> Iterator[Difference]:
    """Each agent against each one below it."""
    rows = event.games.scores_by_seed()
    own_draws = {entrant.name for entrant in event.entrants() if spec_of(entrant).draws}
    rank_of, names = {entrant: at for at, entrant in enumerate(ranked)}, [s.name for s in ranked.values()]
    scores = np.full((len(ranked), 1 + max((place for _, place, _, _ in rows), default=0)), np.nan)
    for (entrant,), place, score, _ in rows:
        scores[rank_of[entrant], place] = score
    for rank, name in enumerate(names):
        leads = scores[rank] - scores[rank + 1 :]
        counts = (~np.isnan(leads)).sum(axis=1)
        means = np.nansum(leads, axis=1) / np.maximum(counts, 1)
        squares = np.nansum((leads - means[:, None]) ** 2, axis=1)
        for other, games, mean, spread in zip(
            names[rank + 1 :], counts.tolist(), means, squares, strict=True
        ):
            if games:
                same_draws = own_draws.isdisjoint((name, other))
                yield Difference(name, other, games, float(mean), error_of_mean(games, spread), same_draws)
