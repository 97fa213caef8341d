"""The engine's side of GTP, without I/O."""

import inspect
import time
from typing import NamedTuple

from outflank.agents.interface import Resignation
from outflank.client.serving.gtp_boards import Commands, GtpBoard, RefusalError
from outflank.client.serving.host import LEAST_SECONDS, Host
from outflank.games.clock import TimeControl
from outflank.games.terms import Color
from outflank.support.errors import OutflankError
from outflank.support.failures import describe
from outflank.support.text import plain
from outflank.version import __version__

_COLORS = {"b": Color.BLACK, "black": Color.BLACK, "w": Color.WHITE, "white": Color.WHITE}


class _TimeSettings(NamedTuple):
    """Seconds of main time, and after them `period` seconds for every `moves` moves."""

    main: int
    period: int
    moves: int


class GtpSession:
    """One conversation with a GTP controller. Give `answer` each line that arrives, until `is_over`.

    It holds the board and both clocks, and asks `host` for the agent's moves.
    """

    def __init__(self, host: Host, board: GtpBoard) -> None:
        self.is_over = False
        self._host, self._board = host, board
        self._settings = _TimeSettings(main=0, period=1, moves=0)  # GTP's way of saying "no limit"
        self._left: dict[Color, tuple[float, int]] = {}
        """Each side's seconds, and the moves to make in them, which are 0 during the main time."""
        self._commands: Commands = {
            "protocol_version": lambda: "2",
            "name": lambda: host.name,
            "version": lambda: __version__,
            "known_command": lambda name: str(name in self._commands).lower(),
            "list_commands": lambda: "\n".join(self._commands),
            "quit": self._quit,
            **board.commands,
            "boardsize": self._boardsize,
            "clear_board": self._clear_board,
            "komi": lambda komi: board.set_komi(float(komi)),
            "play": self._play,
            "genmove": self._genmove,
            "reg_genmove": self._suggest,
            "undo": board.undo,
            "time_settings": self._time_settings,
            "time_left": self._time_left,
            "final_score": self._final_score,
            "showboard": lambda: f"\n{board.diagram()}",
        }

    def answer(self, line: str) -> str:
        """The whole reply, or nothing for a blank line."""
        if not (words := line.partition("#")[0].split()):
            return ""
        number = words.pop(0) if words[0].isdecimal() else ""
        try:
            return f"={number} {self._run(words) or ''}\n\n"
        except (RefusalError, OutflankError) as error:
            return f"?{number} {plain(str(error))}\n\n"

    def _run(self, words: list[str]) -> str | None:
        if not words or not (command := self._commands.get(words[0].lower())):
            raise RefusalError("unknown command")
        try:
            inspect.signature(command).bind(*words[1:])
            return command(*words[1:])
        except (TypeError, ValueError, KeyError):
            raise RefusalError("syntax error") from None

    def _quit(self) -> None:
        self.is_over = True

    def _boardsize(self, size: str) -> None:
        self._board.set_size(int(size))
        self._clear_board()

    def _clear_board(self) -> None:
        self._board.clear()
        self._left.clear()
        self._host.new_game()

    def _play(self, color: str, move: str) -> None:
        self._board.play(_COLORS[color.lower()], move)

    def _suggest(self, color: str) -> str:
        mover = _COLORS[color.lower()]
        if (turn := self._board.turn(mover, self._host.next_seed())) is None:
            return "pass"
        try:
            return self._board.move_name(int(self._host.answer_in(turn, self._time_for(mover)).move))
        except Resignation:
            return "resign"
        except Exception as error:
            raise RefusalError(describe(error)) from None

    def _genmove(self, color: str) -> str:
        began, mover = time.perf_counter(), _COLORS[color.lower()]
        move = self._suggest(color)
        if move != "resign":
            self._board.play(mover, move)
            # For controllers that send no time_left.
            seconds, moves = self._left.pop(mover, (self._settings.main, 0))
            if not moves:
                self._left[mover] = (max(0.0, seconds - (time.perf_counter() - began)), 0)
        return move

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
        margin = self._board.black_margin()
        return f"{'B' if margin > 0 else 'W'}+{abs(margin):g}" if margin else "0"
