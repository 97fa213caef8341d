"""The games that a GTP controller can keep on an engine's board. Controllers may write passes or leave them out."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeAlias

from outflank.agents.interface import AnyTurn, Turn, turn_in
from outflank.games.go.board import LARGEST_SIZE, SMALLEST_SIZE, board_of, set_of
from outflank.games.go.rules import Go, go_rules, set_up_text
from outflank.games.go.state import GoState
from outflank.games.reversi import Game, Square
from outflank.games.terms import COLORS, Color

Commands: TypeAlias = dict[str, Callable[..., str | None]]


class RefusalError(Exception):
    """A command failed. The message becomes GTP's error reply."""


def require(condition: bool, refusal: str) -> None:
    if not condition:
        raise RefusalError(refusal)


class GtpBoard(Protocol):
    """One game as the controller has told it. A method refuses by raising `RefusalError`."""

    commands: Commands
    """Those that only this game has."""

    def set_size(self, size: int) -> None: ...
    def set_komi(self, komi: float) -> None: ...
    def clear(self) -> None: ...
    def play(self, color: Color, move: str) -> None: ...
    def undo(self) -> None: ...
    def move_name(self, move: int) -> str: ...
    def diagram(self) -> str: ...
    def black_margin(self) -> float: ...

    def turn(self, color: Color, seed: int) -> AnyTurn | None:
        """None if that colour must pass."""


class ReversiBoard:
    """A `GtpBoard` that holds a game of Reversi."""

    def __init__(self) -> None:
        self.commands: Commands = {"set_game": self._set_game, "list_games": lambda: "Othello"}
        self.clear()

    def _set_game(self, *name: str) -> None:
        require(" ".join(name).lower() in ("othello", "reversi"), "unsupported game")

    def set_size(self, size: int) -> None:
        require(size == 8, "unacceptable size")

    def set_komi(self, komi: float) -> None:
        """Controllers that were made for Go always send one. Reversi has none."""

    def clear(self) -> None:
        self._game = Game()
        self._turns: list[str] = []
        """The moves and passes that the controller knows of, for `undo`."""

    def _can_move(self, color: Color) -> bool:
        return color is self._game.position.to_move and not self._game.is_over

    def play(self, color: Color, move: str) -> None:
        if move.lower() == "pass":
            require(not self._can_move(color), "illegal move")
        else:
            legal = map(str, self._game.position.legal_moves)
            require(self._can_move(color) and move.lower() in legal, "illegal move")
            self._game.play(move)
        self._turns.append(move.lower())

    def undo(self) -> None:
        require(bool(self._turns), "cannot undo")
        if self._turns.pop() != "pass":
            self._game = Game(moves=self._game.moves[:-1])

    def move_name(self, move: int) -> str:
        return str(Square(move))

    def diagram(self) -> str:
        return self._game.position.diagram()

    def black_margin(self) -> float:
        require(self._game.is_over, "cannot score")
        return self._game.position.margin(Color.BLACK)

    def turn(self, color: Color, seed: int) -> AnyTurn | None:
        return Turn.of(self._game, seed) if self._can_move(color) else None


class _GoGame(NamedTuple):
    """A state, and the set-up and the moves that lead to it."""

    state: GoState
    set_up: str | None = None
    moves: tuple[int, ...] = ()

    def after(self, move: int) -> "_GoGame":
        return _GoGame(self.state.play(move), self.set_up, (*self.moves, move))


def _nearest_komi(komi: float, size: int) -> float:
    """GTP allows any komi. Areas are whole numbers, so within the board's size a half point gives the same winner."""
    return max(-size * size, min(komi if komi.is_integer() else math.floor(komi) + 0.5, size * size))


class GoBoard:
    """A `GtpBoard` that holds a game of Go as it stood after each command, for `undo`.

    GTP lets either colour move at any time, also after two passes. The agent then sees a pass or a set-up.
    """

    def __init__(self, rules: Go) -> None:
        self._rules, self._komi = rules, float(rules.komi)
        self.commands: Commands = {
            "fixed_handicap": self._fixed_handicap,
            "place_free_handicap": self._fixed_handicap,
            "set_free_handicap": self._set_handicap,
            "final_status_list": self._stones_that_are,
        }
        self._games: list[_GoGame] = []
        self.clear()

    def set_size(self, size: int) -> None:
        require(SMALLEST_SIZE <= size <= LARGEST_SIZE, "unacceptable size")
        self._rules = go_rules(size, _nearest_komi(self._komi, size))

    def set_komi(self, komi: float) -> None:
        require(math.isfinite(komi), "syntax error")
        self._komi, nearest = komi, _nearest_komi(komi, self._rules.size)
        self._rules = go_rules(self._rules.size, nearest)
        self._games = [game._replace(state=replace(game.state, komi=nearest)) for game in self._games]

    def clear(self) -> None:
        self._games = [_GoGame(self._rules.new_start())]

    def _set_up(self, stones: tuple[int, int], player: int) -> _GoGame:
        state = replace(self._rules.new_start(), stones=stones, player=player)
        return _GoGame(state, set_up_text(state))

    def _ready_for(self, color: Color) -> _GoGame:
        game, player = self._games[-1], COLORS.index(color)
        if game.state.player != player and not game.state.is_over:
            game = game.after(game.state.pass_move)
        return self._set_up(game.state.stones, player) if game.state.is_over else game

    def play(self, color: Color, move: str) -> None:
        game = self._ready_for(color)
        if (point := game.state.move_named(move)) is None:
            raise RefusalError("illegal move")
        self._games.append(game.after(point))

    def undo(self) -> None:
        require(len(self._games) > 1, "cannot undo")
        self._games.pop()

    def move_name(self, move: int) -> str:
        return self._rules.board.names[move]

    def diagram(self) -> str:
        return self._games[-1].state.diagram()

    def black_margin(self) -> float:
        state = self._games[-1].state
        return state.score + state.komi - self._komi

    def turn(self, color: Color, seed: int) -> AnyTurn:
        game = self._ready_for(color)
        return turn_in(self._rules, game.state, game.moves, seed, game.set_up)

    def _fixed_handicap(self, count: str) -> str:
        points = board_of(self._rules.size).handicap_points(int(count))
        require(bool(points), "invalid number of stones")
        names = [self.move_name(point) for point in points]
        self._set_handicap(*names)
        return " ".join(names)

    def _set_handicap(self, *names: str) -> None:
        board = self._rules.board
        require(not any(self._games[-1].state.stones), "board not empty")
        points = {board.moves_by_name.get(name.lower(), board.pass_move) for name in names}
        is_valid = 1 < len(points) == len(names) < board.pass_move and board.pass_move not in points
        require(is_valid, "bad vertex list")
        self._games = [self._set_up((set_of(points), 0), player=1)]

    def _stones_that_are(self, status: str) -> str:
        """Every stone on the board counts as alive."""
        require(status in ("alive", "dead", "seki"), "syntax error")
        signs = self._games[-1].state.board if status == "alive" else ""
        return " ".join(self.move_name(point) for point, sign in enumerate(signs) if sign != ".")
