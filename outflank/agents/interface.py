"""What an agent is given and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from outflank.games.checked_state import CheckedState
from outflank.games.plugin import rules_of
from outflank.games.registry import default_rules
from outflank.games.rules import Moves, Rules
from outflank.games.state import State
from outflank.games.terms import Color, Termination

# To a type checker a plain `Turn` is one of Reversi, and `Turn[Nim, int]` is one of another game.
if TYPE_CHECKING:
    import typing_extensions

    from outflank.games.reversi import Game, Position, Square

    PositionT = typing_extensions.TypeVar("PositionT", default=Position)
    MoveT = typing_extensions.TypeVar("MoveT", default=Square)
else:
    PositionT, MoveT = TypeVar("PositionT"), TypeVar("MoveT")


def _usual_start() -> Any:
    rules = default_rules()
    return rules.position_of(rules.start)


@dataclass(slots=True)
class Turn(Generic[PositionT, MoveT]):
    """A request for a move. There is always at least one legal move. Times are in seconds."""

    position: PositionT
    legal_moves: list[MoveT]
    rng: Random
    """Seeded from the event's seed, the game and the side."""
    start: PositionT = field(default_factory=_usual_start)
    _moves: Moves = field(default=b"", repr=False)
    time_allowed: float | None = None
    """The most that this move may take; None in an untimed game."""
    clock: float | None = None
    """What is left for the rest of the game; None unless the time control is base plus increment."""
    opponent_clock: float | None = None
    increment: float = 0.0
    _rules: Rules = field(default_factory=default_rules, repr=False)
    _ply: int | None = field(default=None, repr=False)
    """How many of `_moves` came before this turn. The sequence is shared with later turns, and grows."""

    @classmethod
    def of(cls, game: "Game | State", seed: int = 0) -> "AnyTurn":
        """An untimed turn in a `Game` of Reversi or a `State` of any game, for trying an agent without a server."""
        if isinstance(game, State):
            rules = rules_of(game)
            return turn_in(rules, rules.start, (), seed)
        return Turn(game.position, game.position.legal_moves, Random(seed), game.start, bytes(game.moves))

    @property
    def moves(self) -> list[MoveT]:
        """The moves since `start`, with the opening and the outcomes of chance, and without forced passes."""
        return self._rules.wire.listed(self._moves[: self._ply])

    @property
    def color(self) -> Color:
        return self._rules.wire.color_to_move(self.position)

    @property
    def state(self) -> State:
        """The position as a `State`, for an agent that plays any game. Only in Reversi is it not `position` itself."""
        return self.position if isinstance(self.position, State) else self._rules.state_of(self.position)


AnyTurn: TypeAlias = Turn[Any, Any]


def turn_in(rules: Rules, state: CheckedState, moves: Moves, seed: int, set_up: str | None = None) -> AnyTurn:
    """An untimed turn in `state`, which `moves` have led to from `set_up`."""
    position, start = rules.position_of(state), rules.position_of(rules.state_after(set_up, ()))
    return Turn(position, list(state.legal_moves), Random(seed), start, moves, _rules=rules)


def rules_of_turn(turn: AnyTurn) -> Rules:
    return turn._rules


@dataclass(frozen=True, slots=True)
class Choice:
    """A move with the thinking behind it. `score` is the mover's: 0 is even and higher is better."""

    move: int | str
    score: float | None = None
    depth: int | None = None
    nodes: int | None = None
    line: Sequence[int | str] = ()


Answer: TypeAlias = int | str | Choice


@dataclass(frozen=True, slots=True)
class GameStart:
    """What `start_game` is told: the agent's colour, and its opponent's name, which is empty if it plays alone."""

    color: Color
    opponent: str


@dataclass(frozen=True, slots=True)
class GameEnd(Generic[MoveT]):
    """What `end_game` is told: the agent's colour, the result, and all the moves."""

    color: Color
    winner: Color | None
    margin: float | None
    """This agent's lead, in Reversi in discs; None unless the game was played out."""
    termination: Termination
    moves: list[MoveT]


FUNCTIONS = ("choose", "choose_many")
"""A file is an agent if it defines one of these, or a subclass of `Agent`."""


class Agent:
    """Subclass this and write `choose`. The keyword arguments of `__init__` are the agent's options.

    Each game gets an instance of its own, made off the clock.
    """

    def choose(self, turn: AnyTurn) -> Answer:
        raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, turn)")

    def start_game(self, game: GameStart) -> None:
        """Called before the first turn, off the clock."""

    def end_game(self, game: GameEnd[Any]) -> None:
        """Called after the last move, off the clock. It may take as long as the start timeout."""


class Resignation(Exception):  # noqa: N818
    """Gives a game up: raise it from `choose`, or put it in the list that `choose_many` returns.

    It is a loss, but no forfeit.
    """
