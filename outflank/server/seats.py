"""What the referee knows about each agent and each game, and how long an agent may take over what it owes."""

from collections import deque
from collections.abc import MutableSequence, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from random import Random
from typing import Any, NamedTuple

from outflank.games.checked_state import CheckedState
from outflank.games.clock import TimeControl
from outflank.games.rules import Moves
from outflank.games.terms import Termination
from outflank.games.wire import AnyTurnRow, TurnRow
from outflank.protocol import limits
from outflank.protocol.messages import EndedGame, EngineLine, Message, NewGame, Reply
from outflank.results.game import ChosenMove, Effort, Explanation, PlayedGame, Thinking


@dataclass(frozen=True)
class Allowances:
    """The times, in seconds, that the referee grants beside each agent's own time control."""

    margin: float
    """Beyond the time allowed, for the message to travel."""
    hang: float
    """For a move in an untimed game."""
    start: float
    """For getting ready for a game."""
    pace: float = 0.0
    """A pause before each move, for people watching."""
    outage: float = 300.0
    """For a service to come back, before the event stops."""
    runs_clocks: bool = True
    """False for debugging: agents are told their time, but none is taken from them and none is late."""


class ScheduledGame(NamedTuple):
    """A game that is to be played. `state` is where the opening leaves it, with a legal move."""

    number: int
    set_up: str | None
    opening: Moves
    state: CheckedState
    seeds: tuple[int, ...]
    """For each side's `turn.rng`."""
    chance_seed: int = 0
    """For the referee's draws. No agent is told it."""
    options: tuple[dict[str, int | float], ...] = ()
    """In tuning: each side's parameters."""
    chosen: Sequence[ChosenMove] | None = None
    """The moves that an earlier run has saved. It is None if the game cannot be taken up in the middle."""


class Phase(Enum):
    """Where one side of a game stands. The referee's first lines show the transitions."""

    STARTING = auto()
    WAITING = auto()
    THINKING = auto()
    COUNTING = auto()
    DELAYED = auto()


def _last_few() -> deque[Any]:
    return deque(maxlen=limits.EXCHANGES_KEPT)


class StandingOffer(NamedTuple):
    """The reply that stands for an anytime agent if it sends none by the time `due`."""

    reply: Reply
    due: float
    number: int
    """Among the offers of its turn, from 1."""


@dataclass(slots=True, eq=False)
class Seat:
    """One agent process: its side in each of its games, the answers that it owes, and what is yet to be sent to it.

    In timed play it has one game at a time, so one timer serves.
    """

    name: str
    time_control: TimeControl
    is_built_in: bool = False
    """A built-in agent uses the rules correctly, so in a user's game its exception is theirs."""
    is_trusted: bool = False
    """Whether it may ask for delays, and explain its moves."""
    waits: bool = False
    """Whether it works on all its turns at once, and keeps the time for a hang itself."""
    unavailable_since: float | None = None
    """When it first asked for a delay, if it has made no move since."""
    process: int | None = None
    """Tells apart the processes of one local agent."""
    is_engine: bool = False
    """Whether it is a local agent that runs an outside engine."""
    first_move_seconds: float = 0.0
    """What it gets beyond its time control for its first move of a game, where its interface promises that."""
    offer: "StandingOffer | None" = None
    stopped_at: float | None = None
    """When its offer was played because it did not reply. It is None again once it is ready to go on."""
    messages: deque[tuple[float, Message]] = field(default_factory=_last_few)
    """The last ones to and from it, with their times."""
    engine_lines: deque[EngineLine] = field(default_factory=_last_few)
    sides: dict[int, "Side"] = field(default_factory=dict)
    """By the id of the game."""
    starts_owed: int = 0
    """How many of its sides are `STARTING` or `COUNTING`, which are both off the clock."""
    moves_owed: int = 0
    """How many of its sides are `THINKING`."""
    confirms_ends: bool = False
    """Whether it says when it has dealt with the end of a game, as a local agent with an `end_game` does."""
    ends_owed: set[int] = field(default_factory=set)
    in_end_hook_since: float | None = None
    end_hook_error: str = ""
    """The first thing that its `end_game` raised."""
    since: float | None = None
    """Its timer. When it began work on what it owes: the later of the request and its last answer."""
    answers: int = 0
    starts: list[NewGame] = field(default_factory=list)
    turns: list[AnyTurnRow] = field(default_factory=list)
    countings: list[TurnRow] = field(default_factory=list)
    ends: list[EndedGame] = field(default_factory=list)

    def restart_timer(self, now: float) -> None:
        """After an answer."""
        self.answers += 1
        unsent = len(self.starts) + len(self.turns) + len(self.countings)
        self.since = now if self.starts_owed + self.moves_owed > unsent else None

    def asked(self, game: int, ply: int | None) -> "Side | None":
        """Its side in the game, if that has been asked for this turn. The ply None stands for the game's start."""
        side = self.sides.get(game)
        is_open = side and (
            side.phase is Phase.STARTING if ply is None else side.phase is Phase.THINKING and ply == side.told
        )
        return side if is_open else None

    def standing_offer(self) -> StandingOffer | None:
        """Its last offer, unless that turn has been answered."""
        if self.offer and not self.asked(self.offer.reply.game, self.offer.reply.ply):
            self.offer = None
        return self.offer

    def leave(self, side: "Side", ended: EndedGame) -> None:
        """Gives up the side, with whatever it owed."""
        del self.sides[ended.game], side.game  # no cycles are left for the garbage collector
        side.opponent = None
        if side.phase is Phase.THINKING:
            self.moves_owed -= 1
        elif side.phase is Phase.STARTING or side.phase is Phase.COUNTING:
            self.starts_owed -= 1
        if not (self.starts_owed or self.moves_owed):
            self.since = None
        if ended.termination is not Termination.NORMAL:  # its last request may not have gone out yet
            self.starts = [start for start in self.starts if start.game != ended.game]
            self.turns = [turn for turn in self.turns if turn.game != ended.game]
            self.countings = [turn for turn in self.countings if turn.game != ended.game]
        self.ends.append(ended)
        if self.confirms_ends:
            self.ends_owed.add(ended.game)


