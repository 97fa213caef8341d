"""A person's game against an agent, without a screen. Slow work is handed out as jobs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeAlias

from outflank.agents.interface import Choice, Resignation
from outflank.games.reversi import Game, Square
from outflank.games.reversi.analysis import Judge, Review, Scored
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.records.replay import replay
from outflank.games.terms import Color, Termination
from outflank.support.errors import OutflankError

Job: TypeAlias = Callable[[], Callable[[], None]]
"""It may run in another thread. What it returns takes in the result, back in the first one."""


class Opponent(Protocol):
    name: str

    def new_game(self) -> None: ...
    def choose(self, game: Game) -> Choice: ...


@dataclass
class HumanGame:
    color: Color
    opponent: Opponent
    judge: Judge
    write: Callable[[GameRecord], Path]
    threshold: float
    warns: bool = False

    game: Game = field(default_factory=Game)
    hints: list[Scored] = field(default_factory=list)
    thinking: Choice | None = None
    message: str = ""
    _number: int = 1
    _wants_hints: bool = False
    _plays_best: bool = False
    _unreviewed: tuple[Game, Square] | None = None
    _given_up: Termination | None = None
    _has_told_opponent: bool = True

    @property
    def is_over(self) -> bool:
        return self.game.is_over or self._given_up is not None

    @property
    def is_my_turn(self) -> bool:
        return self.game.position.to_move is self.color and not self.is_over

    @property
    def record(self) -> GameRecord:
        record = replay(self.game.moves)
        record.id = str(self._number)
        record.black, record.white = ("You", self.opponent.name)[:: 1 if self.color is Color.BLACK else -1]
        if self._given_up:
            record.termination, record.winner = self._given_up, self.color
        return record

    def play(self, square: Square) -> None:
        if not self.is_my_turn:
            return
        if square not in self.game.position.legal_moves:
            self.message = f"{square} is not a legal move."
            return
        before = self.game
        self._go_to(Game(moves=[*before.moves, square]))
        self._unreviewed = (before, square) if self.warns else None
        self.message = f"{self.opponent.name} must pass." if self.is_my_turn else ""

    def undo(self) -> None:
        """Back to before the person's last move."""
        for length in reversed(range(len(self.game.moves))):
            if (earlier := Game(moves=self.game.moves[:length])).position.to_move is self.color:
                self._go_to(earlier)
                self.message, self.thinking, self._has_told_opponent = "", None, False
                return
        self.message = "There is no move to take back."

    def restart(self) -> None:
        self._go_to(Game())
        self._number += 1
        self.message, self.thinking, self._has_told_opponent = "", None, False

    def ask_for_hints(self, *, plays_best: bool = False) -> None:
        if plays_best and self.hints:
            self.play(self.hints[0].move)
        elif self.is_my_turn:
            self._wants_hints, self._plays_best = True, plays_best

    def save(self) -> None:
        try:
            self.message = (
                f"Saved to {self.write(self.record)}." if self.game.moves else "There is no move to save."
            )
        except OutflankError as error:
            self.message = f"Not saved: {error}"

    def _go_to(self, game: Game) -> None:
        """Each position has a new Game, so a job can tell whether its own is still the current one."""
        self.game, self.hints, self._unreviewed, self._given_up = game, [], None, None
        self._wants_hints = self._plays_best = False

    def next_job(self) -> Job | None:
        """Ask again only when the last one has been taken in."""
        game = self.game
        if self._unreviewed:
            (before, move), self._unreviewed = self._unreviewed, None
            return lambda: self._reviewed(
                game, Review(0, self.color, *self.judge.compare(before.position, move))
            )
        if self._wants_hints:
            self._wants_hints = False
            return lambda: self._hinted(game, self.judge.score_all(game.position))
        if self.is_my_turn or self.is_over:
            return None
        if not self._has_told_opponent:
            self._has_told_opponent = True
            self.opponent.new_game()
        return lambda: self._answer(game)

    def _unless_outdated(self, game: Game, take_in: Callable[[], None]) -> Callable[[], None]:
        return lambda: take_in() if self.game is game else None

    def _reviewed(self, game: Game, review: Review) -> Callable[[], None]:
        def take_in() -> None:
            if review.loss > self.threshold:
                self.message = f"{review}. Press u to take it back."

        return self._unless_outdated(game, take_in)

    def _hinted(self, game: Game, hints: list[Scored]) -> Callable[[], None]:
        def take_in() -> None:
            self.hints = hints
            if self._plays_best:
                self.play(hints[0].move)

        return self._unless_outdated(game, take_in)

    def _answer(self, game: Game) -> Callable[[], None]:
        try:
            choice = self.opponent.choose(game)
        except Resignation:
            return self._unless_outdated(game, lambda: self._give_up(Termination.RESIGN, ""))
        except Exception as error:
            reason = str(error)
            return self._unless_outdated(game, lambda: self._give_up(Termination.CRASH, reason))

        def take_in() -> None:
            self._go_to(Game(moves=[*game.moves, choice.move]))
            self.thinking = choice
            if not self.is_my_turn and not self.is_over:
                self.message = f"{self.message.removesuffix('You had to pass.')} You had to pass.".strip()

        return self._unless_outdated(game, take_in)

    def _give_up(self, termination: Termination, reason: str) -> None:
        self._given_up, self.message = termination, reason[:1].upper() + reason[1:]
