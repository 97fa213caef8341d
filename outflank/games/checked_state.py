"""The positions that the platform works with, and the error for rules that fail."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any

from outflank.games.look import Look
from outflank.games.state import State
from outflank.games.terms import Termination
from outflank.support.errors import OutflankError

MOST_MOVES = 200_000
"""In one game, chance included. It keeps a game's moves within one message."""
TOO_LONG = f"did not finish the game within {MOST_MOVES:,} moves"
"""The reason of a forfeit at that limit."""
MOVE_RANGE = range(-(2**31), 2**31)


def public_reason(termination: Termination, reason: str) -> str:
    """Why a game was given up, for anyone. The reason itself can quote the agent's errors, and is for its owner."""
    return reason if reason == TOO_LONG else termination.in_words


class RulesError(OutflankError):
    """A game's own code failed or broke its contract. No agent is to blame."""


class CheckedState(State):
    """A state that keeps the contract of `State`, or else raises `RulesError`.

    Built-in games subclass it. Anyone else's state is wrapped in a `PluginState`.
    """

    __slots__ = ()

    @property
    def is_over(self) -> bool:
        return not self.legal_moves

    def play(self, move: int) -> "CheckedState":
        """The caller makes sure that the move is legal."""
        raise NotImplementedError

    def sensible_moves(self) -> Sequence[int]:
        """The legal moves, without those that would keep a game of random moves from ending."""
        return self.legal_moves

    def drawn(self, rng: Random) -> int:
        """When chance moves: one of the outcomes, by its probability."""
        return rng.choices(list(self.legal_moves), self.chances)[0]

    def resumed(self) -> "CheckedState | None":
        """For a game that is over only if its players agree on the dead stones: this position, with play going on."""
        return None

    def in_play(self) -> "CheckedState":
        """The position that a game's next move was made in: this one, or the resumed one if this is over."""
        return (self.resumed() if self.is_over else None) or self

    def removals(self, stones: Iterable[int]) -> list[int]:
        """The moves that take dead stones off the final board. That for the point p is `~p`, which is negative."""
        return []

    def seat_scores(self) -> tuple[float, ...]:
        """Each player's, whether the game has `score` or `scores`."""
        score = self.score
        return (score, 0 - score)[: self.player_count]

    def view(self, player: int) -> Any:
        """In a game with hidden information, unless chance is to move."""
        raise NotImplementedError

    def look_for(self, player: int | None) -> Look | str | None:
        """What such a game shows to a person in that seat, or to spectators. It is None if the game does not say."""
        return None

    @property
    def figures(self) -> Mapping[str, float]:
        """The game's own, by name. Those of a game's last position are stored with it."""
        return {}

    def diagram(self) -> str:
        """The position as lines of text."""
        return str(self)

    def move_named(self, name: str) -> int | None:
        """The legal move that has this name, in any case, and with spaces or underscores."""
        word = "_".join(name.split())
        names = {self.move_name(move): move for move in self.legal_moves}
        lower_case = {known.lower(): move for known, move in names.items()}
        return names.get(word, lower_case.get(word.lower()))
