"""The runner's end of its connection to the supervisor."""

import os
import subprocess
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path

from outflank.execution.processes import orders
from outflank.execution.processes.orders import (
    Descendants,
    Ended,
    Order,
    Report,
    child_environment,
    python_module,
)
from outflank.support import system
from outflank.support.errors import OutflankError


class SupervisorConnection:
    """Starts the supervisor. The runner can then `send` it orders, and collect its reports with `take_reports`.

    The supervisor ends every agent as soon as this connection closes, however the runner ends.
    """

    def __init__(self, scratch: Path) -> None:
        """`scratch` is a folder for the supervisor to remove at the end."""
        their_input, self._orders = system.new_pipe()
        self._reports_pipe, their_output = system.new_pipe()
        try:
            self._process = subprocess.Popen(
                python_module("outflank.execution.processes.supervisor", str(scratch)),
                env=child_environment(),
                stdin=their_input,
                stdout=their_output,
                **system.OWN_SESSION,
            )
        finally:
            os.close(their_input)
            os.close(their_output)
        self._reports: deque[Report] = deque()
        self._groups: dict[int, int] = {}
        # A thread, so that neither end can block the other by writing.
        self._listener = threading.Thread(target=self._listen, name="outflank-supervisor", daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            orders.skip_to_greeting(self._reports_pipe)
            while True:
                report = orders.receive(self._reports_pipe)
                if isinstance(report, Descendants):
                    self._groups[report.key] = report.pids[0]
                elif isinstance(report, Ended):
                    self._groups.pop(report.key, None)
                self._reports.append(report)

    def send(self, order: Order) -> None:
        with suppress(OSError):  # `take_reports` reports it
            orders.send(self._orders, order)

    def take_reports(self) -> list[Report]:
        if not self._listener.is_alive():
            raise OutflankError("the process that supervises the agents was killed")
        return [self._reports.popleft() for _ in range(len(self._reports))]

    def close(self) -> None:
        self.send(None)  # a child that the runner has forked may hold the pipe open too
        os.close(self._orders)
        # If it died before it could end them, Windows has done that, and may have given their ids to others.
        if self._process.wait() and not system.IS_WINDOWS:
            for group in list(self._groups.values()):
                system.kill_group(group)
        self._listener.join()
        os.close(self._reports_pipe)
