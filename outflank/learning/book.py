"""Building an opening book, best lines first."""

import heapq
from itertools import count
from pathlib import Path

from outflank.agents.reversi.champion.book import Book, Entry
from outflank.agents.reversi.champion.search.model import shipped_model
from outflank.agents.reversi.champion.search.searcher import Limits, Searcher
from outflank.games.reversi import START, Position
from outflank.games.reversi.game import after_forced_pass
from outflank.learning.checkpoints import Checkpoint, command_of
from outflank.learning.findings import Reporter

_MEGABYTES = 64
_SORTING_DEPTH = 6
# A line's cost is the discs that its moves give away, plus this for each move.
_COST_OF_A_PLY = 1.0


def build(positions: int, depth: int, threads: int, output: Path, report: Reporter) -> None:
    """Adds first the positions that the least loss leads to. It goes on from a checkpoint."""
    settings = {"positions": positions, "depth": depth}
    checkpoint = Checkpoint(output, "book", command_of("train book", [], settings))
    saved = Book.from_arrays(checkpoint.arrays, checkpoint.path) if checkpoint.arrays else Book()
    book, order = Book(), count()
    waiting: list[tuple[float, int, Position]] = [(0, next(order), START)]
    with report.bar("Searching", positions) as progress:
        while waiting and len(book) < positions:
            cost, _, position = heapq.heappop(waiting)
            if position.is_over or book.find(position):
                continue
            entry = saved.find(position) or _searched(position, depth, threads)
            book.add(position, entry)
            sorter = Searcher(shipped_model(), 1)
            scores = {
                move: sorter.score_move(position, move, Limits(_SORTING_DEPTH)).score
                for move in position.legal_moves
            }
            for move, score in scores.items():
                loss = max(scores[entry.move] - score, 0)
                child = after_forced_pass(position.play(move))
                heapq.heappush(waiting, (cost + loss + _COST_OF_A_PLY, next(order), child))
            if checkpoint.is_due and len(book) > len(saved):
                checkpoint.save(book.arrays())
            progress(len(book))
    checkpoint.finish(book.arrays(), **settings)


def _searched(position: Position, depth: int, threads: int) -> Entry:
    found = Searcher(shipped_model(), _MEGABYTES, threads).search(position, Limits(depth))
    assert found.move is not None
    return Entry(found.move, found.score, found.depth)
