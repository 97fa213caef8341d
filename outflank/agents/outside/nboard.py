"""`nboard:` agents. The whole game is sent before each move, which is the simplest way to stay in step."""

import re
from contextlib import suppress

from outflank.agents.interface import Answer, Choice, Turn
from outflank.agents.outside.process import Engine
from outflank.games.records.record import Notes
from outflank.games.reversi.records import ggf
from outflank.games.reversi.records.record import GameRecord
from outflank.games.terms import Color
from outflank.support.options import in_range


class NBoardEngine(Engine):
    """An outside program that speaks the NBoard protocol, as an agent that searches to `depth`."""

    def __init__(self, words: list[str], depth: int = 6) -> None:
        self._depth = in_range("depth", depth, 1, 60)
        self._pings = 0
        super().__init__(words)

    def greet(self) -> None:
        self.engine.send("nboard 2")
        self.engine.send(f"set depth {self._depth}")
        self._catch_up()

    def choose(self, turn: Turn) -> Answer:
        record = GameRecord(bytes(turn.moves), turn.start, tags=_clocks(turn))
        turns = ggf.turns_of(record, to_move=turn.color)
        game = ggf.as_text(record, Notes(), turns, _move_times(turns, turn.increment))
        self.engine.send(f"set game {game}")
        self._catch_up()
        self.engine.send("go")
        while not (line := self.engine.next_line()).startswith("==="):
            pass
        move, *remarks = re.split(r"\s*/\s*|\s+", line[3:].strip())
        with suppress(ValueError, IndexError):
            return Choice(move, float(remarks[0]))
        return move

    def _catch_up(self) -> None:
        """A ping aborts a search, so its answer must be in before `go`. Older output is dropped."""
        self._pings += 1
        self.engine.send(f"ping {self._pings}")
        while self.engine.next_line().split() != ["pong", str(self._pings)]:
            pass


def _clock(seconds: float, increment: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    text = f"{minutes:02}:{rest:02}"
    return f"{text}/{int(increment)}" if increment >= 1 else text


def _clocks(turn: Turn) -> dict[str, str]:
    """The protocol has no clock command: the game has each side's clock at its start. These are what is left now."""
    if turn.time_allowed is None:
        return {}
    own = _clock(turn.time_allowed, turn.increment)
    other = own if turn.opponent_clock is None else _clock(turn.opponent_clock, turn.increment)
    black, white = (own, other) if turn.color is Color.BLACK else (other, own)
    return {"time_control": own, "black_clock": black, "white_clock": white}


def _move_times(turns: list[tuple[Color, int]], increment: float) -> dict[int, str]:
    """An engine adds the increment for each move so far, so each side's last move takes all that back."""
    if increment < 1:
        return {}
    seconds = dict.fromkeys(range(len(turns)), 0.0)
    for color in Color:
        if own := [at for at, (mover, _) in enumerate(turns) if mover is color]:
            seconds[own[-1]] = len(own) * int(increment)
    return {at: f"//{time:g}" for at, time in seconds.items()}