@dataclass(slots=True, eq=False)
class Side:
    """One agent's part in one game: its phase, its clock, and the moves and time that it has used."""

    seat: Seat
    number: int
    """Of its place among the game's players, from 0."""
    clock: float | None
    phase: Phase = Phase.STARTING
    told: int = 0
    """The ply of its last turn, which it must answer while it is `THINKING`. Unless moves are hidden, it has been
    sent so many.
    """
    moves: int = 0
    seconds: float = 0.0
    effort: Effort = field(default_factory=Effort)
    thinking: Thinking | None = None
    thought_in: CheckedState | None = None
    """The state that `thinking` is about."""
    explanation: Explanation | None = None
    asked_at: float = 0.0
    """When its turn was sent, if its seat `waits`."""
    names_dead_stones: bool = False
    removals: Set[int] = frozenset()
    """The moves that would take off the stones that it last called dead."""
    opponent: "Side | None" = None
    """Only where it has just one, whose clock it may know."""
    game: "LiveGame" = field(init=False)

    def explain(self, ply: int, explanation: Explanation) -> None:
        self.explanation = self.game.explanations[ply] = explanation
        self.effort.tokens += explanation.tokens
        self.effort.illegal_answers += explanation.illegal_answers

    @property
    def time_allowed(self) -> float | None:
        return self.seat.time_control.move_time if self.clock is None else self.clock

    @property
    def free_seconds(self) -> float:
        """What the move in hand may take before its time begins to count."""
        return 0.0 if self.moves else self.seat.first_move_seconds

    @property
    def most_seconds(self) -> float:
        """For the move in hand, in a timed game."""
        return (self.time_allowed or 0.0) + self.free_seconds


@dataclass(slots=True, eq=False)
class LiveGame:
    """A game in play: a side for each player, its state, and its moves so far."""

    id: int
    """New for each attempt, so that a reply to a void game cannot reach its replay."""
    scheduled: ScheduledGame
    sides: tuple[Side, ...]
    state: CheckedState
    moves: MutableSequence[int]
    is_timed: bool = False
    """Whether any side has a clock or a move time."""
    last_play: tuple[CheckedState, int] | None = None
    """The last move that an agent made, after the state in which it did."""
    chance: Random | None = None
    """Made at the first draw."""
    referee_moves: int = 0
    """Draws of chance, and removals of dead stones."""
    times: list[float] = field(default_factory=list)
    thinking: list[tuple[int, Thinking]] = field(default_factory=list)
    explanations: dict[int, Explanation] = field(default_factory=dict)


class Outcome(NamedTuple):
    """A game that has ended, and what is to be stored of it."""

    game: LiveGame
    played: PlayedGame
    culprit: Seat | None = None
    """Who forfeited."""
    was_ready: bool = True
    """Whether that agent had got ready for the game."""


def lateness(seat: Seat, allowances: Allowances, now: float) -> str | None:
    """The reason for a loss on time, or None while the seat is within its deadline."""
    if seat.since is None or not allowances.runs_clocks:
        return None
    used, is_timed = now - seat.since, seat.time_control.is_timed
    # In a batch, turns wait while `end_game` runs, and the pool keeps the time for that.
    if not is_timed and (seat.waits or seat.in_end_hook_since is not None):
        return None
    if seat.starts_owed:
        # In a batch, a new game may queue behind a long move.
        is_counting = any(side.phase is Phase.COUNTING for side in seat.sides.values())
        allowed = (
            max(allowances.start, allowances.hang) if seat.moves_owed or is_counting else allowances.start
        )
        if used > allowed and is_counting:
            return f"hung: it did not name the dead stones within {allowed:g} s"
        if used > allowed:
            return f"was not ready for the game within {allowed:g} s: its __init__ or start_game may hang"
    elif is_timed:
        allowed = next(iter(seat.sides.values())).most_seconds
        if used > allowed + allowances.margin:
            return f"gave no move in {used:.3f} s; it had {allowed:.3f} s and a margin of {allowances.margin:g} s"
    elif used > allowances.hang:
        return f"hung: it gave no move in {allowances.hang:g} s"
    return None
