from dataclasses import dataclass

import outflank


@dataclass(frozen=True)
class Nim(outflank.State):
    stones: int = 21
    player: int = 0

    @property
    def legal_moves(self):
        return [n for n in (1, 2, 3) if n <= self.stones]

    def play(self, move):
        return Nim(self.stones - move, 1 - self.player)

    @property
    def score(self):
        return 1 if self.player == 1 else -1
