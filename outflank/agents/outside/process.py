"""An engine's process, spoken to a line at a time, and the base of the agents that run one."""

import atexit
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, ClassVar

from outflank.agents.interface import Agent, GameStart
from outflank.agents.outside.command import find_program, is_path
from outflank.agents.outside.traffic import PATIENCE_SECONDS, TRAFFIC
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.text import exit_reason, shorten

_TAIL_BYTES = 1 << 17  # a stack overflow prints 1,024 frames
_JAVA_CAUSE = re.compile(
    r'^(?:Exception in thread "[^"\n]*" |Caused by: )(?P<cause>.+)\n?(?P<frames>(?:\s+at .+\n?)*)',
    re.MULTILINE,
)
_OWN_JAVA_FRAME = re.compile(r"at (?!java\.|jdk\.|sun\.)[^\s(]+\((\w+\.\w+):(\d+)\)")
_PYTHON_CAUSE = re.compile(
    r'^  File "(?:[^"\n]*[/\\])?(?P<file>[^"\n]+)", line (?P<line>\d+).*\n(?:    .*\n)*(?P<cause>\w.*)',
    re.MULTILINE,
)
_LONGEST_LINE = 1 << 16


class EngineGoneError(OutflankError):
    """The engine has ended, or has closed its input or output."""


class EngineProcess:
    """A running engine: `send` it lines, `read` its replies, and `close` it.

    It sets no deadline of its own, because the server's clocks end an engine that hangs.
    """

    def __init__(self, words: list[str], first_line: str | None = None) -> None:
        """With a `first_line`, it waits until the engine has read that."""
        program = program_path(words[0])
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
        self._unread, self._takes_input = b"", True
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

    def close_input(self) -> None:
        if self._takes_input:
            self._takes_input = False
            os.close(self._input)

    def close(self, patience: float = 0.2) -> None:
        """It has `patience` seconds to end by itself, and is then killed with all that it has started."""
        atexit.unregister(self.close)
        processes = list(system.descendants(self.pid)) if self.is_running else []
        self.close_input()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        for pid in processes if self.is_running else ():
            with suppress(OSError):
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        self._process.wait()
        self._errors.last_words()
        assert self._process.stdout
        self._process.stdout.close()

    def send(self, line: str) -> None:
        if not self._takes_input:
            raise OutflankError("a line cannot be sent to a program whose input has been closed")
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

    def answer(self, line: str, is_answer: Callable[[str], object], patience: float) -> str:
        """The first answer, from `line` on. Other lines go to the log.

        If the engine falls idle for `patience` seconds after one of those, that was meant as its answer.
        """
        while not is_answer(line):
            log(line)
            if (following := self.read(0)) is None:
                before = self._cpu_seconds()
                while (following := self.read(patience)) is None:
                    used = self._cpu_seconds()
                    if used == before:
                        return line
                    before = used
            line = following
        return line

    def _cpu_seconds(self) -> float:
        import psutil  # agents in Python start sooner without it

        with suppress(psutil.Error):
            return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in system.descendants(self.pid))
        return 0.0

    def gone(self) -> EngineGoneError:
        try:
            reason = f"the engine {exit_reason(self._process.wait(1))}"
        except subprocess.TimeoutExpired:
            self._process.kill()
            return EngineGoneError("the engine closed its input or output")
        last_words = self._errors.last_words()
        cause = java_cause(last_words) or _python_cause(last_words)
        return EngineGoneError(f"{reason}: {cause}" if cause else reason)


def program_path(word: str) -> str:
    """Raises if the first word of a command names no program."""
    if (program := find_program(word, Path())) is None:
        raise OutflankError(f"the program {word!r} {_why_not_found(word)}")
    return program


def _why_not_found(program: str) -> str:
    if is_path(program) and Path(program).exists():
        return "is not executable"
    if not is_path(program) and Path(program).is_file():
        return f"was not found; write ./{program}"
    return "was not found"


def log(line: str) -> None:
    if line:
        print(line, file=sys.stderr)


class ErrorOutput:
    """Copies an engine's standard error to ours from a thread, and keeps the end of it."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe, self._tail = pipe, b""
        self._thread = threading.Thread(target=self._copy, name="outflank-engine-errors", daemon=True)
        self._thread.start()

    def _copy(self) -> None:
        with self._pipe:
            while output := os.read(self._pipe.fileno(), 1 << 16):
                self._tail = (self._tail + output)[-_TAIL_BYTES:]
                with suppress(OSError):
                    while output:
                        output = output[os.write(2, output) :]

    def last_words(self) -> str:
        """Call it once the engine has ended. A child of the engine may still hold the pipe open."""
        self._thread.join(0.5)
        return self._tail.decode(errors="replace")


def java_cause(output: str) -> str | None:
    """The innermost exception of the last stack trace, with its place in the program's own code."""
    if not (traces := list(_JAVA_CAUSE.finditer(output))):
        return None
    frame = _OWN_JAVA_FRAME.search(traces[-1]["frames"])
    return shorten(traces[-1]["cause"].strip(), 300) + (f" ({frame[1]}, line {frame[2]})" if frame else "")


def _python_cause(output: str) -> str | None:
    if not (traces := list(_PYTHON_CAUSE.finditer(output))):
        return None
    return f"{shorten(traces[-1]['cause'].strip(), 300)} ({traces[-1]['file']}, line {traces[-1]['line']})"


class Engine(Agent):
    """An agent that is another program. It holds the engine's process, and restarts it if it has died.

    One instance serves every game, so a subclass's `choose` must bring the engine in step with the turn.
    """

    takes_set_up_positions: ClassVar[bool] = True

    def __init__(self, words: list[str], first_line: str | None = None) -> None:
        self._words, self._first_line = words, first_line
        self.engine = EngineProcess(words, first_line)
        self.greet()

    def greet(self) -> None:
        """Return once the engine has finished loading."""
        raise NotImplementedError

    def start_game(self, game: GameStart) -> None:
        if not self.engine.is_running:
            self.restart()

    def change_command(self, words: list[str]) -> None:
        if words != self._words:
            self._words = words
            self.restart()

    def restart(self) -> None:
        old, self.engine = self.engine, EngineProcess(self._words, self._first_line)
        old.close()
        self.greet()
