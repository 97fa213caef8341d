"""`gtp:` agents in Reversi. Outflank owns the rules, so the engine is never told of a pass, nor asked for one."""

import re
from pathlib import Path

from outflank.agents.interface import Answer, GameStart, Resignation, Turn
from outflank.agents.outside.gtp import GtpClock, GtpEngine, clock_of
from outflank.games.reversi import Game

_EDAX_LEVEL = re.compile(r"--?l(evel)?")


class ReversiGtpEngine(GtpEngine):
    """Holds the game that the engine has on its board."""

    takes_set_up_positions = False

    def __init__(self, words: list[str], clock: bool | None = None) -> None:
        """Edax answers time commands by dropping the level that it was given."""
        self._is_edax = "edax" in Path(words[0]).name.lower()
        is_levelled_edax = self._is_edax and any(map(_EDAX_LEVEL.fullmatch, words))
        super().__init__(words, not is_levelled_edax if clock is None else clock)

    def greet(self) -> None:
        super().greet()
        if "set_game" in self.commands:
            self.ask("set_game Othello")
        self.ask("boardsize 8")
        self.clear_board()

    def start_game(self, game: GameStart) -> None:
        super().start_game(game)
        self.clear_board()

    def clear_board(self) -> None:
        super().clear_board()
        self._game = Game()

    def clock_for(self, turn: Turn) -> GtpClock:
        # Once it is given a period, Edax spends all its main time on one move.
        return clock_of(turn, (turn.position.empties + 1) // 2, takes_increments=not self._is_edax)

    def choose(self, turn: Turn) -> Answer:
        moves = turn.moves
        if moves[: len(self._game.moves)] != self._game.moves:
            self.clear_board()
        for move in moves[len(self._game.moves) :]:
            self.ask(f"play {self._game.position.to_move} {move}")
            self._game.play(move)
        self.tell_time(turn)
        reply = self.ask(f"genmove {turn.color}").lower()
        if reply == "resign":
            raise Resignation
        if reply in map(str, turn.legal_moves):
            self._game.play(reply)
        return reply
