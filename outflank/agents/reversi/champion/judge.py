"""The champion as a judge of other people's moves."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from outflank.agents.reversi.champion.search.model import shipped_model
from outflank.agents.reversi.champion.search.searcher import Finding, Limits, Searcher
from outflank.games.reversi import Position, Square
from outflank.games.reversi.analysis import Scored


def _scored(found: Finding) -> Scored:
    assert found.move is not None
    score = int(found.score) if found.is_exact else round(found.score, 1)
    return Scored(found.move, score, found.is_exact)


@dataclass(frozen=True)
class ChampionJudge:
    """A `Judge` that searches to `depth`, or to the end of the game from `exact_empties` empty squares or fewer."""

    depth: int
    exact_empties: int
    threads: int = 1
    seconds: float | None = None
    """For all of a position's moves together."""

    def _begin(self, position: Position) -> tuple[Searcher, Limits]:
        """A new table, so that a verdict does not depend on what was asked before."""
        if position.empties <= self.exact_empties:
            limits, doublings = Limits(), position.empties - 18
        else:
            limits, doublings = Limits(self.depth), self.depth - 10
        megabytes = 2 ** min(max(doublings, 0), 7)
        return Searcher(shipped_model(), megabytes, self.threads), limits

    def _score(
        self, searcher: Searcher, position: Position, moves: Iterable[Square], limits: Limits
    ) -> list[Scored]:
        scored = (_scored(searcher.score_move(position, move, limits)) for move in moves)
        return sorted(scored, key=lambda entry: -entry.score)

    def score_all(self, position: Position) -> list[Scored]:
        searcher, limits = self._begin(position)
        if self.seconds is not None and position.legal_moves:
            limits = replace(limits, seconds=self.seconds / len(position.legal_moves))
        return self._score(searcher, position, position.legal_moves, limits)

    def compare(self, position: Position, played: Square) -> tuple[Scored, Scored]:
        searcher, limits = self._begin(position)
        best = _scored(searcher.search(position, limits))
        if best.move == played:
            return best, best
        # An estimate is comparable only with one that was made in the same way.
        both = self._score(searcher, position, (played, best.move), limits)
        return both[0], next(entry for entry in both if entry.move == played)
