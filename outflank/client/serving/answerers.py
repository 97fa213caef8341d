"""What a served agent's process does with a question: for each game that can be served over HTTP, and for a suite."""

import time
from typing import Any, ClassVar, Protocol

from outflank.agents.interface import Choice, turn_in
from outflank.client.serving.host import Host
from outflank.games.clock import TimeControl
from outflank.games.registry import open_rules
from outflank.games.reversi import Game, Position
from outflank.games.spec import DEFAULT_RULES, TWENTY48
from outflank.games.terms import COLORS

_ADVICE_DEPTH = 4


class Answerer(Protocol):
    """Holds the agent and the judge for one game. `kernels` names the judge's module, which is compiled first."""

    rules: ClassVar[str]
    kernels: ClassVar[str]

    def __init__(self, host: Host, seconds: float) -> None: ...
    def move(self, position: Any) -> str: ...
    def analyze(self, position: Any) -> Any: ...


class ReversiAnswerer:
    """The judge is the champion, which scores every move."""

    rules: ClassVar[str] = DEFAULT_RULES
    kernels: ClassVar[str] = "outflank.agents.reversi.champion.agent"

    def __init__(self, host: Host, seconds: float) -> None:
        from outflank.agents.reversi.champion.judge import ChampionJudge  # only this process needs Numba

        self._host, self._seconds = host, seconds
        self._judge = ChampionJudge(depth=14, exact_empties=24, seconds=seconds)
        self.analyze(Position.parse("XO" + "-" * 62 + "X"))  # loads the weights, off the clock

    def move(self, position: Any) -> str:
        return str(self._host.choose(Game(position), TimeControl(move_time=self._seconds)).move)

    def analyze(self, position: Any) -> Any:
        return self._judge.score_all(position)


class TimedAnswerer:
    """For a suite of Reversi positions. `seconds` is the time for a move, or None for no limit."""

    def __init__(self, host: Host, seconds: float | None) -> None:
        self._host, self._time = host, TimeControl(move_time=seconds)

    def move(self, position: Position) -> tuple[Choice, float]:
        """With the seconds that it took. As in a game, making the agent is off the clock."""
        self._host.agent_for(COLORS.index(position.to_move), position.to_move)
        began = time.perf_counter()
        choice = self._host.choose(Game(position), self._time)
        return choice, time.perf_counter() - began


class Answerer2048:
    """The judge is the champion, with whichever tables are built."""

    rules: ClassVar[str] = TWENTY48
    kernels: ClassVar[str] = "outflank.agents.twenty48.adviser"

    def __init__(self, host: Host, seconds: float) -> None:
        from outflank.agents.twenty48.adviser import with_built_tables  # only this process needs Numba

        self._host, self._seconds, self._rules = host, seconds, open_rules(TWENTY48)
        self._adviser = with_built_tables(_ADVICE_DEPTH, print)

    def move(self, position: Any) -> str:
        turn = turn_in(self._rules, position, (), self._host.next_seed())
        turn.start, turn.time_allowed = position, self._seconds
        return str(self._host.answer(turn).move)

    def analyze(self, position: Any) -> Any:
        return self._adviser.advise(position)
