"""Running a monitor. As a program, it is the one that `--watch` starts in the runner's terminal."""

import signal
import sys
import time
from contextlib import suppress
from importlib import import_module

from outflank.monitor.terminal import Terminal, has_screen
from outflank.protocol.connection import Connection, Gone, connect_monitor, updates
from outflank.support.errors import INTERRUPTED, OutflankError
from outflank.support.text import plain
from outflank.views import wording

_PROGRESS_SECONDS = 2.0


def watch(connection: Connection, terminal: Terminal, *, ends_with_server: bool = False) -> None:
    """On the screen, or as lines of text where there is no terminal."""
    if not has_screen():
        connection.receive()
        follow(connection)
        return
    from outflank.monitor.app import Monitor  # Textual is slow to import

    connection.receive()  # a wrong address is reported before the screen is taken
    monitor = Monitor(updates(connection), terminal, ends_with_server=ends_with_server)
    monitor.show()
    if monitor.failure:
        raise monitor.failure


def _watch_parent(endpoint: str) -> None:
    # The runner ends the event on these, and that ends the monitor with the terminal put back.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if has_screen():
        import_module("outflank.monitor.app")  # while the runner starts its agents
    if not (token := sys.stdin.read()):
        return
    with suppress(OutflankError, BrokenPipeError), connect_monitor(endpoint, token=token) as connection:
        try:
            watch(connection, Terminal.of_terminal(), ends_with_server=True)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)  # the runner watches for this, since Windows has no signal to send it


def _say(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def follow(connection: Connection) -> None:
    """Prints results and progress as lines, until the server is gone."""
    title, progress, said, due = "", "", "", 0.0
    for item in updates(connection):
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


if __name__ == "__main__":
    _watch_parent(sys.argv[1])
