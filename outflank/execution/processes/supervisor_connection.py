"""The runner's end of its connection to the supervisor."""

import os
import signal
import socket
import subprocess
import threading
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from outflank.execution.processes.orders import (
    Descendants,
    Ended,
    Order,
    Report,
    child_environment,
    python_module,
)
from outflank.support.errors import OutflankError


class SupervisorConnection:
    """Starts the supervisor. The runner can then `send` it orders, and collect its reports with `take_reports`.

    The supervisor ends every agent as soon as this connection closes, however the runner ends.
    """

    def __init__(self, scratch: Path) -> None:
        """`scratch` is a folder for the supervisor to remove at the end."""
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                python_module("outflank.execution.processes.supervisor", str(theirs.fileno()), str(scratch)),
                env=child_environment(),
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            )
        self._connection = Connection(os.dup(self._socket.fileno()))
        self._reports: deque[Report] = deque()
        self._groups: dict[int, int] = {}
        # A thread, so that neither end can block the other by writing.
        self._listener = threading.Thread(target=self._listen, name="outflank-supervisor", daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                report = self._connection.recv()
                if isinstance(report, Descendants):
                    self._groups[report.key] = report.pids[0]
                elif isinstance(report, Ended):
                    self._groups.pop(report.key, None)
                self._reports.append(report)

    def send(self, order: Order) -> None:
        with suppress(OSError):  # `take_reports` reports it
            self._connection.send(order)

    def take_reports(self) -> list[Report]:
        if not self._listener.is_alive():
            raise OutflankError("the process that supervises the agents was killed")
        return [self._reports.popleft() for _ in range(len(self._reports))]

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
        if self._process.wait():
            for group in list(self._groups.values()):  # the supervisor died before it could end them
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(group, signal.SIGKILL)
        self._listener.join()
        self._connection.close()
        self._socket.close()
