"""`exec:` agents: a position goes in on one line, and a line that starts with a move comes out."""

import re
from contextlib import suppress
from typing import Any

from outflank.agents.interface import Answer, AnyTurn, Choice, position_in
from outflank.agents.outside.process import Engine, EngineGoneError, log
from outflank.games.rules import Rules
from outflank.games.state import State

_REMARK = re.compile(r"\b(score)=(-?\d{1,9}(?:\.\d+)?)|\b(depth|nodes)=(\d{1,18})")
_TRIAL_SECONDS = 2.0
_QUIET_SECONDS = 1.0
_MOST_STALE_LINES = 10_000


class LineEngine(Engine):
    """An `exec:` program. The game's `wire` says how a request is written, and which lines are answers."""

    def __init__(self, words: list[str], rules: Rules) -> None:
        self._rules = rules
        state = rules.start
        while state.player == State.CHANCE and not state.is_over:
            state = state.play(state.legal_moves[0])
        self._trial = rules.wire.given_to_the_mover(state)
        # The protocol has no greeting, so a trial position keeps the program's loading off its clock.
        super().__init__(words, rules.wire.exec_request(self._trial, []))

    def greet(self) -> None:
        # It has read its input, so it has started. Whatever goes wrong from here on costs it games.
        self._owes_trial = True
        with suppress(EngineGoneError):
            if (line := self.engine.read(_TRIAL_SECONDS)) is not None:
                self._reply(line, self._trial, _QUIET_SECONDS)
                self._owes_trial = False

    def choose(self, turn: AnyTurn) -> Answer:
        patience = min(_QUIET_SECONDS, (turn.time_allowed or 2 * _QUIET_SECONDS) / 2)
        if self._owes_trial:
            self._reply(self.engine.next_line(), self._trial, patience)
            self._owes_trial = False
        for _ in range(_MOST_STALE_LINES):
            if (stale := self.engine.read(0)) is None:
                break
            log(stale)
        self.engine.send(self._rules.wire.exec_request(position_in(turn), _clocks(turn)))
        line = self._reply(self.engine.next_line(), position_in(turn), patience)
        if (move := self._move_in(line, position_in(turn))) is None:
            return line
        remarks: dict[str, Any] = {}
        for score, value, count, number in _REMARK.findall(line):
            remarks[score or count] = float(value) if score else int(number)
        return Choice(move, **remarks) if remarks else move

    def _move_in(self, line: str, position: Any) -> str | None:
        return self._rules.wire.exec_move(position, line)

    def _reply(self, line: str, position: Any, patience: float) -> str:
        return self.engine.answer(line, lambda text: self._move_in(text, position), patience)


def _clocks(turn: AnyTurn) -> list[str]:
    fields = []
    if turn.time_allowed is not None:
        fields.append(f"time={turn.time_allowed:.3f}")
    if turn.clock is not None:
        fields.append(f"increment={turn.increment:.3f}")
    return fields
