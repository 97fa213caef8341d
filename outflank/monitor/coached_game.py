"""A person's game of 2048 with the champion's advice, without a screen."""

from dataclasses import dataclass, field

from outflank.games.twenty48.advice import Advice, Adviser
from outflank.games.twenty48.board import Direction
from outflank.games.twenty48.position import Position
from outflank.monitor.human_game import HumanGame, Step


@dataclass
class CoachedGame:
    """Holds the `game`, and the advice for its current position.

    While `warns`, a move that is worth less than `threshold` of the best leaves a warning as the game's message.
    """

    game: HumanGame
    adviser: Adviser
    threshold: float
    warns: bool = True
    suggests: bool = True
    _advised: tuple[Step, Advice] | None = field(default=None, repr=False)

    @property
    def position(self) -> Position:
        assert isinstance(self.game.state, Position)
        return self.game.state

    @property
    def advice(self) -> Advice | None:
        """None once the game is over."""
        if self.game.is_over:
            return None
        if self._advised is None or self._advised[0] is not self.game.step:
            self._advised = (self.game.step, self.adviser.advise(self.position))
        return self._advised[1]

    def slide(self, move: Direction) -> None:
        if (advice := self.advice) is None:
            return
        if move not in advice.worth:
            self.game.message = f"No tile can move {move}."
            return
        self.game.play(move)
        if self.warns and advice.worth[move] < self.threshold:
            self.game.message = f"Careful: {advice.verdict_on(move)}. Press u to take it back."

    def accept(self) -> None:
        if advice := self.advice:
            self.slide(advice.best)
