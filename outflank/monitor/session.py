"""Running a monitor. As a program, it is the one that `--watch` starts in the runner's terminal."""

import signal
import sys
from contextlib import suppress

from outflank.monitor import plain
from outflank.monitor.terminal import Terminal, has_screen
from outflank.protocol import feed
from outflank.protocol.connection import Connection
from outflank.support.errors import INTERRUPTED, OutflankError


def watch(connection: Connection, terminal: Terminal, *, ends_with_server: bool = False) -> None:
    if not has_screen():
        connection.receive()
        plain.follow(connection)
        return
    from outflank.monitor.app import Monitor  # Textual is slow to import

    connection.receive()  # a wrong address is reported before the screen is taken
    monitor = Monitor(feed.news(connection), terminal, ends_with_server=ends_with_server)
    monitor.show()
    if monitor.failure:
        raise monitor.failure


def _watch_parent(endpoint: str) -> None:
    # The runner ends the event on these, and that ends the monitor with the terminal put back.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with (
        suppress(OutflankError, BrokenPipeError),
        feed.connect(endpoint, token=sys.stdin.read()) as connection,
    ):
        try:
            watch(connection, Terminal.of_terminal(), ends_with_server=True)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)  # the runner watches for this, since Windows has no signal to send it


if __name__ == "__main__":
    _watch_parent(sys.argv[1])
