"""Asking an agent for a move, and stopping one that has offered moves when its time is up."""

import threading
from collections.abc import Callable
from time import monotonic
from types import GeneratorType
from typing import Any

from outflank.agents.interface import Agent, AnyTurn


class TimeIsUp(BaseException):
    """Raised inside an agent to stop it. It is no `Exception`, so that the agent's own handlers let it pass."""


class Asker:
    """Holds the turn that an agent is thinking about, its last offer, and the timer that will stop it.

    The timer raises `TimeIsUp` in the agent's thread. Code in C does not notice that, so `forward` is given each
    offer at once, with the seconds that are left, and the referee can play it without this process.
    """

    def __init__(
        self, forward: Callable[[AnyTurn, Any, float], None] | None = None, *, has_timer: bool = True
    ) -> None:
        """Without a timer, which would break into a debugger, an agent is stopped at its first late offer."""
        self._forward, self._thread, self._has_timer = forward, threading.get_ident(), has_timer
        self._lock = threading.RLock()
        self._turn: AnyTurn | None = None
        self._timer: threading.Timer | None = None
        self._offer: Any = None
        self._offered_in: AnyTurn | None = None
        self._began = self._deadline = 0.0
        self._is_up = False

    def __reduce__(self) -> tuple[Any, ...]:
        """An agent may copy its turn, or send it to processes of its own."""
        return Asker, ()

    def ask(self, agent: Agent, turn: AnyTurn, began: float) -> Any:
        """What `choose` returns, or else the last move that it offered. Its time runs from `began`."""
        self._turn, self._began, turn._on_offer = turn, began, self
        # Until the timer is stopped, it may raise at any line, but only once.
        try:
            try:
                answer = agent.choose(turn)
                if type(answer) is GeneratorType:
                    answer = self._follow(turn, answer)
            finally:
                if self._timer:
                    self._stop_the_timer()
        except TimeIsUp:
            self._stop_the_timer()
            return self._offer
        self._turn = None
        return self._offer if answer is None and self._offered_in is turn else answer

    def _follow(self, turn: AnyTurn, moves: Any) -> Any:
        try:
            while True:
                self(turn, next(moves))
        except StopIteration as end:
            return end.value

    def __call__(self, turn: AnyTurn, move: Any) -> None:
        """Takes an offer, from any thread."""
        with self._lock:
            if turn is not self._turn:
                return
            now = monotonic()
            if self._is_up:  # it has caught the timer's, and gone on
                raise TimeIsUp
            if move is None:
                return
            self._offer, self._offered_in = move, turn
            if not self._has_timer:
                if now > self._began + turn.time_to_think:
                    raise TimeIsUp
            elif not self._timer:
                self._deadline = self._began + turn.time_to_think
                self._timer = threading.Timer(self._deadline - now, self._interrupt, [turn])
                self._timer.daemon = True
                self._timer.start()
            if self._forward:
                self._forward(turn, move, max(0.0, self._deadline - now))

    def _interrupt(self, turn: AnyTurn) -> None:
        with self._lock:
            if turn is self._turn:
                self._is_up = True
                _raise_in(self._thread, TimeIsUp)

    def _stop_the_timer(self) -> None:
        with self._lock:
            self._turn, self._is_up = None, False
            if self._timer:
                self._timer.cancel()
            self._timer = None
        _raise_any_pending()


def _raise_any_pending() -> None:
    """Python raises an exception from another thread at the latest when a function begins."""


def _raise_in(thread: int, error: type[BaseException]) -> None:
    """A signal would do too, but Windows has none for timers."""
    import ctypes  # other agents start sooner without it

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))
