"""Where each player loses its discs, summed over many games."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from outflank.games.reversi import START, transcript
from outflank.games.reversi.analysis import Review
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.symmetry import opening_with_f5, position_key
from outflank.games.terms import Color

PHASES = ("moves 1-20", "moves 21-40", "moves 41-60")
_OPENING_MOVES = 4


@dataclass(slots=True)
class Losses:
    """Sums over some moves. A mistake is a move that loses more than the threshold."""

    moves: int = 0
    discs: float = 0.0
    mistakes: int = 0

    def to_dict(self) -> dict[str, Any]:
        mean = round(self.discs / self.moves, 3) if self.moves else None
        return {
            "moves": self.moves,
            "loss": round(self.discs, 1),
            "mean_loss": mean,
            "mistakes": self.mistakes,
        }


class Mistake(NamedTuple):
    """One poor move, with the number of its game."""

    game: int
    player: str
    review: Review

    def to_dict(self) -> dict[str, Any]:
        return {"game": self.game, "position": str(self.review.position), **self.review.to_dict()}


class PlayerLosses:
    """One player's losses: in all, by phase, by the square played and by opening, and its mistakes."""

    def __init__(self) -> None:
        self.total = Losses()
        self.phases = {phase: Losses() for phase in PHASES}
        self.squares: dict[str, Losses] = defaultdict(Losses)
        self.openings: dict[str, Losses] = defaultdict(Losses)
        self.mistakes: list[Mistake] = []

    def to_dict(self, most_mistakes: int) -> dict[str, Any]:
        def rows(key: str, groups: dict[str, Losses]) -> list[dict[str, Any]]:
            return [{key: name, **losses.to_dict()} for name, losses in groups.items()]

        return {
            **self.total.to_dict(),
            "phases": rows("phase", self.phases),
            "squares": sorted(rows("square", self.squares), key=lambda row: -row["loss"]),
            "openings": sorted(rows("opening", self.openings), key=lambda row: -row["loss"]),
            "worst": [mistake.to_dict() for mistake in worst_of(self.mistakes, most_mistakes)],
        }


class Summary:
    """Holds the losses of each player, by name. Give it each game's reviews with `add`."""

    def __init__(self, threshold: float) -> None:
        self.threshold, self.games = threshold, 0
        self.players: dict[str, PlayerLosses] = defaultdict(PlayerLosses)

    def add(self, number: int, record: GameRecord, reviews: list[Review]) -> None:
        self.games += 1
        is_usual = record.start == START
        opening = transcript(opening_with_f5(record.moves[:_OPENING_MOVES])) if is_usual else "set-up"
        for review in reviews:
            name = name_of(record, review.color)
            player, is_mistake = self.players[name], review.loss > self.threshold
            phase = player.phases[PHASES[max(0, 60 - review.position.empties) // 20]]
            for losses in (
                player.total,
                phase,
                player.squares[str(review.played.move)],
                player.openings[opening],
            ):
                losses.moves += 1
                losses.discs += review.loss
                losses.mistakes += is_mistake
            if is_mistake:
                player.mistakes.append(Mistake(number, name, review))

    def worst(self, most: int) -> list[Mistake]:
        return worst_of([mistake for player in self.players.values() for mistake in player.mistakes], most)


def name_of(record: GameRecord, color: Color) -> str:
    return (record.black if color is Color.BLACK else record.white) or color.title()


def worst_of(mistakes: list[Mistake], most: int) -> list[Mistake]:
    """The largest losses first, and each position once."""
    chosen: dict[tuple[int, int, str], Mistake] = {}
    for mistake in sorted(mistakes, key=lambda mistake: -mistake.review.loss):
        if len(chosen) == most:
            break
        chosen.setdefault(position_key(mistake.review.position), mistake)
    return list(chosen.values())
