"""The screen on which a person plays."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from queue import SimpleQueue

from rich.text import Text

from outflank.games.reversi import SQUARES, Square
from outflank.games.reversi.analysis import certainty
from outflank.games.terms import Color
from outflank.monitor import wording
from outflank.monitor.board import LARGE_WIDTH, Picture, large_board, player_line, square_at
from outflank.monitor.canvas import CanvasApp
from outflank.monitor.human_game import HumanGame, Job
from outflank.monitor.layout import Lines, beside, wrapped
from outflank.monitor.terminal import Terminal

_STEPS = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}
# An instant reply would hide what the person's own move turned over.
_LEAST_REPLY_SECONDS = 0.35


class Play(CanvasApp):
    def __init__(self, human_game: HumanGame, terminal: Terminal) -> None:
        super().__init__(terminal)
        self.human_game = human_game
        self._cursor = Square("d3")
        self._is_busy, self._asks_to_restart = False, False
        self._finished: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def on_mount(self) -> None:
        self.set_interval(0.03, self._keep_working)

    def _keep_working(self) -> None:
        if not self._finished.empty():
            self._finished.get()()
            self._is_busy = False
            self.redraw()
        if not self._is_busy and (job := self.human_game.next_job()):
            self._is_busy = True
            pause = 0 if self.human_game.is_my_turn else _LEAST_REPLY_SECONDS
            # A daemon, so that leaving never waits for an agent.
            threading.Thread(target=self._work, args=[job, time.monotonic() + pause], daemon=True).start()
            self.redraw()

    def _work(self, job: Job, not_before: float) -> None:
        take_in = job()
        time.sleep(max(0, not_before - time.monotonic()))
        self._finished.put(take_in)

    def draw(self, width: int, height: int) -> Lines:
        human_game, room = self.human_game, width - LARGE_WIDTH - 2
        position, record = human_game.game.position, human_game.record
        marks: dict[int, str] = dict.fromkeys(position.legal_moves if human_game.is_my_turn else [], " *")
        marks |= {hint.move: f"{hint.score:+z.0f}" for hint in human_game.hints}
        picture = replace(
            Picture.of(human_game.game), marks=marks, cursor=self._cursor if human_game.is_my_turn else None
        )
        side = [
            Text(),
            player_line(position, Color.BLACK, record.black, room, self.terminal),
            player_line(position, Color.WHITE, record.white, room, self.terminal),
            Text(),
            Text(self._status(), "bold"),
            *wrapped(human_game.message, room),
            Text(),
        ]
        if human_game.hints:
            kind = certainty(all(hint.is_exact for hint in human_game.hints))
            side += wrapped(f"Final margins, {kind}. y plays {human_game.hints[0].move}.", room)
            side += wrapped("  ".join(str(hint).replace(" ", "") for hint in human_game.hints), room)
        elif human_game.thinking:
            side += wrapped(f"{human_game.opponent.name} played {human_game.thinking.move}", room)
            side += [line for said in wording.thoughts(human_game.thinking) for line in wrapped(said, room)]
        board = beside([(large_board(picture, self.terminal), LARGE_WIDTH + 2), (side, room)])
        return [*board, Text(), *wrapped(human_game.game.transcript, min(width, 60))]

    def _status(self) -> str:
        human_game, record = self.human_game, self.human_game.record
        if self._asks_to_restart:
            return "Press n again to drop this game."
        if human_game.is_over:
            verdict = {None: "A draw", human_game.color: "You win"}.get(record.winner, "You lose")
            return f"{verdict}: {wording.outcome(record.winner, record.margin, record.termination)}."
        if self._is_busy or not human_game.is_my_turn:
            return "Thinking..."
        return "Your move: click, or type it, as in f5."

    def keys(self) -> Sequence[tuple[str, str]]:
        warn = f"warn:{'on' if self.human_game.warns else 'off'}"
        return [
            ("enter", "move"),
            ("?", "hint"),
            ("y", "best"),
            ("u", "undo"),
            ("w", warn),
            ("s", "save"),
            ("n", "new"),
            ("q", "quit"),
        ]

    def press(self, key: str) -> None:
        human_game, key, cursor = self.human_game, key.lower(), self._cursor
        was_asked, self._asks_to_restart = self._asks_to_restart, False
        if key in _STEPS:
            down, right = _STEPS[key]
            self._cursor = SQUARES[(cursor.row + down) % 8 * 8 + (cursor.column + right) % 8]
        elif key in set("abcdefgh"):
            self._cursor = Square(f"{key}{cursor.row + 1}")
        elif key in set("12345678"):
            self._move(Square(f"{str(cursor)[0]}{key}"))
        elif key in ("enter", "space"):
            self._move(cursor)
        elif key in ("?", "y"):
            human_game.ask_for_hints(plays_best=key == "y")
        elif key == "w":
            human_game.warns = not human_game.warns
        elif key == "n" and human_game.game.moves and not human_game.is_over and not was_asked:
            self._asks_to_restart = True
        elif action := {"u": human_game.undo, "s": human_game.save, "n": human_game.restart}.get(key):
            action()

    def click_at(self, x: int, y: int) -> None:
        if (square := square_at(x, y)) is not None:
            self._move(SQUARES[square])

    def _move(self, square: Square) -> None:
        self._cursor = square
        self.human_game.play(square)
