"""The monitor without a terminal: plain lines, until the server goes."""

import sys
import time

from outflank.protocol.connection import Connection
from outflank.protocol.feed import Gone, news
from outflank.support.text import plain
from outflank.views import wording

_PROGRESS_SECONDS = 2.0


def _say(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def follow(connection: Connection) -> None:
    title, progress, said, due = "", "", "", 0.0
    for item in news(connection):
        if isinstance(item, Gone):
            _say(f"{progress}; {item.reason}." if progress else f"{item.reason}.")
            return
        if item is None:
            continue
        if item.status.title != title:
            title = item.status.title
            _say(title)
        for result in item.results:
            _say(f"Game {result.board.number}: {wording.result_line(result)}")
        progress = wording.progress(item.status)
        if progress != said and time.monotonic() > due:
            said, due = progress, time.monotonic() + _PROGRESS_SECONDS
            _say(progress)
