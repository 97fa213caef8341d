"""Games that someone else wrote. Every call into their code is guarded, and every answer is checked."""

import json
import math
import re
import reprlib
import sys
import traceback
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from inspect import signature
from numbers import Integral, Real
from typing import Any, TypeVar

import msgspec

from outflank.games.checked_state import MOVE_RANGE, CheckedState, RulesError
from outflank.games.hidden import LONGEST_VIEW, SeatView, ViewWire
from outflank.games.look import HEX_COLOR, LONGEST_TEXT, Cell, Look, shape_problem
from outflank.games.rules import Rules
from outflank.games.spec import RulesSpec
from outflank.games.state import State
from outflank.games.terms import MOST_PLAYERS, Traits
from outflank.games.wire import Wire
from outflank.support.failures import describe
from outflank.support.text import counted, plain, shorten

Result = TypeVar("Result")

MOST_LEGAL_MOVES = 100_000
LONGEST_NAME = 40


class _BrokenContractError(Exception):
    """A member of the state gave something that `State` does not allow."""

    def __init__(self, found: object, expected: str) -> None:
        hint = " (is @property missing above it?)" if callable(found) else ""
        super().__init__(f"gave {reprlib.repr(found)}{hint}, but must give {expected}")


def _call(work: Callable[..., Result], *arguments: Any) -> Result:
    """What a game prints goes to standard error, so that it cannot spoil a command's JSON."""
    stdout, sys.stdout = sys.stdout, sys.stderr
    try:
        return work(*arguments)
    finally:
        sys.stdout = stdout


def _is_int(value: object) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def _legal_moves_of(state: State) -> tuple[int, ...]:
    found = state.legal_moves
    if not isinstance(found, Iterable):
        raise _BrokenContractError(found, "a list of ints")
    moves = list(found)
    if not all(map(_is_int, moves)):
        raise _BrokenContractError(moves, "a list of ints")
    if len(moves) > MOST_LEGAL_MOVES:
        raise _BrokenContractError(moves, f"at most {MOST_LEGAL_MOVES:,} moves")
    if moves and (min(moves) < MOVE_RANGE.start or max(moves) >= MOVE_RANGE.stop):
        raise _BrokenContractError(moves, "ints that fit in 32 bits")
    return tuple(map(int, moves))


def _player_of(state: State) -> int:
    player = state.player
    if not isinstance(player, Integral) or not State.CHANCE <= int(player) < state.player_count:
        seats = ", ".join(map(str, range(state.player_count)))
        raise _BrokenContractError(player, f"{seats} or CHANCE, since player_count is {state.player_count}")
    return int(player)


def _has_member(state: State, name: str) -> bool:
    """It calls no property."""
    return hasattr(type(state), name) or name in getattr(state, "__dict__", ())


def _has_views(state: State) -> bool:
    view = getattr(type(state), "view", None)
    return callable(view) and view is not CheckedState.view


def _has_own_scores(state: State) -> bool:
    """A game that has `score` may well keep the players' points so far in a field `scores`."""
    return state.player_count > 2 or (_has_member(state, "scores") and not _has_member(state, "score"))


def _has_view_as_a_property(state: State) -> bool:
    """In a game with colours, `view` may mean something else, unless it takes the player."""
    view = getattr(type(state), "view", None)
    if not isinstance(view, property | cached_property):
        return False
    function = view.fget if isinstance(view, property) else view.func
    return _has_own_scores(state) or bool(function and len(signature(function).parameters) > 1)


def _is_a_score(value: object) -> bool:
    return not isinstance(value, bool) and isinstance(value, Real) and abs(float(value)) <= 1e15


def _as_score(value: float) -> float:
    return int(float(value)) if float(value).is_integer() else float(value)


def _score_of(state: State) -> float:
    if not _is_a_score(score := state.score):
        raise _BrokenContractError(score, "a number: above 0 if the first player won, and below 0 if it lost")
    return _as_score(score)


