"""What was said to and by each agent: all of it for `--trace`, and the last of it as evidence for a forfeit."""

import logging
import time
from collections.abc import Iterator
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

from outflank.games.rules import Rules
from outflank.protocol.messages import Delay, EngineLines, Fault, Message, Moves, Offer, Ready, Start, Turns
from outflank.server.seats import Seat
from outflank.support.errors import OutflankError
from outflank.support.text import duration, plain, shorten

_LINE_LENGTH = 300
TRACE_NAME = "trace.log"
TRACE_BYTES = 10_000_000


class Trace:
    """Holds the open file. A full one becomes `trace.log.1`, so the newest lines are always there."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / TRACE_NAME
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._file = RotatingFileHandler(self.path, maxBytes=TRACE_BYTES, backupCount=1, encoding="utf-8")
        except OSError as error:
            raise OutflankError(f"cannot write {self.path}: {error.strerror}") from None

    def close(self) -> None:
        self._file.close()

    def message(self, seat: Seat, message: Message, *, is_to_agent: bool) -> None:
        if isinstance(message, EngineLines):
            for line in message.lines:
                self._line(line.time, seat, "engine >" if line.is_to_engine else "engine <", line.text)
        else:
            self._line(time.time(), seat, ">" if is_to_agent else "<", repr(message))

    def _line(self, when: float, seat: Seat, direction: str, text: str) -> None:
        process = "" if seat.process is None else f"[{seat.process}]"
        moment = datetime.fromtimestamp(when).isoformat(" ", "microseconds")
        self.write(plain(f"{moment} {seat.name}{process} {direction} {text}"))

    def write(self, text: str) -> None:
        self._file.emit(logging.makeLogRecord({"msg": text}))


def last_exchanges(seat: Seat, game: int, rules: Rules) -> str:
    """An engine's own lines, or else the agent's messages about this game. Times count from the first."""
    lines = [(line.time, f"{'>' if line.is_to_engine else '<'} {line.text}") for line in seat.engine_lines]
    if not lines:
        lines = [(at, text) for at, message in seat.messages for text in _in_words(message, game, rules)]
    return "\n".join(
        f"{at - lines[0][0]:7.3f} s {shorten(text, _LINE_LENGTH)}".rstrip() for at, text in lines
    )


def _in_words(message: Message, game: int, rules: Rules) -> Iterator[str]:
    if isinstance(message, Start):
        yield from (
            f"> start as {new.color if new.seat is None else f'seat {new.seat}'}"
            for new in message.games
            if new.game == game
        )
    elif isinstance(message, Ready) and game in message.games:
        yield "< ready"
    elif isinstance(message, Turns):
        for turn in (turn for turn in message.turns if turn.game == game):
            limit = "" if turn.time_allowed is None else f", within {duration(turn.time_allowed)}"
            yield f"> make move {turn.ply + 1}{limit}"
    elif isinstance(message, Moves):
        yield from (f"< {rules.illegal_move_name(row.move)}" for row in message.moves if row.game == game)
    elif isinstance(message, Offer) and message.reply.game == game:
        yield f"< offers {rules.illegal_move_name(message.reply.move)}"
    elif isinstance(message, Delay) and message.game == game:
        yield f"< unavailable: {' '.join(message.reason.split())}"
    elif isinstance(message, Fault) and message.game == game:
        yield f"< {message.termination}: {' '.join(message.reason.split())}"
