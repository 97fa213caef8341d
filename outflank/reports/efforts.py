"""Each agent's mean depth, nodes a second and longest move."""

from collections import defaultdict

from outflank.reports.figures import Standing
from outflank.results.game import Effort
from outflank.store.event import StoredEvent

_MOST_REPLAYED = 5000
"""Games. Only a replay tells who made each move, and a report should not wait for a million of those."""


def add_efforts(standings: dict[int, Standing], event: StoredEvent, games: int) -> None:
    """The first release stored no sums, so its games are replayed."""
    efforts = event.games.efforts()
    if sum(effort.games for effort in efforts.values()) < games * event.player_count:
        efforts = (
            _from_the_games(event) if games <= _MOST_REPLAYED and not event.rules.why_no_positions else {}
        )
    for number, effort in efforts.items():
        if standing := standings.get(number):
            standing.longest_move = effort.longest if standing.seconds_per_move is not None else None
            standing.mean_depth = effort.depths / effort.depth_moves if effort.depth_moves else None
            standing.nodes_per_second = effort.nodes / effort.node_seconds if effort.node_seconds else None


def _from_the_games(event: StoredEvent) -> dict[int, Effort]:
    efforts: dict[int, Effort] = defaultdict(Effort)
    for game in event.games.read():
        played, thinking = game.played, dict(game.played.thinking)
        movers = event.rules.movers(played.set_up, played.moves)
        chosen = [ply for ply in movers if ply >= played.opening]
        for ply, seconds in zip(chosen, played.times, strict=False):
            efforts[game.players[movers[ply]]].add_move(seconds, thinking.get(ply))
    return efforts
