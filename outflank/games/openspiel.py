"""OpenSpiel's games, as `openspiel:NAME`. Only those with turns, perfect information and one or two players."""

import re
from collections.abc import Mapping
from typing import Any

from outflank.games.state import State
from outflank.support.errors import OutflankError, unknown
from outflank.support.extras import require
from outflank.support.options import convert

_COLOR_CODE = re.compile(r"\x1b\[[\d;]*m")


class OpenSpielState(State):
    """Wraps one of OpenSpiel's states, which is `spiel`. Do not change that in place.

    Whoever moves first is player 0 here, though OpenSpiel calls that side 1 in chess.
    """

    __slots__ = ("_first_player", "spiel")

    def __init__(self, spiel: Any, first_player: int) -> None:
        self.spiel, self._first_player = spiel, first_player

    @property
    def player(self) -> int:
        if self.spiel.is_chance_node():
            return self.CHANCE
        return 0 if self.spiel.current_player() == self._first_player else 1

    @property
    def legal_moves(self) -> list[int]:
        if self.spiel.is_chance_node():
            return [outcome for outcome, _ in self.spiel.chance_outcomes()]
        return list(self.spiel.legal_actions())

    @property
    def chances(self) -> list[float]:
        return [probability for _, probability in self.spiel.chance_outcomes()]

    @property
    def score(self) -> float:
        returns: list[float] = self.spiel.returns()
        first = returns[self._first_player]
        if self.player_count == 1:
            return first
        return (first - returns[1 - self._first_player]) / 2  # in a zero-sum game, the first player's return

    def play(self, move: int) -> "OpenSpielState":
        return type(self)(self.spiel.child(move), self._first_player)

    def move_name(self, move: int) -> str:
        return str(self.spiel.action_to_string(move)).strip() or str(move)

    def __str__(self) -> str:
        return _COLOR_CODE.sub("", str(self.spiel))

    def __repr__(self) -> str:
        return f"the position after the actions {self.spiel.history()}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OpenSpielState) and (self.player, str(self)) == (other.player, str(other))

    def __hash__(self) -> int:
        return hash(str(self))


class _OnePlayerState(OpenSpielState):
    __slots__ = ()
    player_count = 1


def first_state(name: str, options: Mapping[str, str]) -> State:
    require("openspiel", "a game of OpenSpiel")
    import pyspiel

    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if name not in kinds:
        raise unknown("OpenSpiel game", name, [known for known in kinds if not _obstacle(kinds[known])])
    if obstacle := _obstacle(kinds[name]):
        raise OutflankError(f"it {obstacle}, which Outflank cannot referee")
    defaults = kinds[name].parameter_specification
    for key in options:
        if key not in defaults:
            raise unknown("option", key, defaults)
    game = pyspiel.load_game(
        name, {key: convert(key, text, type(defaults[key])) for key, text in options.items()}
    )
    if game.num_players() > 2:
        raise OutflankError(f"it has {game.num_players()} players, and Outflank referees one or two")
    spiel = game.new_initial_state()
    kind = OpenSpielState if game.num_players() == 2 else _OnePlayerState
    return kind(spiel, max(0, spiel.current_player()))


def _obstacle(kind: Any) -> str | None:
    if kind.dynamics != kind.Dynamics.SEQUENTIAL:
        return "has players who do not take turns"
    if kind.information != kind.Information.PERFECT_INFORMATION:
        return "has hidden information"
    if kind.chance_mode == kind.ChanceMode.SAMPLED_STOCHASTIC:
        return "draws its own random numbers"
    return None
