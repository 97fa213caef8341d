"""An engine's process, spoken to a line at a time. Its standard error is passed on to ours, and so to the log."""

import atexit
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from outflank.agents.outside.command import find_program, is_path
from outflank.agents.outside.error_output import ErrorOutput, java_cause
from outflank.agents.outside.traffic import PATIENCE_SECONDS, TRAFFIC
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.text import exit_reason

_LONGEST_LINE = 1 << 16


class EngineGoneError(OutflankError):
    """The engine has ended, or has closed its input or output."""


class EngineProcess:
    """A running engine: `send` it lines, `read` its replies, and `close` it.

    It sets no deadline of its own, because the server's clocks end an engine that hangs.
    """

    def __init__(self, words: list[str], first_line: str | None = None) -> None:
        """With a `first_line`, it waits until the engine has read that."""
        if (program := find_program(words[0], Path())) is None:
            raise OutflankError(f"the program {words[0]!r} {_why_not_found(words[0])}")
        engines_end, self._input = system.new_pipe()
        try:
            self._process = subprocess.Popen(
                [program, *words[1:]], stdin=engines_end, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
        except OSError as error:
            os.close(self._input)
            os.close(engines_end)
            raise OutflankError(f"the program {words[0]!r} cannot be run: {error.strerror}") from None
        assert self._process.stdout and self._process.stderr
        self._errors = ErrorOutput(self._process.stderr)
        self.pid = self._process.pid
        self._output = self._process.stdout.fileno()
        self._unread = b""
        atexit.register(self.close)
        if first_line is None:
            os.close(engines_end)
        else:
            self.send(first_line)
            if not system.wait_until_read(engines_end, self._input, self._process):
                raise self.gone()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        atexit.unregister(self.close)
        os.close(self._input)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.2)
        self._process.kill()
        self._process.wait()
        self._errors.last_words()
        assert self._process.stdout
        self._process.stdout.close()

    def send(self, line: str) -> None:
        TRAFFIC.note(line, is_to_engine=True)
        try:
            os.write(self._input, f"{line}\n".encode())
        except OSError:  # Windows calls a broken pipe an invalid argument
            raise self.gone() from None

    def read(self, timeout: float | None = None) -> str | None:
        """The next line, stripped; None if `timeout` seconds pass without one."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while b"\n" not in self._unread and len(self._unread) < _LONGEST_LINE:
            if timeout != 0:
                self._report_if_quiet()
            if deadline and not system.readable([self._output], max(0, deadline - time.monotonic())):
                return None
            if not (more := os.read(self._output, _LONGEST_LINE)):
                if self._unread:
                    break
                raise self.gone()
            self._unread += more
        line, _, self._unread = self._unread.partition(b"\n")
        text = line.decode(errors="replace").strip()
        TRAFFIC.note(text, is_to_engine=False)
        return text

    def _report_if_quiet(self) -> None:
        """It may never answer. Windows can only poll a pipe, so a wait there would delay every reply."""
        if TRAFFIC.is_due and (system.IS_WINDOWS or not system.readable([self._output], PATIENCE_SECONDS)):
            TRAFFIC.flush()

    def next_line(self) -> str:
        return self.read() or ""

    def gone(self) -> EngineGoneError:
        try:
            reason = f"the engine {exit_reason(self._process.wait(1))}"
        except subprocess.TimeoutExpired:
            self._process.kill()
            return EngineGoneError("the engine closed its input or output")
        cause = java_cause(self._errors.last_words())
        return EngineGoneError(f"{reason}: {cause}" if cause else reason)


def _why_not_found(program: str) -> str:
    if is_path(program) and Path(program).exists():
        return "is not executable"
    if not is_path(program) and Path(program).is_file():
        return f"was not found; write ./{program}"
    return "was not found"


def log(line: str) -> None:
    if line:
        print(line, file=sys.stderr)
