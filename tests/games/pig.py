"""Dice, for one or two: roll on at the risk of a 1, or hold. A side moves many times running."""

from dataclasses import dataclass, replace

from outflank import State

ROLL, HOLD = 0, 1


@dataclass(frozen=True)
class Pig(State):
    turns: int = 6
    solo: bool = False
    player: int = 0
    roller: int = 0
    at_stake: int = 0
    score: int = 0

    @property
    def player_count(self):
        return 1 if self.solo else 2

    @property
    def legal_moves(self):
        if not self.turns:
            return []
        return range(1, 7) if self.player == State.CHANCE else [ROLL, HOLD]

    def play(self, move):
        if self.player == State.CHANCE:
            return (
                self._next(0)
                if move == 1
                else replace(self, player=self.roller, at_stake=self.at_stake + move)
            )
        return replace(self, player=State.CHANCE) if move == ROLL else self._next(self.at_stake)

    def _next(self, points):
        following = 0 if self.solo else 1 - self.roller
        score = self.score + (-points if self.roller else points)
        return Pig(self.turns - 1, self.solo, following, following, 0, score)

    def move_name(self, move):
        return f"rolls {move}" if self.player == State.CHANCE else ("roll", "hold")[move]
