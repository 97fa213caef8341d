"""A person's game against an agent, without a screen. Slow work is handed out as jobs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Protocol, TypeAlias

from outflank.agents.interface import AnyTurn, Choice, Resignation, turn_in
from outflank.games.checked_state import CheckedState
from outflank.games.random_play import random_move
from outflank.games.records.record import Record, new_record
from outflank.games.reversi.analysis import Judge, Review, Scored
from outflank.games.rules import Rules
from outflank.games.state import State
from outflank.games.terms import COLORS, Color, Termination
from outflank.support.errors import OutflankError

Job: TypeAlias = Callable[[], Callable[[], None]]
"""It may run in another thread. What it returns takes in the result, back in the first one."""


class Opponent(Protocol):
    """The agent that the person plays against."""

    name: str

    def new_game(self) -> None: ...
    def next_seed(self) -> int: ...
    def answer(self, turn: AnyTurn) -> Choice: ...


@dataclass(frozen=True, eq=False)
class Step:
    """A point in the game: its state, the move that led to it, and the step before.

    Each is a new object, so a job can tell whether its own is still the current one.
    """

    state: CheckedState
    move: int | None = None
    before: "Step | None" = field(default=None, repr=False)

    @property
    def moves(self) -> list[int]:
        moves, step = [], self
        while step.before and step.move is not None:
            moves.append(step.move)
            step = step.before
        return moves[::-1]


@dataclass
class HumanGame:
    """Holds the game so far, the hints and the last message. The screen calls its methods, and runs `next_job`.

    A game for one player has no `opponent`. Without a `judge` there are no hints and no warnings.
    """

    rules: Rules
    color: Color
    opponent: Opponent | None
    write: Callable[[Record], Path]
    judge: Judge | None = None
    threshold: float = 0
    warns: bool = False
    chance: Random = field(default_factory=Random)
    set_up: str | None = None

    step: Step = field(init=False)
    hints: list[Scored] = field(default_factory=list)
    reply: tuple[CheckedState, Choice] | None = None
    """The opponent's last move, and the state in which it was made."""
    message: str = ""
    has_missed_a_turn: bool = False
    """Set when the opponent has moved twice running since the person's last move."""
    _number: int = 1
    _wants_hints: bool = False
    _plays_best: bool = False
    _unreviewed: tuple[CheckedState, int] | None = None
    _given_up: Termination | None = None
    _has_told_opponent: bool = True

    def __post_init__(self) -> None:
        self._go_to(Step(self.rules.state_after(self.set_up, ())))

    @property
    def state(self) -> CheckedState:
        return self.step.state

    @property
    def is_over(self) -> bool:
        return self.state.is_over or self._given_up is not None

    @property
    def is_under_way(self) -> bool:
        return self.step.before is not None and not self.is_over

    @property
    def is_my_turn(self) -> bool:
        return not self.is_over and COLORS[self.state.player] is self.color

    @property
    def record(self) -> Record:
        record = new_record(self.rules, self.set_up, self.step.moves)
        record.id = str(self._number)
        names = {self.color: "You", self.color.opponent: self.opponent.name if self.opponent else ""}
        record.black, record.white = names[Color.BLACK], names[Color.WHITE]
        if self._given_up:
            record.termination, record.winner = self._given_up, self.color
        else:
            record.take_result(self.state)
        return record

    def play(self, move: int) -> None:
        if not self.is_my_turn:
            return
        before = self.step
        if move not in before.state.legal_moves:
            self.message = "That is not a legal move."
            return
        self._go_to(Step(before.state.play(move), move, before))
        self._unreviewed = (before.state, move) if self.warns else None
        self.message, self.has_missed_a_turn = "", False
        if self.is_my_turn and self.opponent:
            self.message = (
                f"{self.opponent.name} must pass." if self.rules.has_forced_passes else "You move again."
            )

    def undo(self) -> None:
        """Back to before the person's last move."""
        earlier = self.step.before
        while earlier and earlier.state.player != COLORS.index(self.color):
            earlier = earlier.before
        if earlier:
            self._go_back_to(earlier)
        else:
            self.message = "There is no move to take back."

    def restart(self) -> None:
        self._go_back_to(Step(self.rules.state_after(self.set_up, ())))
        self._number += 1

    def ask_for_hints(self, *, plays_best: bool = False) -> None:
        if plays_best and self.hints:
            self.play(self.hints[0].move)
        elif self.is_my_turn:
            self._wants_hints, self._plays_best = True, plays_best

    def save(self) -> None:
        if self.step.before is None:
            self.message = "There is no move to save."
            return
        try:
            self.message = f"Saved to {self.write(self.record)}."
        except OutflankError as error:
            self.message = f"Not saved: {error}"

    def _go_to(self, step: Step) -> None:
        while step.state.player == State.CHANCE and not step.state.is_over:
            outcome = random_move(step.state, self.chance)
            step = Step(step.state.play(outcome), outcome, step)
        self.step, self.hints, self._unreviewed, self._given_up = step, [], None, None
        self._wants_hints = self._plays_best = False

    def _go_back_to(self, step: Step) -> None:
        self._go_to(step)
        self.message, self.reply, self.has_missed_a_turn, self._has_told_opponent = "", None, False, False

    def next_job(self) -> Job | None:
        """Ask again only when the last one has been taken in."""
        step, judge, opponent = self.step, self.judge, self.opponent
        if judge and self._unreviewed:
            (before, move), self._unreviewed = self._unreviewed, None
            position, (played,) = self.rules.position_of(before), self.rules.listed([move])
            return lambda: self._reviewed(step, Review(0, self.color, *judge.compare(position, played)))
        if judge and self._wants_hints:
            self._wants_hints = False
            return lambda: self._hinted(step, judge.score_all(self.rules.position_of(step.state)))
        if self.is_my_turn or self.is_over or opponent is None:
            return None
        if not self._has_told_opponent:
            self._has_told_opponent = True
            opponent.new_game()
        return lambda: self._answer(step, opponent)

    def _unless_outdated(self, step: Step, take_in: Callable[[], None]) -> Callable[[], None]:
        return lambda: take_in() if self.step is step else None

    def _reviewed(self, step: Step, review: Review) -> Callable[[], None]:
        def take_in() -> None:
            if review.loss > self.threshold:
                self.message = f"{review}. Press u to take it back."

        return self._unless_outdated(step, take_in)

    def _hinted(self, step: Step, hints: list[Scored]) -> Callable[[], None]:
        def take_in() -> None:
            self.hints = hints
            if self._plays_best:
                self.play(hints[0].move)

        return self._unless_outdated(step, take_in)

    def _answer(self, step: Step, opponent: Opponent) -> Callable[[], None]:
        try:
            choice = opponent.answer(turn_in(self.rules, step.state, step.moves, opponent.next_seed()))
        except Resignation:
            return self._unless_outdated(step, lambda: self._give_up(Termination.RESIGN, ""))
        except Exception as error:
            reason = str(error)
            return self._unless_outdated(step, lambda: self._give_up(Termination.CRASH, reason))

        def take_in() -> None:
            move = int(choice.move)
            self._go_to(Step(step.state.play(move), move, step))
            self.reply = (step.state, choice)
            if not self.is_my_turn and not self.is_over:
                self.has_missed_a_turn = True

        return self._unless_outdated(step, take_in)

    def _give_up(self, termination: Termination, reason: str) -> None:
        self._given_up, self.message = termination, reason[:1].upper() + reason[1:]
