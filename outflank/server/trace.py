"""The file that `--trace` writes: every message of each agent, and every line of its engine."""

import logging
import time
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

from outflank.protocol.messages import EngineLines, Message
from outflank.server.state import Seat
from outflank.support.errors import OutflankError
from outflank.support.text import plain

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
