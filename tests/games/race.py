"""A game for several that hides nothing: each moves on by one or two, and the first to reach the goal ends it."""

from dataclasses import dataclass, replace

from outflank import State


@dataclass(frozen=True)
class Race(State):
    player_count: int = 4
    steps: tuple = ()

    @property
    def player(self):
        return len(self.steps) % self.player_count

    @property
    def legal_moves(self):
        return [] if max(self.scores) >= 8 else [1, 2]

    def play(self, move):
        return replace(self, steps=(*self.steps, move))

    @property
    def scores(self):
        return [sum(self.steps[seat :: self.player_count]) for seat in range(self.player_count)]
