"""The engine's side of GTP, without I/O. Hosts may write passes or leave them out."""

import inspect
import time
from collections.abc import Callable
from typing import NamedTuple

from outflank.agents.interface import Resignation
from outflank.client.serving.host import LEAST_SECONDS, Host
from outflank.games.clock import TimeControl
from outflank.games.reversi import Game
from outflank.games.terms import Color
from outflank.support.failures import describe
from outflank.support.text import plain
from outflank.version import __version__

_COLORS = {"b": Color.BLACK, "black": Color.BLACK, "w": Color.WHITE, "white": Color.WHITE}


class _RefusalError(Exception):
    """A command failed. The message becomes GTP's error reply."""


class _TimeSettings(NamedTuple):
    """Seconds of main time, and after them `period` seconds for every `moves` moves."""

    main: int
    period: int
    moves: int


class GtpSession:
    """One conversation with a GTP controller. Give `answer` each line that arrives, until `is_over`.

    It holds the game and both clocks, and asks `host` for the agent's moves.
    """

    def __init__(self, host: Host) -> None:
        self.is_over = False
        self._host, self._game = host, Game()
        self._turns: list[str] = []
        """The moves and passes that the host knows of, for `undo`."""
        self._settings = _TimeSettings(main=0, period=1, moves=0)  # GTP's way of saying "no limit"
        self._left: dict[Color, tuple[float, int]] = {}
        """Each side's seconds, and the moves to make in them, which are 0 during the main time."""
        self._commands: dict[str, Callable[..., str | None]] = {
            "protocol_version": lambda: "2",
            "name": lambda: host.name,
            "version": lambda: __version__,
            "known_command": lambda name: str(name in self._commands).lower(),
            "list_commands": lambda: "\n".join(self._commands),
            "quit": self._quit,
            "set_game": self._set_game,
            "list_games": lambda: "Othello",
            "boardsize": self._boardsize,
            "clear_board": self._clear_board,
            "komi": self._komi,
            "play": self._play,
            "genmove": self._genmove,
            "reg_genmove": self._suggest,
            "undo": self._undo,
            "time_settings": self._time_settings,
            "time_left": self._time_left,
            "final_score": self._final_score,
            "showboard": lambda: f"\n{self._game.position.diagram()}",
        }

    def answer(self, line: str) -> str:
        """The whole reply, or nothing for a blank line."""
        if not (words := line.partition("#")[0].split()):
            return ""
        number = words.pop(0) if words[0].isdecimal() else ""
        try:
            return f"={number} {self._run(words) or ''}\n\n"
        except _RefusalError as error:
            return f"?{number} {plain(str(error))}\n\n"

    def _run(self, words: list[str]) -> str | None:
        if not words or not (command := self._commands.get(words[0].lower())):
            raise _RefusalError("unknown command")
        try:
            inspect.signature(command).bind(*words[1:])
            return command(*words[1:])
        except (TypeError, ValueError, KeyError):
            raise _RefusalError("syntax error") from None

    def _quit(self) -> None:
        self.is_over = True

    def _set_game(self, *name: str) -> None:
        _require(" ".join(name).lower() in ("othello", "reversi"), "unsupported game")

    def _boardsize(self, size: str) -> None:
        _require(int(size) == 8, "unacceptable size")
        self._clear_board()

    def _clear_board(self) -> None:
        self._game, self._turns = Game(), []
        self._left.clear()
        self._host.new_game()

    def _komi(self, komi: str) -> None:
        """Hosts that were made for Go always send one. Reversi has none."""
        float(komi)

    def _can_move(self, color: str) -> bool:
        return _COLORS[color.lower()] is self._game.position.to_move and not self._game.is_over

    def _play(self, color: str, move: str) -> None:
        if move.lower() == "pass":
            _require(not self._can_move(color), "illegal move")
        else:
            legal = map(str, self._game.position.legal_moves)
            _require(self._can_move(color) and move.lower() in legal, "illegal move")
            self._game.play(move)
        self._turns.append(move.lower())

    def _suggest(self, color: str) -> str:
        if not self._can_move(color):
            return "pass"
        try:
            return str(self._host.choose(self._game, self._time_for(self._game.position.to_move)).move)
        except Resignation:
            return "resign"
        except Exception as error:
            raise _RefusalError(describe(error)) from None

    def _genmove(self, color: str) -> str:
        began, mover = time.perf_counter(), self._game.position.to_move
        move = self._suggest(color)
        if move != "resign":
            self._turns.append(move)
        if move not in ("pass", "resign"):
            self._game.play(move)
            # For hosts that send no time_left.
            seconds, moves = self._left.pop(mover, (self._settings.main, 0))
            if not moves:
                self._left[mover] = (max(0.0, seconds - (time.perf_counter() - began)), 0)
        return move

    def _undo(self) -> None:
        _require(bool(self._turns), "cannot undo")
        if self._turns.pop() != "pass":
            self._game = Game(moves=self._game.moves[:-1])

    def _time_settings(self, main: str, period: str, moves: str) -> None:
        self._settings = _TimeSettings(int(main), int(period), int(moves))
        self._left.clear()

    def _time_left(self, color: str, seconds: str, moves: str) -> None:
        self._left[_COLORS[color.lower()]] = (int(float(seconds)), int(moves))

    def _time_for(self, color: Color) -> TimeControl | None:
        main, period, period_moves = self._settings
        if period and not period_moves:
            return None
        seconds, moves = self._left.get(color, (main, 0))
        if not moves and period_moves:
            if seconds:  # every move has its share of the period, on top of the main time
                return TimeControl(base=seconds + period / period_moves, increment=period / period_moves)
            seconds, moves = period, period_moves
        if moves:
            return TimeControl(move_time=max(LEAST_SECONDS, seconds / moves))
        return TimeControl(base=max(LEAST_SECONDS, seconds))

    def _final_score(self) -> str:
        _require(self._game.is_over, "cannot score")
        margin = self._game.position.margin(Color.BLACK)
        if margin == 0:
            return "0"
        return f"B+{margin}" if margin > 0 else f"W+{-margin}"


def _require(condition: bool, refusal: str) -> None:
    if not condition:
        raise _RefusalError(refusal)
