"""OpenSpiel's games, as `openspiel:NAME`: all those that number their moves and list their outcomes of chance."""

import json
import re
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from itertools import takewhile
from typing import Any

from outflank.games.plugin import LONGEST_NAME
from outflank.games.state import State
from outflank.support.errors import OutflankError, require, unknown
from outflank.support.options import convert, in_range
from outflank.support.text import shorten

_COLOR_CODE = re.compile(r"\x1b\[[\d;]*m")
_IS_A_SIZE = re.compile(
    r"[kmn]|(num_)?(rows|cols|columns)|(board_)?size|height|width|dims|players|x_in_row|connect|.*dice.*|num_.*"
)
_SIZES, _OTHER_NUMBERS = (1, 100), (0, 1_000_000)
_TRIAL_SECONDS = 10
_TRIAL = """
import json, random, sys, pyspiel
random.seed(0)
try:
    state = pyspiel.load_game(sys.argv[1], json.loads(sys.argv[2])).new_initial_state()
    for _ in range(200):
        str(state)
        if state.is_terminal() or not state.legal_actions():
            break
        state.apply_action(random.choice(state.legal_actions()))
except Exception as error:
    print(error)
    sys.exit(1)
"""


class _AnyState(State):
    """Wraps one of OpenSpiel's states, which is `spiel`. Do not change that in place."""

    __slots__ = ("spiel",)
    spiel: Any

    @property
    def player_count(self) -> int:  # type: ignore[override]
        return int(self.spiel.num_players())

    @property
    def legal_moves(self) -> list[int]:
        if self.spiel.is_chance_node():
            return [outcome for outcome, _ in self.spiel.chance_outcomes()]
        return list(self.spiel.legal_actions())

    @property
    def chances(self) -> list[float]:
        return [probability for _, probability in self.spiel.chance_outcomes()]

    @property
    def description(self) -> str:
        return f"The game is {self.spiel.get_game().get_type().long_name}, as OpenSpiel has it."

    def move_name(self, move: int) -> str:
        return str(self.spiel.action_to_string(move)).strip() or str(move)

    def __str__(self) -> str:
        return _COLOR_CODE.sub("", str(self.spiel))

    def __repr__(self) -> str:
        return f"the position after the actions {self.spiel.history()}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _AnyState) and self._identity() == other._identity()

    def _identity(self) -> tuple[object, ...]:
        """A state's text may leave out a roll of the dice, a ko or the score."""
        history = reversed(self.spiel.full_history())
        rolls = [step.action for step in takewhile(lambda step: step.player < 0, history)]
        return self.player, str(self), self.legal_moves, self.spiel.returns(), rolls

    def __hash__(self) -> int:
        return hash(str(self))


class OpenSpielState(_AnyState):
    """A game for one or two players who take turns and see everything.

    Whoever makes the first move that chance does not is player 0 here, though OpenSpiel may call that side 1.
    """

    __slots__ = ("_first_player",)

    def __init__(self, spiel: Any, first_player: int | None = None) -> None:
        """`first_player` is OpenSpiel's number for our player 0, or None while only chance has moved."""
        if first_player is None and spiel.current_player() >= 0:
            first_player = spiel.current_player()
        self.spiel, self._first_player = spiel, first_player

    @property
    def player(self) -> int:
        if self.spiel.is_chance_node():
            return self.CHANCE
        return 0 if self.spiel.current_player() == self._first_player else 1

    @property
    def score(self) -> float:
        returns: list[float] = self.spiel.returns()
        first = self._first_player or 0
        if self.player_count == 1:
            return returns[first]
        return (returns[first] - returns[1 - first]) / 2  # in a zero-sum game, the first player's return

    def play(self, move: int) -> "OpenSpielState":
        return OpenSpielState(self.spiel.child(move), self._first_player)

    def _identity(self) -> tuple[object, ...]:
        return *super()._identity(), self._first_player


