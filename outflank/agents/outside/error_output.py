"""An engine's standard error: passing it on to the log, and finding in it why a Java program ended."""

import os
import re
import threading
from contextlib import suppress
from typing import IO

from outflank.support.text import shorten

_TAIL_BYTES = 1 << 17  # a stack overflow prints 1,024 frames
_JAVA_CAUSE = re.compile(
    r'^(?:Exception in thread "[^"\n]*" |Caused by: )(?P<cause>.+)\n?(?P<frames>(?:\s+at .+\n?)*)',
    re.MULTILINE,
)
_OWN_JAVA_FRAME = re.compile(r"at (?!java\.|jdk\.|sun\.)[^\s(]+\((\w+\.\w+):(\d+)\)")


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