def _scores_of(state: Any) -> tuple[float, ...]:
    found = state.scores
    scores = list(found) if isinstance(found, Iterable) and not isinstance(found, Mapping | Set) else []
    if len(scores) != state.player_count or not all(map(_is_a_score, scores)):
        raise _BrokenContractError(
            found, f"a list of {counted(state.player_count, 'number')}, one for each player"
        )
    return tuple(map(_as_score, scores))


def _chances_of(state: State) -> list[float] | None:
    if (found := state.chances) is None:
        return None
    chances = [float(chance) for chance in found] if isinstance(found, Iterable) else []
    is_whole = math.isclose(sum(chances), 1, abs_tol=1e-4)
    if len(chances) != len(_legal_moves_of(state)) or not is_whole or min(chances) < 0:
        raise _BrokenContractError(found, "a probability for each legal move, which sum to 1")
    return chances


def _state_after(state: State, move: int) -> State:
    after = state.play(move)
    if not isinstance(after, State):
        raise _BrokenContractError(after, "the next state")
    return after


def _name_of(state: State, move: int) -> str:
    name = state.move_name(move)
    if not isinstance(name, str) or not name.strip():
        raise _BrokenContractError(name, "a word")
    return shorten(plain("_".join(name.split())), LONGEST_NAME)  # lists of moves are split at spaces


def _look_of(state: State) -> Look | None:
    return None if (found := state.look) is None else _checked_look(found)


def _look_for(state: Any, player: int | None) -> Look | str | None:
    if (found := state.look_for(player) if hasattr(state, "look_for") else None) is None:
        return None
    return _text_of(found) if isinstance(found, str) else _checked_look(found)


def _view_of(state: Any, player: int) -> Any:
    """A copy, as it arrives in another process."""
    if (view := state.view(player)) is None:
        raise _BrokenContractError(view, "all that this player may know")
    try:
        size = len(json.dumps(view))
        copy = msgspec.msgpack.decode(msgspec.msgpack.encode(view))
    except (TypeError, ValueError, OverflowError):
        expected = "text, numbers, or lists and dicts of them, with text or numbers as keys"
        raise _BrokenContractError(view, expected) from None
    if size > LONGEST_VIEW:
        raise _BrokenContractError(view, f"at most {LONGEST_VIEW:,} bytes")
    return copy


def _checked_look(found: object) -> Look:
    if not isinstance(found, Look):
        raise _BrokenContractError(found, "an outflank.Look")
    cells = [*(cell for row in found.rows for cell in row), *found.pieces]
    for cell in cells:
        if not isinstance(cell, Cell):
            raise _BrokenContractError(cell, "an outflank.Cell for each square, in a list for each row")
    for color in {found.background, *(cell.color for cell in cells), *(cell.background for cell in cells)}:
        if not (isinstance(color, str) and re.match(HEX_COLOR, color)):
            raise _BrokenContractError(color, 'each colour as in "#ff0000"')
    listed = msgspec.structs.replace(
        found, column_labels=list(found.column_labels), row_labels=list(found.row_labels)
    )
    # A constructor checks nothing, and this also shows that monitors can be sent it.
    look = msgspec.msgpack.decode(msgspec.msgpack.encode(listed), type=Look)
    if problem := shape_problem(look):
        raise ValueError(problem)
    return look


def _text_of(state: object) -> str:
    return plain(str(state)[:LONGEST_TEXT].rstrip(), multiline=True)


