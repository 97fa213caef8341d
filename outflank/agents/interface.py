"""What an agent is given and what it returns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar, cast

from outflank.games.checked_state import CheckedState
from outflank.games.hidden import SeatView
from outflank.games.plugin import rules_of
from outflank.games.registry import default_rules, rules_for
from outflank.games.rules import Moves, Rules
from outflank.games.spec import DEFAULT_RULES, RulesSpec
from outflank.games.state import State
from outflank.games.terms import Color, Termination
from outflank.support.errors import OutflankError

# To a type checker a plain `Turn` is one of Reversi, and `Turn[Nim, int]` is one of another game.
if TYPE_CHECKING:
    import typing_extensions

    from outflank.games.reversi import Game, Position, Square

    PositionT = typing_extensions.TypeVar("PositionT", default=Position)
    MoveT = typing_extensions.TypeVar("MoveT", default=Square)
else:
    PositionT, MoveT = TypeVar("PositionT"), TypeVar("MoveT")


UNTIMED_SECONDS = 1.0
"""How long an anytime agent thinks in an untimed game, since it may never end by itself."""
# Whatever the game, a move gets this part of what is left on a clock.
_SHARE_OF_A_CLOCK = 0.05


def time_to_think(time_allowed: float | None, clock: float | None, increment: float) -> float:
    if clock is not None:
        return min(clock / 2, _SHARE_OF_A_CLOCK * clock + 0.9 * increment)
    return UNTIMED_SECONDS if time_allowed is None else time_allowed


def _usual_start() -> Any:
    rules = default_rules()
    return rules.position_of(rules.start)


@dataclass(slots=True)
class Turn(Generic[PositionT, MoveT]):
    """A request for a move. There is always at least one legal move. Times are in seconds."""

    position: PositionT
    """A `Position` in Reversi, and in another game its `State`. A game with hidden information has `view` instead."""
    legal_moves: list[MoveT]
    """In Reversi they are `Square`s."""
    rng: Random
    """A `random.Random` that is seeded from the event's seed, the game and the side."""
    start: PositionT = field(default_factory=_usual_start)
    """The game's first position."""
    _moves: Moves = field(default=b"", repr=False)
    time_allowed: float | None = None
    """The most that this move may take; None in an untimed game."""
    clock: float | None = None
    """What is left for the rest of the game; None unless the time control is base plus increment."""
    opponent_clock: float | None = None
    """The same for the other side, in a game for two that hides nothing."""
    increment: float = 0.0
    """What is added to the clock after each move."""
    _rules: Rules = field(default_factory=default_rules, repr=False)
    _ply: int | None = field(default=None, repr=False)
    """How many of `_moves` came before this turn. The sequence is shared with later turns, and grows."""
    _on_offer: "Callable[[AnyTurn, Any], None] | None" = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, game: "Game | State", seed: int = 0) -> "AnyTurn":
        """An untimed turn in a `Game` of Reversi or a `State` of any game, for trying an agent without a server."""
        if isinstance(game, State):
            rules = rules_of(game)
            return turn_in(rules, rules.start, (), seed)
        rules = rules_for(RulesSpec(DEFAULT_RULES, game.start.board.options))
        return Turn(
            game.position,
            game.position.legal_moves,
            Random(seed),
            game.start,
            bytes(game.moves),
            _rules=rules,
        )

    @property
    def moves(self) -> list[MoveT]:
        """The moves since `start`, with the opening and the outcomes of chance, and without forced passes."""
        return self._rules.wire.listed(self._moves[: self._ply])

    @property
    def history(self) -> list[tuple[Color | None, MoveT | None]]:
        """Those moves, each after its player's colour, which is None for chance. A forced pass is the move None.
        With more than two players, seats stand for the colours.
        """
        return self._rules.wire.history(self.start, self._moves[: self._ply])

    @property
    def time_to_think(self) -> float:
        """After this, an agent that has offered a move is stopped: the move time, or a share of the clock."""
        return time_to_think(self.time_allowed, self.clock, self.increment)

    def offer(self, move: "Answer") -> None:
        """Name the best move so far, as `yield` does. The last one before the deadline is played."""
        if self._on_offer:
            self._on_offer(self, move)

    @property
    def color(self) -> Color:
        """Your side, in a game for one or two."""
        if color := self._rules.traits.color_of(self.seat):
            return color
        raise AttributeError("a game for more than two players has no colours; use turn.seat")

    @property
    def seat(self) -> int:
        """Your place among the players, from 0."""
        return self._rules.wire.seat_to_move(position_in(self))

    @property
    def view(self) -> Any:
        """In a game with hidden information: all that you may know. In any other it is None."""
        return None

    def move_name(self, move: MoveT) -> str:
        """How people write one of the legal moves."""
        return self._rules.state_of(position_in(self)).move_name(cast(int, move))

    @property
    def state(self) -> State:
        """The position as a `State`, for an agent that plays any game. Only in Reversi is it not `position` itself."""
        return self.position if isinstance(self.position, State) else self._rules.state_of(self.position)


AnyTurn: TypeAlias = Turn[Any, Any]


def _hidden(name: str) -> Any:
    def refuse(turn: AnyTurn) -> None:
        raise AttributeError(f"this game has hidden information, so there is no turn.{name}; use turn.view")

    return property(refuse)


