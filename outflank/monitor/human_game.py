"""A person's game against an agent, without a screen. Slow work is handed out as jobs."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Protocol, TypeAlias

from outflank.agents.interface import AnyTurn, Choice, Resignation, turn_in
from outflank.games.checked_state import CheckedState
from outflank.games.clock import TimeControl
from outflank.games.random_play import random_move
from outflank.games.records.files import new_record
from outflank.games.records.record import Record
from outflank.games.rules import Moves, Rules
from outflank.games.state import State
from outflank.games.terms import Termination
from outflank.monitor.analyst import Analyst, Hints
from outflank.support.errors import OutflankError

Job: TypeAlias = Callable[[], Callable[[], None]]
"""It may run in another thread. What it returns takes in the result, back in the first one."""

# An agent's move may be this late, as in an event. One that has not answered is given longer, for its start-up.
_MARGIN_SECONDS, _UNANSWERED_SECONDS = 0.05, 1.0


def stops_along(states: Sequence[CheckedState]) -> list[int]:
    """The plies that people count: the first, and the one after each player's move with any chance that follows."""
    last = len(states) - 1
    return [ply for ply, state in enumerate(states) if state.player != state.CHANCE or ply == last]


class Opponent(Protocol):
    """An agent that the person plays against."""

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
    used: Mapping[int, float] = field(default_factory=dict)
    """The seconds that each seat has used of its clock, less its increments."""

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

    `opponents` has an agent for each seat but the person's. Until it `consult`s an analyst there are no hints and no
    warnings.
    """

    rules: Rules
    seat: int
    opponents: Mapping[int, Opponent]
    write: Callable[[Record], Path]
    chance: Random = field(default_factory=Random)
    set_up: str | None = None
    opening: Moves = ()
    """The moves that were made before the person's game begins."""
    time_control: TimeControl = field(default_factory=TimeControl)

    step: Step = field(init=False)
    analyst: Analyst | None = None
    warns: bool = False
    always_hints: bool = False
    hints: Hints | None = None
    reply: tuple[CheckedState, Choice] | None = None
    """An opponent's last move, and the state in which it was made, unless the game hides such things."""
    message: str = ""
    has_missed_a_turn: bool = False
    """Set when the opponent has moved twice running since the person's last move."""
    _number: int = 1
    _wants_hints: bool = False
    _plays_best: bool = False
    _unreviewed: tuple[CheckedState, int] | None = None
    _given_up: tuple[Termination, int] | None = None
    """How, and by whom."""
    _first_step: Step = field(init=False)
    _thinking_since: float | None = None
    _has_told_opponent: bool = True

    def __post_init__(self) -> None:
        first, *later = self.rules.states_along(self.set_up, self.opening)
        self._first_step = Step(first)
        for state, move in zip(later, self.opening, strict=True):
            self._first_step = Step(state, move, self._first_step)
        self._go_to(self._first_step)

    def consult(self, analyst: Analyst, *, warns: bool) -> None:
        """One that is instant advises and warns from the start."""
        self.analyst, self.message = analyst, analyst.greeting
        self.warns, self.always_hints = warns or analyst.is_instant, analyst.is_instant

    @property
    def state(self) -> CheckedState:
        return self.step.state

    @property
    def has_secrets(self) -> bool:
        return self.rules.traits.is_hidden and not self.is_over

    @property
    def shown(self) -> CheckedState:
        """As much of the state as the person may see."""
        return self.rules.shown_to(self.seat, self.state) if self.has_secrets else self.state

    @property
    def is_over(self) -> bool:
        return self.state.is_over or self._given_up is not None

    @property
    def is_under_way(self) -> bool:
        return self.step.before is not None and self.step is not self._first_step and not self.is_over

    @property
    def is_my_turn(self) -> bool:
        return not self.is_over and self.state.player == self.seat

    @property
    def record(self) -> Record:
        record = new_record(self.rules, self.set_up, self.step.moves)
        record.id = str(self._number)
        seats = range(self.rules.player_count)
        record.names = ["You" if seat == self.seat else self.opponents[seat].name for seat in seats]
        if self._given_up:
            record.give_up(self._given_up[1], self._given_up[0])
        else:
            record.take_result(self.state)
        return record

    def time_left(self, player: int) -> float | None:
        """None in an untimed game."""
        allowed = self._allowed(self.step, player)
        if allowed is None:
            return None
        if self._given_up == (Termination.TIME, player):
            return 0
        return max(0, allowed - self._thinking_time()) if player == self.state.player else allowed

    def _allowed(self, step: Step, player: int) -> float | None:
        control = self.time_control
        return control.move_time if control.base is None else control.base - step.used.get(player, 0)

    def _thinking_time(self) -> float:
        return 0 if self._thinking_since is None else time.monotonic() - self._thinking_since

    def check_clock(self) -> None:
        """Call it often. The person's clock starts at the first call in their turn, when they can see the board."""
        if self.is_over or (allowed := self._allowed(self.step, self.state.player)) is None:
            return
        if self.is_my_turn and self._thinking_since is None:
            self._thinking_since = time.monotonic()
        if self._thinking_time() > allowed + (0 if self.is_my_turn else _UNANSWERED_SECONDS):
            self._give_up(Termination.TIME, "")

    def _after(self, move: int, seconds: float) -> Step:
        """The step after the side to move has thought for so long."""
        seat, used = self.state.player, self.step.used
        own = used.get(seat, 0) + seconds - self.time_control.increment
        return Step(self.state.play(move), move, self.step, {**used, seat: own})

    def play(self, move: int) -> None:
        self.check_clock()
        if not self.is_my_turn:
            return
        before = self.step
        if move not in before.state.legal_moves:
            name, why = self.rules.illegal_move_name(move), self.rules.why_illegal(before.state, move)
            self.message = f"That is not a legal move: {name} {why}."
            return
        self._go_to(self._after(move, self._thinking_time()))
        self._unreviewed = (before.state, move) if self.warns else None
        self.message, self.has_missed_a_turn = "", False
        if self.is_my_turn and self.rules.has_forced_passes:
            self.message = f"{self.opponents[1 - self.seat].name} must pass."
        elif self.is_my_turn and self.opponents:
            self.message = "You move again."

    def undo(self) -> None:
        """Back to before the person's last move."""
        earlier = self.step if self._given_up == (Termination.TIME, self.seat) else self.step.before
        while earlier and earlier.state.player != self.seat:
            earlier = earlier.before
        if earlier:
            self._go_back_to(earlier)
        else:
            self.message = "There is no move to take back."

    def restart(self) -> None:
        self._go_back_to(self._first_step)
        self._number += 1

    def ask_for_hints(self, *, plays_best: bool = False) -> None:
        if plays_best and self.hints and self.hints.best is not None:
            self.play(self.hints.best)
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
            step = Step(step.state.play(outcome), outcome, step, step.used)
        self.step, self.hints, self._unreviewed, self._given_up = step, None, None, None
        self._wants_hints, self._plays_best, self._thinking_since = False, False, None

    def _go_back_to(self, step: Step) -> None:
        self._go_to(step)
        self.message, self.reply, self.has_missed_a_turn, self._has_told_opponent = "", None, False, False

    def next_job(self) -> Job | None:
        """Ask again only when the last one has been taken in."""
        step, analyst = self.step, self.analyst
        if analyst and self._unreviewed:
            (before, move), self._unreviewed = self._unreviewed, None
            return lambda: self._reviewed(step, analyst.warning(before, move))
        if analyst and (self._wants_hints or (self.always_hints and self.is_my_turn and not self.hints)):
            self._wants_hints = False
            return lambda: self._hinted(step, analyst.hints(step.state))
        if self.is_my_turn or self.is_over:
            return None
        if not self._has_told_opponent:
            self._has_told_opponent = True
            for opponent in self.opponents.values():
                opponent.new_game()
        self._thinking_since = time.monotonic()
        return lambda: self._answer(step, self.opponents[step.state.player])

    def _unless_outdated(self, step: Step, take_in: Callable[[], None]) -> Callable[[], None]:
        return lambda: take_in() if self.step is step and not self._given_up else None

    def _reviewed(self, step: Step, warning: str | None) -> Callable[[], None]:
        def take_in() -> None:
            if warning:
                self.message = f"{warning}. Press u to take it back."

        return self._unless_outdated(step, take_in)

    def _hinted(self, step: Step, hints: Hints) -> Callable[[], None]:
        def take_in() -> None:
            self.hints = hints
            if self._plays_best:
                self.ask_for_hints(plays_best=True)

        return self._unless_outdated(step, take_in)

    def _answer(self, step: Step, opponent: Opponent) -> Callable[[], None]:
        player, began = step.state.player, time.monotonic()
        turn = turn_in(self.rules, step.state, step.moves, opponent.next_seed(), self.set_up)
        turn.time_allowed = allowed = self._allowed(step, player)
        if self.time_control.base is not None:
            turn.clock, turn.increment = allowed, self.time_control.increment
            if self.rules.player_count == 2 and not self.rules.traits.is_hidden:
                turn.opponent_clock = self._allowed(step, 1 - player)
        try:
            choice = opponent.answer(turn)
        except Resignation:
            return self._unless_outdated(step, lambda: self._give_up(Termination.RESIGN, ""))
        except Exception as error:
            reason = str(error)
            return self._unless_outdated(step, lambda: self._give_up(Termination.CRASH, reason))
        seconds = time.monotonic() - began
        if allowed is not None and seconds > allowed + _MARGIN_SECONDS:
            return self._unless_outdated(step, lambda: self._give_up(Termination.TIME, ""))

        def take_in() -> None:
            self._go_to(self._after(int(choice.move), seconds if allowed is None else min(seconds, allowed)))
            self.reply = None if self.rules.traits.is_hidden else (step.state, choice)
            if not self.is_my_turn and not self.is_over:
                self.has_missed_a_turn = True

        return self._unless_outdated(step, take_in)

    def _give_up(self, termination: Termination, reason: str) -> None:
        """For the side to move."""
        self._given_up, self._thinking_since = (termination, self.state.player), None
        self.message = reason[:1].upper() + reason[1:]
