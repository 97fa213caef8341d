"""What each refinement of MinMax saves."""

import time
from dataclasses import dataclass, field
from itertools import chain
from random import Random
from typing import Any

from scipy.optimize import brentq

from outflank.agents.reversi.classic.alphabeta import AlphaBeta
from outflank.agents.reversi.classic.hash import Hash
from outflank.agents.reversi.classic.hash_history import HashHistory
from outflank.agents.reversi.classic.history import History
from outflank.agents.reversi.classic.minmax import MinMax
from outflank.agents.reversi.classic.negamax import NegaMax
from outflank.agents.reversi.classic.search import Search, SearchAgent, new_search
from outflank.games.reversi import Game, Position
from outflank.games.terms import Color
from outflank.learning.findings import Chart, Column, Findings, Reporter, Table

# A search that prunes more goes deeper, so that each takes a measurable time over a game.
_WHOLE_GAME_DEPTHS: dict[type[SearchAgent], int] = {
    MinMax: 5,
    NegaMax: 5,
    AlphaBeta: 8,
    Hash: 8,
    History: 9,
    HashHistory: 10,
}
_COLUMNS = (
    Column("search", "Search"),
    Column("depth", "Depth", "d"),
    Column("nodes", "Nodes", ",.0f"),
    Column("seconds", "Seconds", ".3f"),
    Column("nanoseconds_per_node", "ns/node", ".0f"),
    Column("branching", "Branching", ".2f"),
    Column("exact_hits", "Exact", ".2%"),
    Column("partial_hits", "Partial", ".2%"),
)


def branching_factor(nodes_a_move: float, depth: int) -> float:
    """The b for which a move costs 1 + b + ... + b^depth nodes."""
    return float(brentq(lambda b: sum(b**ply for ply in range(depth + 1)) - nodes_a_move, 0, 64))


@dataclass
class _MeasuredSearch:
    """One kind of search at one depth, with its totals over all the moves that it has chosen."""

    kind: type[SearchAgent]
    depth: int
    search: Search = field(default_factory=new_search)
    moves: int = 0
    seconds: float = 0.0

    def choose(self, agent: SearchAgent, position: Position) -> int:
        began = time.perf_counter()
        choice = agent.search_to(self.search, position, self.depth)
        self.seconds += time.perf_counter() - began
        self.moves += 1
        return int(choice.move)

    def row(self, games: int) -> dict[str, Any]:
        nodes, has_table = int(self.search.nodes), self.kind in (Hash, HashHistory)
        return {
            "search": self.kind.__name__,
            "depth": self.depth,
            "nodes": nodes / games,
            "seconds": self.seconds / games,
            "nanoseconds_per_node": 1e9 * self.seconds / nodes,
            "branching": branching_factor(nodes / self.moves, self.depth),
            "exact_hits": int(self.search.exact_hits) / nodes if has_table else None,
            "partial_hits": int(self.search.partial_hits) / nodes if has_table else None,
        }


def _play(measured: _MeasuredSearch, color: Color, rng: Random) -> list[Position]:
    """A game against random moves. Returns the positions that the agent searched."""
    game, agent, searched = Game(), measured.kind(), []
    while legal := game.position.legal_moves:
        if game.position.to_move is color:
            searched.append(game.position)
            game.play(measured.choose(agent, game.position))
        else:
            game.play(rng.choice(legal))
    return searched


def study(games: int, depth: int, seed: int, report: Reporter) -> Findings:
    whole = [_MeasuredSearch(kind, deep) for kind, deep in _WHOLE_GAME_DEPTHS.items()]
    depths = range(1, depth + 1)
    by_depth = {kind: [_MeasuredSearch(kind, deep) for deep in depths] for kind in _WHOLE_GAME_DEPTHS}
    with report.bar("Searching", games) as progress:
        for number in range(games):
            color = Color.WHITE if number % 2 else Color.BLACK
            for measured in whole:
                positions = _play(measured, color, Random(f"{seed} {number}"))
            # Every search is then compared on the positions of the last one's game.
            for measured in chain.from_iterable(by_depth.values()):
                agent = measured.kind()
                for position in positions:
                    measured.choose(agent, position)
            progress(number + 1)
    tables = [
        Table(
            "whole_games",
            "A game against random moves, each search at its own depth",
            _COLUMNS,
            [measured.row(games) for measured in whole],
        ),
        Table(
            "same_positions",
            "A game's positions, the same for each search",
            _COLUMNS,
            [searches[-1].row(games) for searches in by_depth.values()],
        ),
    ]
    series = {}
    for kind, searches in by_depth.items():
        series[kind.__name__] = [(measured.depth, measured.row(games)["branching"]) for measured in searches]
    remark = (
        f"Means over {games} games. Exact and Partial are the shares of nodes with such a hit in the table."
    )
    return Findings(
        tables, [Chart("Branching factor", "depth", series)], {"games": games, "seed": seed}, remark
    )
