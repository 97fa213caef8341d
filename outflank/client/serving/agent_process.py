"""An agent in a child process, which can be ended when it thinks for too long."""

import multiprocessing
import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeAlias

from outflank.agents.interface import Resignation
from outflank.agents.loading import load
from outflank.agents.spec import Spec
from outflank.client.serving.host import Host
from outflank.games.registry import open_rules
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.failures import describe

Connection: TypeAlias = Any
"""One end of a `multiprocessing.Pipe`, whose class differs by system."""
_START_SECONDS = 300.0
_GRACE_SECONDS = 1.0


class TooSlowError(OutflankError):
    """The agent did not answer in time, and its process was ended."""


class AgentProcess:
    """Runs an agent in a child process. `ask` it about positions, from one thread at a time, and `close` it.

    After a timeout or a crash, the next question starts a new process.
    """

    def __init__(
        self, spec: Spec, rules: str, new_answerer: Callable[[Host], object], seconds: float, seed: int | None
    ) -> None:
        """`new_answerer` is called in the child, and makes an object with a method for each question."""
        self._scratch = tempfile.TemporaryDirectory(prefix="outflank-agent-")
        self._spec, self._rules, self._new_answerer = spec, rules, new_answerer
        self._seconds = seconds
        self._seed = seed
        self._connection: Connection | None = None
        self._start()

    def ask(self, question: Literal["move", "analyze"], position: object) -> Any:
        connection = self._connection or self._start()
        with suppress(OSError):  # `_answer` reports it
            connection.send((question, position))
        return self._answer(connection, self._seconds + _GRACE_SECONDS)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
            assert self._process.pid
            system.kill_group(self._process.pid)
            self._process.kill()
            self._process.join()

    def _start(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        connection, theirs = context.Pipe()
        arguments = (
            theirs,
            self._spec,
            self._rules,
            self._new_answerer,
            self._seed,
            Path(self._scratch.name),
        )
        self._process = context.Process(target=_serve, args=arguments)
        with theirs:
            self._process.start()
        self._connection = connection
        try:
            self._answer(connection, _START_SECONDS)
        except OutflankError as error:
            self.close()
            raise OutflankError(f"{self._spec.name} cannot start: {error}") from None
        return connection

    def _answer(self, connection: Connection, seconds: float) -> Any:
        try:
            if not connection.poll(seconds):
                self.close()
                raise TooSlowError(f"the agent gave no answer in {seconds:g} s")
            answer = connection.recv()
        except (EOFError, OSError):
            self.close()
            raise OutflankError("the agent's process ended") from None
        if isinstance(answer, OutflankError):
            raise answer
        return answer


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        system.kill_group(os.getpid())


def _serve(
    connection: Connection,
    spec: Spec,
    rules: str,
    new_answerer: Callable[[Host], object],
    seed: int | None,
    scratch: Path,
) -> None:
    system.lead_a_group()
    os.dup2(2, 1)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        host = Host(spec.name, load(spec, rules=open_rules(rules), set_up=True, scratch=scratch), seed)
        answerer = new_answerer(host)
    except (Exception, SystemExit) as error:
        connection.send(OutflankError(describe(error)))
        return
    connection.send(None)
    with suppress(EOFError):
        while True:
            question, position = connection.recv()
            host.new_game()
            try:
                connection.send(getattr(answerer, question)(position))
            except Resignation:
                connection.send(OutflankError("the agent resigned"))
            except Exception as error:
                connection.send(OutflankError(describe(error)))
