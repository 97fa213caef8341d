"""Each seat draws a secret, which is easy to find in any bytes. In two rounds it may raise unseen, or hold."""

from dataclasses import dataclass, replace

from outflank import State

SECRETS = range(1_900_000_000, 1_900_004_000, 2)


@dataclass(frozen=True)
class Sealed(State):
    player_count: int = 3
    together: bool = False
    secrets: tuple = ()
    moves: tuple = ()
    turns: int = 0

    @property
    def player(self):
        return State.CHANCE if len(self.secrets) < self.player_count else self.turns % self.player_count

    @property
    def legal_moves(self):
        if self.player == State.CHANCE:
            return SECRETS
        own = self.secrets[self.player]
        return (
            []
            if self.turns == 2 * self.player_count
            else [own, own + 1][: 1 + (self.raises(self.player) < 3)]
        )

    def raises(self, seat):
        return sum(move % 2 for mover, move in self.moves if mover == seat)

    def play(self, move):
        if self.player == State.CHANCE:
            return replace(self, secrets=(*self.secrets, move))
        return replace(self, moves=(*self.moves, (self.player, move)), turns=self.turns + 1 - move % 2)

    @property
    def scores(self):
        own = [secret % 5 + self.raises(seat) for seat, secret in enumerate(self.secrets)]
        return [sum(own)] * len(own) if self.together else own

    def view(self, player):
        return {"secret": self.secrets[player], "raises": self.raises(player)}

    def move_name(self, move):
        return f"{('hold', 'raise')[move % 2]}-{move}"
