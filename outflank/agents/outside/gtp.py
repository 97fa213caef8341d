"""`gtp:` agents. Outflank owns the rules, so the engine is never told of a pass, nor asked to make one."""

import re
from pathlib import Path

from outflank.agents.interface import Answer, GameStart, Resignation, Turn
from outflank.agents.outside.adapter import Adapter
from outflank.agents.outside.gtp_clock import GtpClock, clock_of
from outflank.agents.outside.process import log
from outflank.games.reversi import Game
from outflank.support.errors import OutflankError
from outflank.support.text import shorten

_EDAX_LEVEL = re.compile(r"--?l(evel)?")


class GtpEngine(Adapter):
    """An outside program that speaks GTP, as an agent.

    It keeps a copy of the game that the engine has on its board, and before each move sends only what is new.
    """

    takes_set_up_positions = False

    def __init__(self, words: list[str], clock: bool | None = None) -> None:
        """`clock` says whether to send time commands. Edax answers them by dropping the level it was given."""
        self._is_edax = "edax" in Path(words[0]).name.lower()
        is_levelled_edax = self._is_edax and any(map(_EDAX_LEVEL.fullmatch, words))
        if clock is None:
            clock = not is_levelled_edax
        self._sends_clock = clock
        super().__init__(words)

    def greet(self) -> None:
        self._commands = self._ask("list_commands", optional=True).split()
        if "set_game" in self._commands:
            self._ask("set_game Othello")
        self._ask("boardsize 8")
        self._clear()

    def start_game(self, game: GameStart) -> None:
        super().start_game(game)
        self._clear()

    def choose(self, turn: Turn) -> Answer:
        moves = turn.moves
        if moves[: len(self._game.moves)] != self._game.moves:
            self._clear()
        for move in moves[len(self._game.moves) :]:
            self._ask(f"play {self._game.position.to_move} {move}")
            self._game.play(move)
        if self._sends_clock and turn.time_allowed is not None:
            self._tell_time(turn)
        reply = self._ask(f"genmove {turn.color}").lower()
        if reply == "resign":
            raise Resignation
        if reply in map(str, turn.legal_moves):
            self._game.play(reply)
        return reply

    def _clear(self) -> None:
        self._ask("clear_board")
        self._game = Game()
        self._told: GtpClock | None = None

    def _tell_time(self, turn: Turn) -> None:
        # Once it is given a period, Edax spends all its main time on one move.
        clock = clock_of(turn, takes_increments=not self._is_edax)
        told = self._told
        is_new_control = told is None or told.period != clock.period or told.moves != clock.moves
        if "time_settings" in self._commands and is_new_control:
            self._ask(f"time_settings {clock.settings}", optional=True)
            self._told = clock
        if "time_left" in self._commands:
            self._ask(f"time_left {turn.color} {clock.left}", optional=True)

    def _ask(self, command: str, *, optional: bool = False) -> str:
        self.engine.send(command)
        while not (line := self.engine.next_line()).startswith(("=", "?")):
            log(line)
        lines = [line[1:].strip()]
        while more := self.engine.next_line():  # a blank line ends the reply
            lines.append(more)
        reply = "\n".join(lines).strip()
        if line.startswith("?") and not optional:
            raise OutflankError(f"the engine refused {command!r}: {shorten(reply, 200)}")
        return reply