class _ViewTurn(Turn[Any, Any]):
    """A turn in a game with hidden information. It holds a `SeatView`, and neither a position nor moves."""

    __slots__ = ("seen",)
    seen: SeatView

    position = _hidden("position").setter(lambda turn, seen: setattr(turn, "seen", seen))
    start = _hidden("start").setter(lambda turn, start: None)
    moves, history, state = _hidden("moves"), _hidden("history"), _hidden("state")

    @property
    def view(self) -> Any:
        return self.seen.view

    def __repr__(self) -> str:
        return f"Turn(seat={self.seat}, view={self.view!r}, legal_moves={self.legal_moves})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ViewTurn) and self.seen == other.seen


def turn_type(rules: Rules) -> type[AnyTurn]:
    return _ViewTurn if rules.traits.is_hidden else Turn


def position_in(turn: AnyTurn) -> Any:
    """What its game's `wire` takes as the position."""
    return turn.seen if isinstance(turn, _ViewTurn) else turn.position


def ply_of(turn: AnyTurn) -> int:
    """It differs from one turn of a game to the next."""
    return len(turn._moves) if turn._ply is None else turn._ply


def turn_in(rules: Rules, state: CheckedState, moves: Moves, seed: int, set_up: str | None = None) -> AnyTurn:
    """An untimed turn in `state`, which `moves` have led to from `set_up`."""
    position, start = rules.wire.given_to_the_mover(state), rules.position_of(rules.state_after(set_up, ()))
    moves = () if rules.traits.is_hidden else moves
    return turn_type(rules)(position, list(state.legal_moves), Random(seed), start, moves, _rules=rules)


def rules_of_turn(turn: AnyTurn) -> Rules:
    return turn._rules


@dataclass(frozen=True, slots=True)
class Choice:
    """A move with the thinking behind it. `score` is the mover's: 0 is even and higher is better."""

    move: Any
    score: float | None = None
    depth: int | None = None
    nodes: int | None = None
    line: Sequence[int | str] = ()
    reasoning: str = ""
    """Text that is stored and shown with the move. It and the next two are kept only from a trusted agent."""
    tokens: int = 0
    """What the move cost at a language model's service."""
    illegal_answers: int = 0
    """How many answers had to be sent back before this one."""


Answer: TypeAlias = int | str | tuple[int, int] | Choice


@dataclass(frozen=True, slots=True)
class GameStart:
    """What `start_game` is told: its side, the other players' names and the first position."""

    color: Color
    """None with more than two players."""
    opponent: str
    """Empty unless there is exactly one."""
    start: Any = field(default_factory=_usual_start)
    """None in a game with hidden information."""
    time_to_think: float = UNTIMED_SECONDS
    """As in its first turn."""
    seat: int = 0
    players: Sequence[str] = ()
    """Each seat's name, in a game that has `scores` or `view`."""


@dataclass(frozen=True, slots=True)
class GameEnd(Generic[MoveT]):
    """What `end_game` is told: the agent's side, the result, and all the moves unless some are hidden."""

    color: Color
    winner: Color | None
    margin: float | None
    """This agent's lead, in Reversi in discs, or its own of the `scores`; None unless the game was played out."""
    termination: Termination
    moves: list[MoveT]
    seat: int = 0
    places: Sequence[int] = ()
    """Each seat's, from 1, in a game that has `scores` or `view`."""
    scores: Sequence[float] = ()
    """The same, if it was played out."""
    view: Any = None
    """The agent's last one, if a game with hidden information was played out."""


FUNCTIONS = ("choose", "choose_many")
"""A file is an agent if it defines one of these, or a subclass of `Agent`."""


class Agent:
    """Subclass this and write `choose`. The keyword arguments of `__init__` are the agent's options.

    Each game gets an instance of its own, made off the clock.
    """

    def choose(self, turn: AnyTurn) -> Answer | Iterator[Answer] | None:
        """Returns a legal move or a `Choice`, or yields better and better ones."""
        raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, turn)")

    def start_game(self, game: GameStart) -> None:
        """Called before the first turn, off the clock."""

    def end_game(self, game: GameEnd[Any]) -> None:
        """Called after the last move, off the clock. It may take as long as the start timeout."""


class Resignation(Exception):  # noqa: N818
    """Gives a game up: raise it from `choose`, or put it in the list that `choose_many` returns.

    It is a loss, but no forfeit.
    """


class Unavailable(Exception):  # noqa: N818
    """Says that a service which the agent needs is down. Raise it from `choose` or `start_game`.

    The agent is asked again later, after `retry_after` seconds if that is given. With `math.inf` the event stops at
    once, and can be resumed. From a submission, a sandboxed agent or a remote one it counts as a crash.
    """

    def __init__(
        self, reason: str = "a service that it needs is down", retry_after: float | None = None
    ) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class NoLegalAnswerError(OutflankError):
    """An agent has used up its tries at a move, and forfeits. `tries` tells what they were, but has no move."""

    def __init__(self, reason: str, last_answer: str, tries: Choice) -> None:
        super().__init__(reason)
        self.last_answer, self.tries = last_answer, tries
