"""The figures of a game without colours: each agent's mean score and place, and what each seat is worth."""

from outflank.reports.figures import SeatScore, Standing
from outflank.results.totals import Totals, tallies
from outflank.stats.finishes import Finishes


def add_figures(standings: dict[int, Standing], totals: list[Totals], finishes: Finishes) -> None:
    """With more than two players, an agent's `score` becomes the share of its opponents that it came before."""
    sums, means = tallies(totals), finishes.mean_scores()
    shares = finishes.shares() if finishes.seats > 2 else {}
    for number, standing in standings.items():
        standing.score_as_black = standing.score_as_white = None
        if standing.games:
            standing.mean_place = sums[number].places / standing.games
        if mean := means.get(number):
            standing.mean_score, standing.mean_score_error = mean.value, mean.error
        if finishes.seats > 2:
            share = shares.get(number)
            standing.score, standing.score_interval = (
                (share.value, share.interval) if share else (None, (0.0, 1.0))
            )


def best_scores_first(standings: dict[int, Standing]) -> dict[int, Standing]:
    """For a game in which all score alike. Of equal means, the one that gave up fewer games comes first."""

    def merit(number: int) -> tuple[bool, float, int]:
        mean = standings[number].mean_score
        return mean is None, -round(mean or 0, 9), standings[number].losses

    return {number: standings[number] for number in sorted(standings, key=merit)}


def seat_scores(finishes: Finishes) -> list[SeatScore]:
    return [
        SeatScore(seat, int(mean.weight), mean.value, mean.error)
        for seat, mean in finishes.seat_scores().items()
    ]