class PluginState(CheckedState):
    """Wraps a user's state, which is `inner`. It reads the legal moves and the player once."""

    __slots__ = ("_game", "_legal_moves", "_player", "inner")

    def __init__(self, game: str, inner: State) -> None:
        self._game, self.inner = game, inner
        self._legal_moves = self._guarded("legal_moves", _legal_moves_of)
        self._player = self._guarded("player", _player_of) if self._legal_moves else 0

    def _guarded(self, member: str, work: Callable[..., Result], *arguments: Any) -> Result:
        try:
            return _call(work, self.inner, *arguments)
        except _BrokenContractError as error:
            problem = str(error)
        except (Exception, SystemExit) as error:
            problem = f"raised {describe(error)}"
        call = f"{member}({arguments[0]})" if arguments else member
        raise RulesError(f"the rules of {self._game} failed: {call} {problem}, in {self._described()}")

    def _described(self) -> str:
        try:
            has_own_repr = type(self.inner).__repr__ is not object.__repr__
            return plain(shorten(_call(repr if has_own_repr else str, self.inner), 300))
        except Exception:
            return "a position that cannot be printed"

    @property
    def player(self) -> int:
        return self._player

    @property
    def legal_moves(self) -> Sequence[int]:
        return self._legal_moves

    @property
    def score(self) -> float:
        return self.seat_scores()[0] if _has_own_scores(self.inner) else self._guarded("score", _score_of)

    @property
    def player_count(self) -> int:  # type: ignore[override]
        return self.inner.player_count

    def seat_scores(self) -> tuple[float, ...]:
        return self._guarded("scores", _scores_of) if _has_own_scores(self.inner) else super().seat_scores()

    def view(self, player: int) -> Any:
        return self._guarded("view", _view_of, player)

    def look_for(self, player: int | None) -> Look | str | None:
        return self._guarded("look_for", _look_for, player)

    @property
    def chances(self) -> Sequence[float] | None:
        return self._guarded("chances", _chances_of)

    @property
    def look(self) -> Look | None:
        return self._guarded("look", _look_of)

    def play(self, move: int) -> "PluginState":
        return PluginState(self._game, self._guarded("play", _state_after, move))

    def move_name(self, move: int) -> str:
        return self._guarded("move_name", _name_of, move)

    def __str__(self) -> str:
        return self._guarded("__str__", _text_of)


class PluginRules(Rules):
    """A game from a file, an installed package or OpenSpiel. `first_state` is called when a position is needed."""

    is_plugin = True

    def __init__(self, spec: RulesSpec, first_state: Callable[[RulesSpec], State]) -> None:
        super().__init__(spec)
        self._first_state = first_state

    def new_start(self) -> PluginState:
        try:
            first = _call(self._first_state, self.spec)
        except (Exception, SystemExit) as error:
            raise RulesError(f"cannot load the game {self.spec.name}: {describe(error)}") from None
        if not (_is_int(count := first.player_count) and 1 <= count <= MOST_PLAYERS):
            raise RulesError(
                f"{self.spec.name} has {count!r} players, and a game needs from 1 to {MOST_PLAYERS}"
            )
        if count > 2 and not _has_member(first, "scores"):
            raise RulesError(
                f"{self.spec.name} has {count} players, so it needs `scores`, with a number for each"
            )
        if _has_view_as_a_property(first):
            raise RulesError(
                f"in {self.spec.name}, `view` must be a method view(self, player), without @property above it"
            )
        return PluginState(self.spec.name, first)

    @cached_property
    def traits(self) -> Traits:
        first = self.position_of(self.start)
        return Traits(int(first.player_count), _has_views(first), _has_own_scores(first))

    def new_wire(self) -> Wire:
        return ViewWire(self) if not self.spec.is_only_named and self.traits.is_hidden else Wire(self)

    def position_of(self, state: CheckedState) -> Any:
        assert isinstance(state, PluginState)
        return state.inner

    def state_of(self, position: Any) -> CheckedState:
        return position if isinstance(position, SeatView) else PluginState(self.spec.name, position)

    def description(self) -> str:
        text = getattr(self.position_of(self.start), "description", "")
        return " ".join(text.split()) if isinstance(text, str) else ""

    def position_key(self, state: CheckedState) -> Hashable:
        position: Hashable = self.position_of(state)
        try:
            hash(position)
        except TypeError:  # it holds a list, say
            return state.player, repr(position)
        return position

    def is_raised_by_the_rules(self, error: BaseException) -> bool:
        kinds = [kind for kind in type(self.position_of(self.start)).__mro__ if kind not in (State, object)]
        modules = {kind.__module__ for kind in kinds}
        frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
        return isinstance(error, RulesError) or any(f.f_globals.get("__name__") in modules for f in frames)


def rules_of(first: State) -> Rules:
    """The game that starts from this state."""
    return PluginRules(RulesSpec(type(first).__name__), lambda spec: first)
