"""The screen on which a person plays."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from queue import SimpleQueue

from rich.text import Text

from outflank.analysis import certainty
from outflank.monitor import wording
from outflank.monitor.board import LARGE_WIDTH, Picture, large_board, player_line, square_at
from outflank.monitor.canvas import CanvasApp
from outflank.monitor.layout import Lines, beside, wrapped
from outflank.monitor.look import Look
from outflank.monitor.sitting import Job, Sitting
from outflank.rules import SQUARES, Color, Square

_STEPS = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}
# An instant reply would hide what the person's own move turned over.
_LEAST_REPLY_SECONDS = 0.35


class Play(CanvasApp):
    def __init__(self, sitting: Sitting, look: Look) -> None:
        super().__init__(look)
        self.sitting = sitting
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
        if not self._is_busy and (job := self.sitting.next_job()):
            self._is_busy = True
            pause = 0 if self.sitting.is_my_turn else _LEAST_REPLY_SECONDS
            # A daemon, so that leaving never waits for an agent.
            threading.Thread(target=self._work, args=[job, time.monotonic() + pause], daemon=True).start()
            self.redraw()

    def _work(self, job: Job, not_before: float) -> None:
        take_in = job()
        time.sleep(max(0, not_before - time.monotonic()))
        self._finished.put(take_in)

    def draw(self, width: int, height: int) -> Lines:
        sitting, room = self.sitting, width - LARGE_WIDTH - 2
        position, record = sitting.game.position, sitting.record
        marks: dict[int, str] = dict.fromkeys(position.legal_moves if sitting.is_my_turn else [], " *")
        marks |= {hint.move: f"{hint.score:+z.0f}" for hint in sitting.hints}
        picture = replace(
            Picture.of(sitting.game), marks=marks, cursor=self._cursor if sitting.is_my_turn else None
        )
        side = [
            Text(),
            player_line(position, Color.BLACK, record.black, room, self.look),
            player_line(position, Color.WHITE, record.white, room, self.look),
            Text(),
            Text(self._status(), "bold"),
            *wrapped(sitting.message, room),
            Text(),
        ]
        if sitting.hints:
            kind = certainty(all(hint.is_exact for hint in sitting.hints))
            side += wrapped(f"Final margins, {kind}. y plays {sitting.hints[0].move}.", room)
            side += wrapped("  ".join(str(hint).replace(" ", "") for hint in sitting.hints), room)
        elif sitting.thinking:
            side += wrapped(f"{sitting.opponent.name} played {sitting.thinking.move}", room)
            side += [line for said in wording.thoughts(sitting.thinking) for line in wrapped(said, room)]
        board = beside([(large_board(picture, self.look), LARGE_WIDTH + 2), (side, room)])
        return [*board, Text(), *wrapped(sitting.game.transcript, min(width, 60))]

    def _status(self) -> str:
        sitting, record = self.sitting, self.sitting.record
        if self._asks_to_restart:
            return "Press n again to drop this game."
        if sitting.is_over:
            verdict = {None: "A draw", sitting.color: "You win"}.get(record.winner, "You lose")
            return f"{verdict}: {wording.outcome(record.winner, record.margin, record.termination)}."
        if self._is_busy or not sitting.is_my_turn:
            return "Thinking..."
        return "Your move: click, or type it, as in f5."

    def keys(self) -> Sequence[tuple[str, str]]:
        warn = f"warn:{'on' if self.sitting.warns else 'off'}"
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
        sitting, key, cursor = self.sitting, key.lower(), self._cursor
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
            sitting.ask_for_hints(plays_best=key == "y")
        elif key == "w":
            sitting.warns = not sitting.warns
        elif key == "n" and sitting.game.moves and not sitting.is_over and not was_asked:
            self._asks_to_restart = True
        elif action := {"u": sitting.undo, "s": sitting.save, "n": sitting.restart}.get(key):
            action()

    def click_at(self, x: int, y: int) -> None:
        if (square := square_at(x, y)) is not None:
            self._move(SQUARES[square])

    def _move(self, square: Square) -> None:
        self._cursor = square
        self.sitting.play(square)