class _SeatedState(_AnyState):
    """Any other game. Its seats are OpenSpiel's players, and its scores their returns.

    Simultaneous moves are made in turn, and wait in `_chosen` until the last of them is there.
    """

    __slots__ = ("_chosen",)

    def __init__(self, spiel: Any, chosen: tuple[int, ...] = ()) -> None:
        while spiel.is_simultaneous_node():
            if len(chosen) == spiel.num_players():
                spiel, actions, chosen = spiel.clone(), list(chosen), ()
                spiel.apply_actions(actions)
            elif spiel.legal_actions(len(chosen)):
                break
            else:
                chosen += (0,)  # OpenSpiel ignores the action of a player who has none
        self.spiel, self._chosen = spiel, chosen

    @property
    def player(self) -> int:
        if self.spiel.is_chance_node():
            return self.CHANCE
        return len(self._chosen) if self.spiel.is_simultaneous_node() else int(self.spiel.current_player())

    @property
    def legal_moves(self) -> list[int]:
        if self.spiel.is_simultaneous_node():
            return list(self.spiel.legal_actions(self.player))
        return super().legal_moves

    @property
    def scores(self) -> list[float]:
        return list(self.spiel.returns())

    def play(self, move: int) -> "_SeatedState":
        if self.spiel.is_simultaneous_node():
            return type(self)(self.spiel, (*self._chosen, move))
        return type(self)(self.spiel.child(move))

    def move_name(self, move: int) -> str:
        """One that will be cut short begins with its number, so that it still names one move."""
        name = "_".join(self.spiel.action_to_string(self.player, move).split())
        return f"{move}:{name}" if len(name) > LONGEST_NAME else name or str(move)

    def _identity(self) -> tuple[object, ...]:
        return self.spiel.history(), self._chosen


class _HiddenState(_SeatedState):
    """A game with hidden information, or with simultaneous moves."""

    __slots__ = ()

    def view(self, player: int) -> str:
        """All that the player has seen so far, or failing that what it sees now."""
        recalls = self.spiel.get_game().get_type().provides_information_state_string
        text = (
            self.spiel.information_state_string(player) if recalls else self.spiel.observation_string(player)
        )
        return _COLOR_CODE.sub("", text)

    def look_for(self, player: int | None) -> str | None:
        """Where only the simultaneous moves are hidden, spectators may see the position before them."""
        kind = self.spiel.get_game().get_type()
        return (
            str(self) if player is None and kind.information == kind.Information.PERFECT_INFORMATION else None
        )


def _parameters(name: str, options: Mapping[str, str]) -> dict[str, Any]:
    require("openspiel", "a game of OpenSpiel")
    import pyspiel

    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if name not in kinds:
        raise unknown("OpenSpiel game", name, [known for known in kinds if not _obstacle(kinds[known])])
    if obstacle := _obstacle(kinds[name]):
        raise OutflankError(f"it {obstacle}, which Outflank cannot referee")
    defaults, parameters = kinds[name].parameter_specification, {}
    for key, text in options.items():
        if key not in defaults:
            raise unknown("option", key, defaults)
        parameters[key] = value = convert(key, text, type(defaults[key]))
        if type(value) is int:
            in_range(key, value, *(_SIZES if _IS_A_SIZE.fullmatch(key) else _OTHER_NUMBERS))
    if any(len(pile) > 3 for pile in parameters.get("pile_sizes", "").split(";")):
        raise OutflankError("a pile may have at most 999")
    whole = defaults | parameters
    if whole.get("size", 1) ** whole.get("dims", 1) > _SIZES[1] ** 2:
        raise OutflankError(f"a board may have at most {_SIZES[1] ** 2:,} points")
    return parameters


@cache
def try_out(name: str, options: tuple[tuple[str, str], ...]) -> None:
    """OpenSpiel checks few parameters, and crashes on others. So a process of its own plays with them first."""
    if not options:
        return
    command = [sys.executable, "-P", "-c", _TRIAL, name, json.dumps(_parameters(name, dict(options)))]
    try:
        done = subprocess.run(command, capture_output=True, timeout=_TRIAL_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise OutflankError(f"with these options its first moves take over {_TRIAL_SECONDS} s") from None
    if done.returncode:
        said = shorten(" ".join(done.stdout.decode(errors="replace").split()), 300)
        raise OutflankError(
            f"OpenSpiel refuses these options: {said}" if said else "OpenSpiel crashes with these options"
        )


@cache
def _initial_state(name: str, options: tuple[tuple[str, str], ...]) -> Any:
    """It is kept, because in morpion_solitaire all later states point into its memory."""
    parameters = _parameters(name, dict(options))
    import pyspiel

    return pyspiel.load_game(name, parameters).new_initial_state()


def first_state(name: str, options: Mapping[str, str]) -> State:
    spiel = _initial_state(name, tuple(options.items()))
    kind = spiel.get_game().get_type()
    if (
        kind.dynamics == kind.Dynamics.SIMULTANEOUS
        or kind.information != kind.Information.PERFECT_INFORMATION
    ):
        return _HiddenState(spiel)
    return _SeatedState(spiel) if spiel.num_players() > 2 else OpenSpielState(spiel)


def _obstacle(kind: Any) -> str | None:
    if kind.dynamics == kind.Dynamics.MEAN_FIELD:
        return "is played by a whole population"
    if kind.action_structs_only:
        return "does not number its moves"
    if kind.chance_mode == kind.ChanceMode.SAMPLED_STOCHASTIC:
        return "draws its own random numbers"
    return None
