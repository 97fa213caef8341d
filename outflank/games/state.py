"""What the author of a game writes: one class, whose instances are the game's positions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from outflank.games.look import Look


class State:
    """One position of a game. Subclass it, best as a frozen dataclass, and never change an instance.

    A subclass gives `player`, `legal_moves`, `play`, and `score` or `scores`. The keyword arguments of its
    constructor are the game's options, and calling it makes the first position. Everything else is optional.
    """

    __slots__ = ()

    CHANCE: ClassVar[int] = -1
    """The `player` of a position in which the referee draws the move."""

    player_count: ClassVar[int] = 2
    """From 1 to 16."""

    # These three exist only for type checkers, since a dataclass would take them for its fields' defaults.
    if TYPE_CHECKING:

        @property
        def player(self) -> int:
            """Who moves: a seat, counted from 0, or `CHANCE`."""

        @property
        def legal_moves(self) -> Sequence[int]:
            """Empty once the game is over. When chance moves, these are the possible outcomes."""

        @property
        def score(self) -> float:
            """The first player's lead at the end, 0 for a draw. In a game for one player, the points so far."""

        # In place of `score`, a game may have `scores`: one number for each player. It must, for more than two.
        # A game with hidden information has a method `view(player)`: all that this player may know, as text or plain
        # data. It may then have `look_for(player)`, a `Look` or text for a person in that seat, or for spectators
        # if the player is None.
        # A game may also have `estimate`: its guess at how well the first player stands, for agents that search.
        # Its `description` is the rules in a few sentences, for language models.

    def play(self, move: int) -> "State":
        """The position after one of the legal moves."""
        raise NotImplementedError(f"{type(self).__name__} needs a method play(self, move)")

    @property
    def chances(self) -> Sequence[float] | None:
        """When chance moves: the probability of each of `legal_moves`. None makes them equally likely."""
        return None

    def move_name(self, move: int) -> str:
        """How people and outside programs write one of the legal moves."""
        return str(move)

    @property
    def look(self) -> Look | None:
        """The board, for the screens and the report page. Without one they show `str(state)`."""
        return None
