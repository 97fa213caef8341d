"""A suite: positions with the scores of their moves, as an OBF file holds them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from outflank.games.reversi import Position, Square
from outflank.games.reversi.analysis import Judge, Scored
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.square import NUMBERS

Source = Literal["file", "exact", "estimated"]
"""Where a loss comes from: the file's scores, the champion's solution, or its estimate."""


@dataclass(frozen=True)
class ScoredPosition:
    """A position, its score with the best play, and the scores of those moves that the file lists."""

    position: Position
    score: int
    moves: dict[Square, int]
    is_estimated: bool

    @classmethod
    def of(cls, record: GameRecord) -> Self | None:
        """None unless it is a position with scores."""
        entries = [entry.rpartition(":") for entry in record.tags.get("scores", "").split()]
        if record.moves or not entries or not all(score.lstrip("+-").isdecimal() for *_, score in entries):
            return None
        moves = {Square(move): int(score) for move, _, score in entries if move in NUMBERS}
        is_estimated = record.tags.get("scores_are") == "estimated"
        return cls(record.start, max(int(score) for *_, score in entries), moves, is_estimated)

    @property
    def best_moves(self) -> list[Square]:
        return [move for move, score in self.moves.items() if score == self.score]

    def loss_of(self, move: Square, judge: Callable[[], Judge]) -> tuple[float, Source]:
        """The judge is needed only for a move that is not listed."""
        if move in self.moves:
            return self.score - self.moves[move], "file"
        best, played = judge().compare(self.position, move)
        if played.is_exact:
            return max(0, self.score - played.score), "exact"
        return round(best.score - played.score, 1), "estimated"

    def differences(self, score: int, move: Square | None, moves: dict[Square, int]) -> list[str]:
        """Between the file and a solution, with its best move and the scores of any other `moves`."""
        found = [] if score == self.score else [f"the file's score is {self.score:+d}"]
        solved = moves if move is None else {move: score, **moves}
        return found + [
            f"the file has {square} {self.moves[square]:+d}"
            for square, value in solved.items()
            if self.moves.get(square, value) != value and not (found and square == move)
        ]


def obf_line(position: Position, scores: Sequence[Scored], comment: str) -> str:
    """OBF has only whole scores, so estimates are rounded."""
    entries = "".join(f" {str(s.move).upper()}:{max(-64, min(64, round(s.score))):+d};" for s in scores)
    return f"{position};{entries} % {comment}\n"
